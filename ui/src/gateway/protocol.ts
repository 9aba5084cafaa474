import type { Events, Frames, Params, Results } from "./schema.d.ts";

export type { Events, Params, Results };
export type Method = keyof Params;
export type Frame = Frames[""];
export type Hello = Results["connect"];
export type History = Results["chat.history"];
export type Message = History["messages"][number];
export type Session = Results["sessions.list"]["sessions"][number];

type Problem = NonNullable<Frame["error"]>;

/** A request that the gateway refused. */
export class Refusal extends Error {
  readonly code: string;
  readonly retryable: boolean;
  readonly details: NonNullable<Problem["details"]>;

  constructor(problem: Problem) {
    super(problem.message);
    this.code = problem.code;
    this.retryable = problem.retryable ?? false;
    this.details = problem.details ?? {};
  }
}

/** A request that got no answer, and may or may not have been carried out. */
export class Disconnected extends Error {}
