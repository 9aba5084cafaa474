import type { Events, History, Message } from "../gateway/protocol.ts";

export type Notice =
  | { kind: "compaction" }
  | { kind: "fallback"; model: string; cause: string }
  | { kind: "failure"; text: string; runId: string; question?: Message };

/** A message of the transcript, or something that only this browser has seen, such as a command's answer. */
export interface Row {
  /** A message's seq, or a fraction more for what came after it. */
  place: number;
  message?: Message;
  notice?: Notice;
  /** The results of the message's tool calls, by their ids. */
  results?: Record<string, Message>;
}

interface Run {
  seq: number;
  text: string;
  /** How much of the text is in the transcript by now. */
  logged: number;
  /** What has happened while its question is not yet in the transcript. */
  notices: Notice[];
}

export function textOf(message: Message | undefined): string {
  return message?.content.map((part) => (part.type === "text" ? part.text : "")).join("") ?? "";
}

/** One session as it is shown. A page of history and the events may overlap, in any order. */
export class Transcript {
  /** Replaced at each change, so that a stream of text does not redraw them. */
  rows: readonly Row[] = [];
  /** The messages that the gateway has stored and not yet answered, by their runs. */
  pending = new Map<string, Message>();
  runs = new Map<string, Run>();
  /** What came during a run, such as /status and its answer. It joins the rows after the words that the run has begun. */
  later: Omit<Row, "place">[] = [];

  /** The run that writes the transcript. A stopped one still does, for a moment. */
  #writer?: string;
  #entries = new Map<number, Row>();
  #last = 0;
  /** The questions that are in the rows, and the runs that have ended. */
  readonly #settled = new Map<string, Message | undefined>();

  isSettled(runId: string): boolean {
    return this.#settled.has(runId);
  }

