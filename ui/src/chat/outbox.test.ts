import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Emitter } from "../base/emitter.ts";
import { Disconnected, Refusal } from "../gateway/protocol.ts";
import { Outbox } from "./outbox.ts";

const kept = vi.hoisted(() => new Map());
vi.mock("idb-keyval", () => ({
  set: async (key, value) => kept.set(key, structuredClone(value)),
  del: async (key) => kept.delete(key),
  entries: async () => structuredClone([...kept]),
}));

/** Its gateway fails a call with each of the errors, and then stores what it gets. */
function tab(...errors) {
  const stored = [];
  const call = async (_, { message }) => (errors.length > 0 ? Promise.reject(errors.shift()) : (stored.push(message), { status: "started" }));
  const gateway = Object.assign(new Emitter(), { call });
  return { stored, gateway, outbox: new Outbox(gateway) };
}

beforeEach(() => {
  kept.clear();
  vi.useFakeTimers();
  vi.stubGlobal("location", { pathname: "/" });
});
afterEach(() => vi.useRealTimers());

test("a message that met a closing gateway is not overtaken", async () => {
  const { outbox, stored } = tab(new Refusal({ code: "UNAVAILABLE", message: "the connection is closing", retryable: true }));
  for (const text of ["one", "two"]) outbox.post("main", text, []);
  await vi.runAllTimersAsync();
  expect(stored).toEqual(["one", "two"]);
});

test("a refused message waits for its user, also after a reload", async () => {
  tab(new Refusal({ code: "INVALID_REQUEST", message: "no" })).outbox.post("main", "one", []);
  await vi.runAllTimersAsync();
  const { outbox, stored } = tab();
  await vi.runAllTimersAsync();
  expect([stored, outbox.letters[0]?.refusal]).toEqual([[], "no"]);
  outbox.retry(outbox.letters[0]);
  await vi.runAllTimersAsync();
  expect([stored, kept.size]).toEqual([["one"], 0]);
});

test("what a closed tab could not send goes out from one that is still open", async () => {
  const open = tab();
  await vi.runAllTimersAsync();
  tab(new Disconnected(), new Disconnected()).outbox.post("main", "one", []);
  await vi.runAllTimersAsync();
  open.gateway.emit("sync");
  await vi.runAllTimersAsync();
  expect(open.stored).toEqual(["one"]);
});
