import { expect, test } from "vitest";
import { Emitter } from "../base/emitter.ts";
import { Disconnected } from "../gateway/protocol.ts";
import { AccountStep } from "./account.ts";

test.for(["cancel", "choose", "hostDisconnected"])("a login that waits for its scan ends at %s", async (way) => {
  const [call, reports] = [Promise.withResolvers(), []];
  const gateway = Object.assign(new Emitter(), { call: () => call.promise, connect: () => call.reject(new Disconnected("away")) });
  const step = new AccountStep({ gateway, host: { addController() {}, requestUpdate() {} }, report: (text) => reports.push(text) });
  const adding = step.add("whatsapp", "");
  gateway.emit("channels.login", { qr: "code" });
  step[way]();
  expect([await adding, step.isLinking, reports.at(-1)]).toEqual([false, false, "The login was cancelled."]);
});
