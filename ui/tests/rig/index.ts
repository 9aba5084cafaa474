import { test as base, expect } from "@playwright/test";
import { BOT_TOKEN, fakeModel, fakeTelegram, KEY, serve } from "./fakes.ts";
import { Gateway, TOKEN } from "./gateway.ts";

export { BOT_TOKEN, expect, KEY, TOKEN };

function closing(make) {
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from this pattern
  return async ({}, use) => {
    const made = await make();
    await use(made);
    await made.close();
  };
}

export const test = base.extend({
  model: closing(fakeModel),
  telegram: closing(fakeTelegram),

  gateway: async ({ model }, use) => {
    const free = await serve(() => {});
    free.close();
    const gateway = new Gateway(free.port, model.url);
    await use(gateway);
    await gateway.close();
  },

  // Any test fails on an uncaught error, a breach of the content security policy, or a request to another origin.
  page: async ({ page, gateway }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => /^(blob|data):/.test(request.url()) || request.url().startsWith(gateway.url) || faults.push(request.url()));
    page.on("dialog", (dialog) => dialog.accept(dialog.type() === "prompt" ? "typed" : undefined));
    await use(page);
    await page.close();
    expect(faults).toEqual([]);
  },

  /** Starts a gateway that has a model and Telegram, with more config laid over its top level. */
  configure: ({ gateway, model, telegram }, use) =>
    use(async (more = {}) => {
      const cost = { input: 3, output: 15, cacheRead: 0.3 };
      const config = {
        gateway: { auth: { token: TOKEN } },
        models: { providers: { local: { baseUrl: model.url + "/v1", apiKey: KEY, api: "openai-completions", models: ["large", "small"].map((id) => ({ id, cost, reasoning: true, input: ["text", "image"] })) } } },
        agents: { defaults: { model: { primary: "local/large" } } },
        channels: { telegram: { botToken: BOT_TOKEN, apiRoot: telegram.url, allowFrom: ["7"], streaming: { mode: "off" } } },
        ...more,
      };
      gateway.write("openclaw.json", "// A comment that must stay.\n" + JSON.stringify(config, null, 2));
      await gateway.start();
    }),

  /** Does that, and signs in. */
  open: ({ page, gateway, configure }, use) =>
    use(async (more) => {
      await configure(more);
      await page.goto(await gateway.link());
      await expect(picker(page, "Session")).toBeAttached();
    }),
});

export async function say(page, text) {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await page.getByRole("button", { name: "Send" }).click();
}

export const picker = (page, name) => page.getByRole("combobox", { name, exact: true });

export function press(within, name) {
  return within.getByRole("button", { name, exact: true }).click();
}

export async function visit(page, name) {
  await page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
}

/** The chat from top to bottom. */
export const shown = (page) => page.locator(".messages :is(.verbatim, .markdown, .tool summary code, .notice)");
