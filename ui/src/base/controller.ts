import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { Outbox } from "../chat/outbox.ts";
import type { Gateway, Signals } from "../gateway/gateway.ts";
import { messageOf } from "./format.ts";
import { Query } from "./query.ts";

/** What all pages share. */
export interface Services {
  gateway: Gateway;
  outbox: Outbox;
  /** Tells the user how something went. */
  report(text: string, failed?: boolean): void;
}

export interface Context extends Services {
  host: ReactiveControllerHost;
  params: URLSearchParams;
  /** Asks the user before the page is left, for as long as isDirty says so. */
  guard(isDirty: () => boolean): void;
}

/** Makes a page's controllers, and returns its view of them. */
export type Page = (context: Context) => () => unknown;

export function page<C>(Feature: new (context: Context) => C, view: (controller: C) => unknown): Page {
  return (context) => {
    const controller = new Feature(context);
    return () => view(controller);
  };
}

/** Fetches and holds the state of one feature, while its page is shown. */
export class Controller implements ReactiveController {
  protected readonly context: Context;
  protected readonly gateway: Gateway;
  readonly #queries: Query<unknown>[] = [];
  readonly #busy = new Set<string>();
  readonly #endings: (() => void)[] = [];

  constructor(context: Context) {
    this.context = context;
    this.gateway = context.gateway;
    context.host.addController(this);
  }

  hostDisconnected(): void {
    for (const end of this.#endings.splice(0)) end();
  }

  readonly changed = (): void => this.context.host.requestUpdate();

  isBusy(action: string): boolean {
    return this.#busy.has(action);
  }

  protected atEnd(end: () => void): void {
    this.#endings.push(end);
  }

  protected listen<E extends keyof Signals>(event: E, listener: (payload: Signals[E]) => void): void {
    this.atEnd(this.gateway.on(event, listener));
  }

  /** Loads now, and again after a gap in the connection and at each trigger: an event, or so many milliseconds. */
  protected query<T>(load: () => Promise<T>, ...triggers: (keyof Signals | number)[]): Query<T> {
    const query = new Query(load, this.changed);
    for (const trigger of ["sync" as const, ...triggers]) {
      if (typeof trigger === "string") {
        this.listen(trigger, query.refresh);
      } else {
        const timer = setInterval(() => document.hidden || query.refresh(), trigger);
        this.atEnd(() => clearInterval(timer));
      }
    }
    this.#queries.push(query);
    void query.refresh();
    return query;
  }

  /** Does what the user asked for, once at a time, reports on it and refreshes the queries. It tells whether that worked. */
  protected async act(action: string, work: () => Promise<unknown>, done?: string): Promise<boolean> {
    if (this.#busy.has(action)) return false;
    this.#busy.add(action);
    this.context.report("");
    this.changed();
    try {
      await work();
      await Promise.all(this.#queries.map((query) => query.refresh()));
      if (done) this.context.report(done);
      return true;
    } catch (error) {
      this.context.report(messageOf(error), true);
      return false;
    } finally {
      this.#busy.delete(action);
      this.changed();
    }
  }
}
