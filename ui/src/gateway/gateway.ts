import { Emitter } from "../base/emitter.ts";
import { parseExactly } from "../base/exact.ts";
import { t } from "../base/language.ts";
import { recall, remember } from "../base/storage.ts";
import { login } from "./device.ts";
import { Disconnected, Refusal } from "./protocol.ts";
import type { Events, Frame, Hello, Method, Params, Results } from "./protocol.ts";

export interface Signals extends Events {
  /** The connection was made, lost or refused. */
  state: undefined;
  /** Events may have been missed, so all that is shown must be fetched again. */
  sync: undefined;
  /** Any event of the gateway's. */
  event: { name: string; payload: unknown };
}

type Secret = { token: string } | { bootstrapToken: string };

const FIRST_DELAY = 800;
const LONGEST_DELAY = 15_000;
const LOGIN_TIME = 15_000;
const TICK_TIMEOUT = 4000;

/** The one connection to the gateway. It comes back by itself, unless the login was refused. */
export class Gateway extends Emitter<Signals> {
  state: "connecting" | "open" | "lost" | "refused" = "connecting";
  hello?: Hello;
  refusal?: Refusal;

  readonly #url: string;
  readonly #calls = new Map<string, { resolve(payload: unknown): void; reject(error: Error): void }>();
  #socket?: WebSocket;
  #secret?: Secret;
  #timer?: ReturnType<typeof setTimeout>;
  #delay = FIRST_DELAY;
  #nextId = 1;
  #seq = 0;

  constructor(url: string) {
    super();
    this.#url = url;
  }

  /** Connects now. A secret is held only until the device has a token of its own. */
  connect(secret = this.#secret): void {
    this.#drop();
    this.#secret = secret;
    this.#seq = 0;
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.addEventListener("message", ({ data }) => socket === this.#socket && this.#receive(parseExactly(data) as Frame));
    socket.addEventListener("close", () => socket === this.#socket && this.#lose());
    this.#expectFrame(LOGIN_TIME);
  }

  call<M extends Method>(method: M, params: Params[M]): Promise<Results[M]> {
    return this.state === "open" ? this.#request(method, params) : Promise.reject(disconnected());
  }

  #request<M extends Method>(method: M, params: Params[M]): Promise<Results[M]> {
    const id = String(this.#nextId++);
    return new Promise((resolve, reject) => {
      const frame = JSON.stringify({ type: "req", id, method, params });
      // The gateway would hang up, and a message would then be sent again for ever.
      if (new Blob([frame]).size > (this.hello?.policy.maxPayload ?? Infinity)) throw new Error(t("This is too large to send at once. Send it in parts."));
      this.#calls.set(id, { resolve, reject });
      this.#socket?.send(frame);
    });
  }

  #receive(frame: Frame): void {
    if (this.state === "open") this.#expectTick();
    if (frame.type === "res") return this.#answer(frame);
    if (frame.event === "connect.challenge") return void this.#logIn(frame.payload as Events["connect.challenge"]);
    const missed = frame.seq !== undefined && frame.seq !== this.#seq + 1;
    this.#seq = frame.seq ?? this.#seq;
    if (missed) this.emit("sync", undefined);
    this.emit("event", { name: frame.event ?? "", payload: frame.payload });
    this.emit(frame.event as keyof Events, frame.payload as never);
  }

  #answer({ id = "", error, payload }: Frame): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new Refusal(error));
    else call?.resolve(payload);
  }

  async #logIn(challenge: Events["connect.challenge"]): Promise<void> {
    const typed = this.#secret && "token" in this.#secret;
    try {
      this.hello = await this.#request("connect", login(challenge, { ...this.#secret, deviceToken: typed ? undefined : recall("deviceToken") }));
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === "UNAVAILABLE") return; // the socket closes, and is tried again
      this.#drop();
      this.refusal = error;
      return this.#become("refused");
    }
    remember("deviceToken", this.hello.auth.deviceToken);
    this.#secret = this.refusal = undefined;
    this.#delay = FIRST_DELAY;
    this.#expectTick();
    this.#become("open");
    this.emit("sync", undefined);
  }

  #expectTick(): void {
    this.#expectFrame(2 * (this.hello?.policy.tickIntervalMs ?? LOGIN_TIME));
  }

  #expectFrame(within: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(TICK_TIMEOUT), within);
  }

  #lose(code?: number): void {
    this.#drop(code);
    this.#timer = setTimeout(() => this.connect(), this.#delay);
    this.#delay = Math.min(this.#delay * 1.7, LONGEST_DELAY);
    this.#become("lost");
  }

  #drop(code?: number): void {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close(code);
    if (this.state === "open") this.state = "connecting";
    for (const call of this.#calls.values()) call.reject(disconnected());
    this.#calls.clear();
  }

  #become(state: Gateway["state"]): void {
    this.state = state;
    this.emit("state", undefined);
  }
}

function disconnected(): Disconnected {
  return new Disconnected(t("The gateway cannot be reached. Try again once it is back."));
}