  /** Takes the newest page. It tells whether older rows were kept, which they are only if nothing can be missing between. */
  restart(history: History): boolean {
    const last = this.#entries.get(Math.floor(this.#last))?.message;
    const joins = history.messages.some(({ seq, timestamp }) => seq === last?.seq && timestamp === last?.timestamp);
    if (last && !joins) {
      this.#entries.clear();
      this.#last = 0;
      this.later = [];
    }
    const { inFlightRun: going, failedRun: failed } = history;
    const known = this.pending; // the sender's copies are whole
    this.pending = new Map(history.pendingInputs?.map(({ runId, message }) => [runId, known.get(runId) ?? message]));
    this.runs = new Map(going && [[going.runId, { ...going, notices: this.runs.get(going.runId)?.notices ?? [] }]]);
    this.add(history.messages);
    const keptOlder = joins && this.#entries.size > history.messages.length;
    if (going?.runId !== this.#writer) this.#follow(going?.runId);
    if (failed && !this.#hasFailed(failed.runId)) {
      const question = failed.message ?? history.messages.findLast(({ role }) => role === "user");
      if (failed.message) this.#note({ message: known.get(failed.runId) ?? failed.message });
      this.#note({ notice: { kind: "failure", text: failed.errorMessage, runId: failed.runId, question: known.get(failed.runId) ?? question } });
      this.#settled.set(failed.runId, undefined);
    }
    return keptOlder;
  }

  add(messages: Message[]): void {
    for (const message of messages) {
      const place = message.seq ?? 0;
      if (!this.#entries.has(place)) this.#entries.set(place, { place, message });
      this.#last = Math.max(this.#last, place);
    }
    this.#arrange();
  }

  /** Gives a message the pictures that it only named. */
  illustrate(seq: number, pictures: Message["content"]): void {
    const row = this.#entries.get(seq);
    if (row?.message) row.message = { ...row.message, content: [...row.message.content.filter(({ type }) => type !== "image"), ...pictures] };
    this.#arrange();
  }

  stored(runId: string, message: Message): void {
    if (!this.isSettled(runId)) this.pending.set(runId, message);
  }

  /** Own is the sender's copy of a question, which has the files that the gateway only names. */
  logged({ message, runId = "" }: Events["session.message"], own?: Message): void {
    const run = this.runs.get(runId);
    if (run && message.role === "assistant") run.logged = run.text.length;
    if (message.role !== "user") {
      this.add([message]);
      return this.#follow(run && runId);
    }
    const joined = [...this.pending].find(([, waiting]) => textOf(waiting) !== "" && textOf(waiting) === textOf(message))?.[0];
    const id = joined ?? runId;
    const copy = this.pending.get(id) ?? own;
    this.pending.delete(id);
    this.#settled.set(id, copy ?? message);
    const files = copy?.content.filter((part) => part.data) ?? [];
    this.add([{ ...message, content: [...message.content.filter(({ name }) => !files.some((file) => file.name === name)), ...files] }]);
    this.#noteAll(run?.notices);
  }

  step({ runId, seq, stream, data }: Events["agent"]): void {
    const run = this.runs.get(runId) ?? { seq: 0, text: "", logged: 0, notices: [] };
    if (seq <= run.seq) return;
    if (stream === "lifecycle" && data.phase === "start" && !data.aside) this.#follow(runId);
    this.runs.set(runId, Object.assign(run, { seq }));
    if (stream === "assistant") run.text = data.text ?? "";
    if (stream === "assistant" || stream === "lifecycle") run.logged = data.logged ?? 0;
    if (stream === "compaction") run.notices.push({ kind: "compaction" });
    if (stream === "fallback" && (run.notices.at(-1) ?? this.rows.at(-1)?.notice)?.kind !== "fallback") {
      run.notices.push({ kind: "fallback", model: data.model ?? "", cause: data.error ?? "" });
    }
    if (this.isSettled(runId) || !this.pending.has(runId)) this.#noteAll(run.notices);
  }

  ended({ runId, state, message, errorMessage }: Events["chat"], own?: Message): void {
    const run = this.runs.get(runId);
    const unlogged = this.isSettled(runId) ? undefined : (this.pending.get(runId) ?? own);
    const question = this.#settled.get(runId) ?? unlogged;
    this.pending.delete(runId);
    this.runs.delete(runId);
    this.#settled.set(runId, undefined);
    if (state === "aborted" || this.#hasFailed(runId)) return; // what it had said follows in the transcript; a page has told of it

    const waits = this.#writer !== undefined && this.#writer !== runId;
    const show = (row: Omit<Row, "place">): unknown => (waits ? this.later.push(row) : this.#note(row));
    const last = this.rows.at(-1)?.message;
    const injected = last?.seq && last.role === "assistant" && !question && textOf(last) === textOf(message);
    const rest = injected ? "" : textOf(message).slice(run?.logged ?? Infinity).trim();
    const content = [...(rest ? [{ type: "text" as const, text: rest }] : []), ...(message?.content.filter(({ type }) => type !== "text") ?? [])];
    if (unlogged) show({ message: unlogged });
    for (const notice of run?.notices ?? []) show({ notice });
    if (state === "error") show({ notice: { kind: "failure", text: errorMessage ?? "", runId, question } });
    else if (content.length > 0) show({ message: { role: "assistant", content } });
    if (!waits) this.#follow(undefined);
  }

  #hasFailed(runId: string): boolean {
    return [...this.rows, ...this.later].some(({ notice }) => notice?.kind === "failure" && notice.runId === runId);
  }

  /** Puts what has waited into the rows. What comes next waits for this run, if there is one. */
  #follow(writer: string | undefined): void {
    for (const row of this.later.splice(0)) this.#note(row);
    this.#writer = writer;
  }

  #noteAll(notices: Notice[] = []): void {
    for (const notice of notices.splice(0)) this.#note({ notice });
  }

  #note(row: Omit<Row, "place">): void {
    this.#last += 1e-6;
    this.#entries.set(this.#last, { ...row, place: this.#last });
    this.#arrange();
  }

  /** A result belongs to the latest call with its id, as some models use an id again. */
  #arrange(): void {
    const callers = new Map<string, Row>();
    this.rows = [...this.#entries.values()].toSorted((a, b) => a.place - b.place).filter((row) => {
      const { role, content = [], toolCallId = "" } = row.message ?? {};
      for (const { type, id = "" } of content) if (type === "toolCall") callers.set(id, row);
      const caller = role === "toolResult" ? callers.get(toolCallId) : undefined;
      if (caller && row.message && !caller.results?.[toolCallId]) caller.results = { ...caller.results, [toolCallId]: row.message };
      return role !== "toolResult";
    });
  }
}
