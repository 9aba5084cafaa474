import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Gateway } from "./gateway.ts";
import { Disconnected } from "./protocol.ts";

let sockets;

class Socket extends EventTarget {
  sent = [];
  openedAt = Date.now();

  constructor() {
    super();
    sockets.push(this);
  }

  send(text) {
    this.sent.push(JSON.parse(text));
  }

  close(code) {
    this.closedWith = code;
    this.dispatchEvent(new Event("close"));
  }

  async receive(frame) {
    this.dispatchEvent(new MessageEvent("message", { data: JSON.stringify(frame) }));
    await vi.advanceTimersByTimeAsync(0);
  }

  async answerLogin(error) {
    await this.receive({ type: "event", event: "connect.challenge", payload: { nonce: "n", ts: 1 } });
    await this.receive({ type: "res", id: this.sent[0].id, error, payload: { auth: { deviceToken: "own" }, policy: { tickIntervalMs: 30_000, maxPayload: 1000 } } });
  }
}

function connect(secret) {
  const gateway = new Gateway("ws://gateway/");
  gateway.connect(secret);
  return gateway;
}

beforeEach(() => {
  const stored = new Map();
  sockets = [];
  vi.useFakeTimers();
  vi.stubGlobal("WebSocket", Socket);
  vi.stubGlobal("location", { pathname: "/" });
  vi.stubGlobal("localStorage", { getItem: (key) => stored.get(key), setItem: (key, value) => stored.set(key, value) });
});
afterEach(() => vi.useRealTimers());

async function nextDelay() {
  const last = sockets.at(-1);
  const closedAt = Date.now();
  last.close();
  await vi.advanceTimersToNextTimerAsync();
  return sockets.at(-1).openedAt - closedAt;
}

test("it waits 800 ms, then 1.7 times as long up to 15 s, and starts over after a login", async () => {
  connect();
  const delays = [];
  for (let attempt = 0; attempt < 8; attempt++) delays.push(await nextDelay());
  expect(delays).toEqual([800, 1360, 2312, 3930, 6681, 11_358, 15_000, 15_000]);
  await sockets.at(-1).answerLogin();
  expect(await nextDelay()).toBe(800);
});

test("a refused login is not tried again, unless the gateway was only unavailable", async () => {
  const gateway = connect();
  await sockets[0].answerLogin({ code: "UNAVAILABLE", message: "starting" });
  await nextDelay();
  await sockets[1].answerLogin({ code: "INVALID_REQUEST", message: "no", details: { code: "AUTH_TOKEN_MISMATCH" } });
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect([sockets.length, gateway.state, gateway.refusal.details.code]).toEqual([2, "refused", "AUTH_TOKEN_MISMATCH"]);
});

test("the secret is given once, and the device's token from then on", async () => {
  connect({ token: "shared" });
  await sockets[0].answerLogin();
  await nextDelay();
  await sockets[1].answerLogin();
  const [first, second] = sockets.map(({ sent }) => sent[0].params);
  expect([first.auth, second.auth]).toEqual([{ token: "shared" }, { deviceToken: "own" }]);
  expect(second.device.id).toBe(first.device.id);
});

test("a gap in seq asks for a sync", async () => {
  const gateway = connect();
  await sockets[0].answerLogin();
  const heard = [];
  for (const name of ["sync", "tick"]) gateway.on(name, () => heard.push(name));
  for (const seq of [1, 2, 4, 5]) await sockets[0].receive({ type: "event", event: "tick", seq });
  expect(heard).toEqual(["tick", "tick", "sync", "tick", "tick"]);
});

test("two silent ticks end the connection and its calls", async () => {
  const gateway = connect();
  await sockets[0].answerLogin();
  const call = gateway.call("health", {}).catch((error) => error);
  await vi.advanceTimersByTimeAsync(59_999);
  expect(gateway.state).toBe("open");
  await vi.advanceTimersByTimeAsync(1);
  expect([gateway.state, sockets[0].closedWith]).toEqual(["lost", 4000]);
  expect(await call).toBeInstanceOf(Disconnected);
});

test("a request that would end the connection is refused here", async () => {
  const gateway = connect();
  await sockets[0].answerLogin();
  await expect(gateway.call("chat.send", { message: "字".repeat(400) })).rejects.toThrow("too large");
  expect(sockets[0].sent).toHaveLength(1);
});
