import { AxeBuilder } from "@axe-core/playwright";
import { BOT_TOKEN, expect, KEY, picker, press, say, shown, test, TOKEN, visit } from "./rig/index.ts";

test("a first run leads through model, channel and owner to a chat", async ({ page, gateway, model, telegram }) => {
  await gateway.start();
  const [link] = /http\S+token=\w+/.exec(gateway.output);
  await page.goto(link);

  await picker(page, "Provider").selectOption("custom");
  await page.getByLabel("Server address").fill(model.url + "/v1");
  await page.getByLabel("Model").fill("large");
  await page.getByLabel("API key").fill("sk-wrong-key-0123456789");
  await press(page, "Test and save");
  await expect(page.locator(".report")).toContainText("the test of custom/large failed");
  expect(() => gateway.read("openclaw.json")).toThrow("ENOENT");
  await page.getByLabel("API key").fill(KEY);
  await press(page, "Test and save");

  await press(page, "Back");
  await press(page, "Keep custom/large");
  await expect(page.locator(".wizard .card")).toBeFocused();
  await page.getByText("More settings").click();
  await page.getByLabel("apiRoot").fill(telegram.url);
  await page.getByLabel("botToken").fill(BOT_TOKEN.replace("a", "b"));
  await press(page, "Test and save");
  await expect(page.locator(".report")).toContainText("failed");
  await page.getByLabel("botToken").fill(BOT_TOKEN);
  await press(page, "Test and save");

  await expect(page.locator(".wizard")).toContainText("Saved the telegram account");
  await page.reload();
  await expect(page.getByText("Waiting for your message")).toBeVisible();
  telegram.write(7, "hello");
  await press(page, "This is me");
  model.say("Hello from the model.");
  await say(page, "Hi");
  await expect(shown(page)).toHaveText(["Hi", "Hello from the model."]);

  expect(await gateway.run("pairing", "list", "--approved")).toMatch(/telegram.* 7 .*true/);
  expect(gateway.read("workspace/AGENTS.md")).not.toBe("");
  for (const secret of [KEY, BOT_TOKEN, link.split("=")[1]]) expect(gateway.read("clawkit/gateway.log") + page.url()).not.toContain(secret);
});

test("a first run beside OpenClaw's state says how to import it", async ({ page, gateway }) => {
  gateway.write("cron/jobs.json", '{"jobs": []}');
  await gateway.start();
  await page.goto(await gateway.link());
  await expect(page.locator(".wizard")).toContainText("stop the gateway and run: openclaw import");
  await visit(page, "Overview");
  await expect(page.getByRole("listitem").getByText("openclaw import")).toBeVisible();
});

test("a link signs in once, and the browser stays signed in", async ({ page, browser, gateway, configure }) => {
  await configure();
  expect(gateway.output).not.toContain("token="); // this output may be a service's log
  const link = await gateway.link();
  await page.goto(link);
  await expect(page.getByText("Ask anything")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Ask anything")).toBeVisible();

  const other = await browser.newPage();
  await other.goto(link);
  await expect(other.getByRole("alert")).toContainText("This link has been used");
  expect((await new AxeBuilder({ page: other }).setLegacyMode().analyze()).violations).toEqual([]);
  await other.getByLabel("token or password").fill("wrong");
  await press(other, "Sign in");
  await expect(other.getByRole("alert")).toContainText("not the gateway’s token");
  await other.getByLabel("token or password").fill(TOKEN);
  await press(other, "Sign in");
  await expect(other.getByText("Ask anything")).toBeVisible();
  expect(await other.evaluate(() => JSON.stringify(localStorage))).not.toContain(TOKEN);

  await visit(page, "Instances");
  await press(page, "Sign out");
  await expect(other.getByRole("alert")).toContainText("signed out");
  await other.getByLabel("token or password").fill(await gateway.link());
  await press(other, "Sign in");
  await expect(other.getByText("Ask anything")).toBeVisible();
  await other.close();
});

test("it is served under a base path, installs, and opens while the gateway is away", async ({ page, gateway, model, open }) => {
  await open({ gateway: { auth: { token: TOKEN }, controlUi: { basePath: "/claw" } } });
  expect(page.url()).toBe(gateway.url + "claw/#/chat");
  const devtools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.map(({ errorId }) => errorId).filter((id) => id !== "in-incognito")).toEqual([]);
  await expect.poll(() => page.evaluate(async () => (await Promise.all([...document.querySelectorAll("script, link[rel=stylesheet], link[rel=modulepreload]")].map((each) => caches.match(each.src ?? each.href, { ignoreVary: true })))).every(Boolean))).toBe(true);

  await gateway.kill();
  await page.reload();
  await say(page, "Written while away");
  await expect(page.getByText("Sending…")).toBeVisible();
  await page.reload();
  model.say("Got it.");
  await gateway.start();
  await expect(shown(page)).toHaveText(["Written while away", "Got it."]);
  expect(model.requests).toHaveLength(1);
});
