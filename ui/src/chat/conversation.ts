import { Controller, type Context } from "../base/controller.ts";
import { Emitter } from "../base/emitter.ts";
import { href } from "../base/route.ts";
import type { Events, History, Message } from "../gateway/protocol.ts";
import type { Attachment, Letter } from "./outbox.ts";
import { textOf, Transcript } from "./transcript.ts";

const FIRST_PAGE = 30;
const LATER_PAGE = 200;

export function asMessage({ text, attachments, time }: Letter): Message {
  const files = attachments.map(({ type, mimeType = "", fileName, content }) =>
    ({ type: type === "audio" ? "audio" : mimeType.startsWith("image/") ? "image" : "file", mimeType, name: fileName, data: content }) as const,
  );
  return { role: "user", timestamp: time, content: [{ type: "text", text }, ...files] };
}

class Answers extends Emitter<{ answer: Message }> {
  tell(message: Message): void {
    this.emit("answer", message);
  }
}

/** Keeps one session's transcript in step with the gateway, and sends to it. */
export class Conversation extends Controller {
  readonly transcript = new Transcript();
  readonly answers = new Answers();
  readonly newest = this.query(() => this.#fetchNewest());
  /** In full, once the gateway has answered. */
  key: string;
  readonly #asked: string;
  #olderOffset?: number;
  /** What has happened while a page is on its way, which may be older. */
  #meanwhile?: (() => void)[];

  constructor(context: Context, key: string) {
    super(context);
    this.key = this.#asked = key;
    this.listen("session.message", (event) => this.#apply(event.sessionKey, () => this.transcript.logged(event, this.#own(event.runId))));
    this.listen("agent", (event) => this.#apply(event.data.sessionKey, () => this.#step(event)));
    this.listen("chat", (event) => event.state !== "delta" && this.#apply(event.sessionKey, () => this.#end(event)));
    this.listen("sessions.changed", ({ sessionKey, reason }) => sessionKey === this.key && this.#isNews(reason) && this.newest.refresh());
    this.atEnd(context.outbox.on("changed", this.changed));
    this.atEnd(context.outbox.on("stored", ({ letter, fresh }) => {
      if (!fresh) void this.newest.refresh();
      else if (this.#isHere(letter)) this.#apply(this.key, () => this.transcript.stored(letter.id, asMessage(letter)));
    }));
    this.atEnd(() => this.gateway.call("sessions.messages.unsubscribe", { key }).catch(() => "a lost connection has no subscriptions"));
  }

  get agentId(): string | undefined {
    return this.newest.value?.sessionInfo?.agentId;
  }

  get isRunning(): boolean {
    return this.transcript.runs.size + this.transcript.pending.size > 0;
  }

  get hasOlder(): boolean {
    return this.#olderOffset !== undefined;
  }

  get unsent(): Letter[] {
    return this.context.outbox.letters.filter((letter) => this.#isHere(letter) && !this.transcript.isSettled(letter.id) && !this.transcript.pending.has(letter.id));
  }

  send(text: string, attachments: Attachment[] = []): void {
    this.context.outbox.post(this.key, text, attachments);
  }

  sendAgain(question: Message): void {
    const files = question.content.filter(({ data }) => data);
    this.send(textOf(question), files.map(({ type, mimeType, name, data }) => ({ type: type === "audio" ? type : "file", mimeType, fileName: name, content: data })));
  }

  /** Stops one run. Those that wait behind it go on. */
  stop(runId = [...this.transcript.runs.keys(), ...this.transcript.pending.keys()][0]): Promise<boolean> {
    return this.act("stop " + runId, () => this.gateway.call("chat.abort", { sessionKey: this.key, runId }));
  }

  fetchOlder(): Promise<boolean> {
    return this.act("older", async () => {
      const older = await this.gateway.call("chat.history", { sessionKey: this.key, limit: LATER_PAGE, offset: this.#olderOffset });
      if (older.sessionId !== this.newest.value?.sessionId) return;
      this.transcript.add(older.messages);
      this.#olderOffset = older.nextOffset;
    });
  }

  fetchPictures(seq: number): Promise<boolean> {
    return this.act("pictures " + seq, async () => this.transcript.illustrate(seq, (await this.gateway.call("chat.images", { sessionKey: this.key, seq })).images));
  }

  #isHere({ sessionKey }: Letter): boolean {
    return sessionKey === this.key || sessionKey === this.#asked;
  }

  /** Runs have events of their own, and what this page has just queued is known here. */
  #isNews(reason: string): boolean {
    return reason === "queued" ? this.unsent.every(({ refusal }) => refusal) : !reason.startsWith("run-");
  }

  #own(runId?: string): Message | undefined {
    const letter = this.context.outbox.letters.find(({ id }) => id === runId);
    return letter && asMessage(letter);
  }

  #step(event: Events["agent"]): void {
    const { runId, stream, data } = event;
    const fromElsewhere = stream === "lifecycle" && data.phase === "start" && !data.aside && !this.transcript.pending.has(runId) && !this.#own(runId);
    this.transcript.step(event);
    if (fromElsewhere) void this.newest.refresh(); // for its question, which is not yet in the transcript
  }

  #end(event: Events["chat"]): void {
    this.transcript.ended(event, this.#own(event.runId));
    if (event.state === "final" && event.message) this.answers.tell(event.message);
  }

  #apply(sessionKey: string | undefined, change: () => void): void {
    const ifOurs = (): unknown => sessionKey === this.key && (change(), this.changed());
    if (this.#meanwhile) this.#meanwhile.push(ifOurs);
    else ifOurs();
  }

  async #fetchNewest(): Promise<History> {
    const meanwhile: (() => void)[] = (this.#meanwhile = []);
    try {
      // Subscribed first, so that no message falls between the page and the events.
      await Promise.all([this.gateway.call("sessions.subscribe", {}), this.gateway.call("sessions.messages.subscribe", { key: this.key })]);
      const history = await this.gateway.call("chat.history", { sessionKey: this.key, limit: FIRST_PAGE });
      if (!history.defaults.model && history.messages.length === 0) location.replace(href("setup"));
      this.key = history.sessionKey;
      if (!this.transcript.restart(history)) this.#olderOffset = history.nextOffset;
      return history;
    } finally {
      this.#meanwhile = undefined;
      for (const change of meanwhile) change();
    }
  }
}
