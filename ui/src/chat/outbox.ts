import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { del, entries, set } from "idb-keyval";
import { Emitter } from "../base/emitter.ts";
import { messageOf } from "../base/format.ts";
import { storageKey } from "../base/storage.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { Disconnected, Refusal, type Params } from "../gateway/protocol.ts";

export type Attachment = NonNullable<Params["chat.send"]["attachments"]>[number];

export interface Letter {
  /** Becomes the id of its run, and makes a repeat count once. */
  id: string;
  sessionKey: string;
  text: string;
  attachments: Attachment[];
  time: number;
  /** Why the gateway refused it. It then waits for the user. */
  refusal?: string;
}

export function newId(): string {
  return bytesToHex(randomBytes(12));
}

const RETRY_DELAY = 1000;

const keyOf = (id: string): string => storageKey("letter:" + id);

/** Keeps each message in the browser until the gateway has stored it. */
export class Outbox extends Emitter<{ changed: undefined; stored: { letter: Letter; fresh: boolean } }> {
  letters: Letter[] = [];
  readonly #gateway: Gateway;
  #sending = false;

  constructor(gateway: Gateway) {
    super();
    this.#gateway = gateway;
    gateway.on("sync", () => this.#recover());
    void this.#recover();
  }

  post(sessionKey: string, text: string, attachments: Attachment[]): void {
    const letter = { id: newId(), sessionKey, text, attachments, time: Date.now() };
    void set(keyOf(letter.id), letter);
    this.#become([...this.letters, letter]);
  }

  retry(letter: Letter): void {
    this.#mark(letter, undefined);
  }

  remove(letter: Letter): void {
    void del(keyOf(letter.id));
    this.#become(this.letters.filter((other) => other !== letter));
  }

  /** Takes on what an earlier page or another tab has left. */
  async #recover(): Promise<void> {
    const all = await entries<string, Letter>().catch(() => []); // a browser that keeps nothing can still send
    const kept = all.filter(([key, { id }]) => key === keyOf(id) && !this.letters.some((known) => known.id === id));
    this.#become([...kept.map(([, letter]) => letter), ...this.letters].toSorted((a, b) => a.time - b.time));
  }

  #mark(letter: Letter, refusal: string | undefined): void {
    void set(keyOf(letter.id), Object.assign(letter, { refusal }));
    this.#become(this.letters);
  }

  #become(letters: Letter[]): void {
    this.letters = letters;
    this.emit("changed", undefined);
    void this.#flush();
  }

  async #flush(): Promise<void> {
    const letter = this.letters.find(({ refusal }) => !refusal);
    if (!letter || this.#sending) return;
    this.#sending = true;
    const { id, sessionKey, text, attachments } = letter;
    let refusal: string | undefined;
    try {
      const { status } = await this.#gateway.call("chat.send", { sessionKey, message: text, attachments, idempotencyKey: id });
      this.emit("stored", { letter, fresh: status === "started" });
    } catch (error) {
      if (error instanceof Disconnected) return;
      if (error instanceof Refusal && error.retryable) return void setTimeout(() => this.#flush(), RETRY_DELAY);
      refusal = messageOf(error);
    } finally {
      this.#sending = false;
    }
    if (refusal) this.#mark(letter, refusal);
    else this.remove(letter);
  }
}
