import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";

const scope = "https://gateway.test/";

/** What the service worker answers for the page, of which it keeps an old one. Its patience ends at once. */
async function pageWhen(fetch, put = async () => {}) {
  const heard = {};
  const self = { registration: { scope }, addEventListener: (name, listener) => (heard[name] = listener) };
  const caches = { open: async () => ({ match: async () => new Response("old"), put, keys: async () => [] }) };
  runInNewContext(readFileSync("public/worker.js", "utf8"), { self, caches, fetch, Response, setTimeout: (act) => setTimeout(act) });
  return (await new Promise((respondWith) => heard.fetch({ request: { url: scope }, respondWith }))).text();
}

const answer = (text, status) => async () => new Response(text, { status });

test("the kept page stands in only for a gateway that is away", async () => {
  expect(await pageWhen(answer("new", 200))).toBe("new");
  expect(await pageWhen(answer("new", 200), () => Promise.reject(new Error("the disk is full")))).toBe("new");
  expect(await pageWhen(answer("log in to the proxy", 401))).toBe("log in to the proxy");
  for (const away of [answer("bad gateway", 502), () => Promise.reject(new Error("offline")), () => new Promise(() => {})]) expect(await pageWhen(away)).toBe("old");
});
