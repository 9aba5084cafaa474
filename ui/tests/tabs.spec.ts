import { readFileSync } from "node:fs";
import { BOT_TOKEN, expect, KEY, picker, press, say, shown, test, TOKEN, visit } from "./rig/index.ts";

const row = (page, text) => page.getByRole("row").filter({ hasText: text });

test("overview: wakes the assistant", async ({ page, model, open }) => {
  await open();
  await visit(page, "Overview");
  await expect(page.locator(".figures")).toContainText("1 / 1");
  await page.getByLabel("A note").fill("water the plants");
  await press(page, "Wake");
  await expect.poll(() => JSON.stringify(model.requests)).toContain("water the plants");
});

test("channels: tests an account, lets a stranger in, and links by QR code", async ({ page, gateway, telegram, open }) => {
  await open();
  await visit(page, "Channels");
  await press(row(page, "telegram"), "Test");
  await expect(page.locator(".report")).toContainText("test_bot");

  telegram.write(8, "hello");
  await press(row(page, "User 8"), "Let in as a guest");
  await expect(row(page, "User 8")).toContainText("Guest");
  telegram.write(8, "hello again");
  await expect.poll(() => telegram.sent).toContain("OK");

  await picker(page, "Chat app").selectOption("whatsapp");
  await page.evaluate(() => new MutationObserver(() => document.querySelector(".qr") && (document.title = "QR")).observe(document.body, { subtree: true, childList: true }));
  await press(page, "Link");
  await expect(page).toHaveTitle("QR");
  await press(row(page, "whatsapp"), "Turn off");
  await expect(row(page, "whatsapp")).toBeHidden();
  expect(await gateway.run("config", "get", "channels.whatsapp.enabled")).toContain("false");
});

test("agents: makes one, and edits its files", async ({ page, gateway, open }) => {
  await open();
  await visit(page, "Agents");
  await page.getByLabel("Name").fill("Work");
  await press(page, "Create");
  await row(page, "work").getByRole("link", { name: "Files" }).click();
  await expect(page.getByText("Files of work")).toBeVisible();
  await page.getByRole("link", { name: "SOUL.md" }).click();
  await page.getByLabel("SOUL.md").fill("Be brief.");
  await press(page, "Save");
  await expect(page.locator(".report")).toContainText("Saved");
  expect((await gateway.call("agents.files.get", { agentId: "work", name: "SOUL.md" })).file.content).toBe("Be brief.");
});

test("sessions: finds words, exports and deletes", async ({ page, model, open }) => {
  await open();
  model.say("The ferry leaves at nine.");
  await say(page, "When?");
  await expect(shown(page)).toHaveCount(2);
  await visit(page, "Sessions");
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  expect(readFileSync(await saved.path(), "utf8")).toContain("The ferry leaves at nine.");
  await page.getByRole("searchbox").fill("NINE ferry");
  await expect(row(page, "agent:main:main")).toContainText("The ferry leaves");
  await page.getByRole("searchbox").clear();
  await press(page, "Delete");
  await expect(page.getByText("No session yet")).toBeVisible();
});

test("messages: shows why a reply did not arrive, and retries it", async ({ page, telegram, open }) => {
  await open();
  telegram.blocked = true;
  telegram.write(7, "Are you there?");
  await visit(page, "Messages");
  const story = page.locator(".story");
  await expect(story).toContainText("Not delivered");
  await expect(story.locator(".timeline")).toContainText("blocked");
  telegram.blocked = false;
  await press(story, "Retry");
  await expect.poll(() => telegram.sent).toEqual(["OK"]);
});

test("usage: charts cost, cache hits and caps", async ({ page, open }) => {
  await open({ spend: { dailyUsd: 0.01 } });
  await say(page, "Hi");
  await expect(shown(page)).toHaveCount(2);
  await visit(page, "Usage");
  await expect(page.locator(".figures dd")).toHaveText(["1.1K", "$0.0017", "75%", "0"]);
  expect(await page.locator("meter").evaluate(({ value }) => value)).toBeCloseTo(17.25);
  await picker(page, "Period").selectOption("7");
  await picker(page, "Show").selectOption("cost");
  await expect(page.locator(".chart g")).toHaveCount(7);
  await expect(page.locator(".chart g").last()).toContainText("$0.0017");
});

test("scheduled jobs: adds, edits and runs a reminder", async ({ page, gateway, telegram, open }) => {
  await open();
  await visit(page, "Scheduled jobs");
  await page.getByLabel("Name").fill("Stretch");
  await page.getByLabel("Cron expression").fill("0 3 1 1 *");
  await picker(page, "What").selectOption("systemEvent");
  await page.getByLabel("Text").fill("Time to stretch");
  await press(page, "Create");
  await press(row(page, "0 3 1 1 *"), "Edit");
  await picker(page, "When").selectOption("every");
  await page.getByLabel("Minutes between runs").fill("120");
  await press(page, "Save");
  await press(row(page, "Every 2 hours"), "Run now");
  await expect.poll(() => telegram.sent.join()).toContain("Time to stretch");
  await page.getByRole("switch", { name: "Stretch" }).click();
  await expect.poll(async () => (await gateway.call("cron.list")).jobs).toEqual([]);
});

test("skills: gives one its key, and turns it off", async ({ page, gateway, open }) => {
  gateway.write("skills/tides/SKILL.md", `---\nname: tides\ndescription: Tells the tides\nmetadata: {"openclaw": {"primaryEnv": "TIDES_KEY", "requires": {"env": ["TIDES_KEY"]}}}\n---\nAsk the sea.`);
  await open();
  await visit(page, "Skills");
  await expect(row(page, "tides")).toContainText("Not ready");
  await page.getByText("API key").click();
  await page.getByLabel("TIDES_KEY").fill("secret");
  await press(page, "Save");
  await expect(row(page, "tides").locator(".badge")).toHaveText("Ready");
  await page.getByRole("switch", { name: "tides" }).click();
  await expect(row(page, "tides").locator(".badge")).toHaveText("Off");
  expect(await gateway.run("skills", "check")).toContain("turned off");
});

test("plugins: turns one off and on", async ({ page, gateway, open }) => {
  await open();
  await visit(page, "Plugins");
  const browser = page.getByRole("switch", { name: "browser", exact: true });
  for (const enabled of [false, true]) {
    await browser.click();
    await expect(browser).toBeChecked({ checked: enabled });
    expect(JSON.stringify(await gateway.call("tools.catalog")).includes(`"id":"browser"`)).toBe(enabled);
  }
});

test("nodes and devices: approves a node and its commands, and invites a phone", async ({ page, browser, gateway, open }) => {
  await open({ gateway: { auth: { token: TOKEN }, nodes: { pairing: { autoApproveLocal: false } } } });
  await visit(page, "Nodes and devices");
  gateway.spawn("node", "run", "--display-name", "Attic");
  await press(row(page, "Attic").first(), "Approve");
  await press(row(page, "system.run"), "Approve");
  await expect.poll(async () => (await gateway.call("node.list")).nodes[0].commands).toContain("system.run");

  await press(page, "Make a link");
  const phone = await browser.newPage();
  await phone.goto(await page.locator("pre").textContent());
  await expect(phone.getByText("Ask anything")).toBeVisible();
  await phone.close();
});

test("config: the form and the text are saved after a diff, with secrets masked", async ({ page, gateway, model, open }) => {
  const frames = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(payload)));
  await open();
  gateway.write("openclaw.json", gateway.read("openclaw.json").replace(`"7"`, "1234567890123456789").replaceAll("\n", "\r\n"));
  await visit(page, "Config");
  await page.locator("[name='agents.defaults.model.primary']").fill("local/small");
  await page.getByRole("searchbox").fill("telegram allowFrom");
  await page.locator("[name='channels.telegram.allowFrom']").fill("1234567890123456789\n9");
  await page.getByRole("searchbox").fill("tts openai apiKey");
  await page.locator("[name='tts.providers.openai.apiKey']").fill("sk-just-typed");
  await press(page, "Review the changes");
  await expect(page.locator(".diff del").first()).toContainText("local/large");
  await expect(page.locator(".diff ins").first()).toContainText("local/small");
  await expect(page.locator(".diff")).not.toContainText("sk-just-typed");
  await press(page, "Save");
  await expect(page.locator(".report")).toContainText("in effect");

  await picker(page, "Edit as").selectOption("text");
  const text = page.getByRole("textbox", { name: "Config" });
  const stored = await text.inputValue();
  for (const [edited, outcome] of [[stored.replace(`"off"`, "["), "not JSON5: line"], [stored.replace("A comment", "An edited comment"), "in effect"]]) {
    await text.fill(edited);
    await press(page, "Review the changes");
    await press(page, "Save");
    await expect(page.locator(".report")).toContainText(outcome);
    if (outcome !== "in effect") await press(page, "Go on editing");
  }
  for (const kept of ["An edited comment that must stay.\r\n", " 1234567890123456789", KEY, BOT_TOKEN, "sk-just-typed", `"9"`]) expect(gateway.read("openclaw.json")).toContain(kept);
  for (const secret of [KEY, BOT_TOKEN, TOKEN, "sk-just-typed"]) expect(frames.join()).not.toContain(secret);

  await visit(page, "Chat");
  await say(page, "Hi");
  await expect.poll(() => model.requests[0]?.model).toBe("small");
});

test("config: an edit does not overwrite one made meanwhile", async ({ page, gateway, open }) => {
  await open();
  await visit(page, "Config");
  await picker(page, "Edit as").selectOption("text");
  await page.getByRole("textbox", { name: "Config" }).fill("{}");
  await gateway.run("config", "set", "logging.level", "debug");
  await press(page, "Review the changes");
  await press(page, "Save");
  await expect(page.locator(".report")).toContainText("changed");
  expect(gateway.read("openclaw.json")).toContain("debug");

  gateway.write("openclaw.json", gateway.read("openclaw.json") + "}");
  await page.reload();
  await expect(page.getByText("The file cannot be read")).toBeVisible();
  await expect(page.getByRole("textbox")).toBeHidden();
});

test("logs: follows, filters and exports", async ({ page, gateway, open }) => {
  await open();
  await visit(page, "Logs");
  await page.getByRole("searchbox").fill("reloaded");
  await expect(page.getByText("No line matches")).toBeVisible();
  await gateway.run("config", "set", "logging.level", "debug");
  await expect(page.locator(".log li")).toHaveText([/the config was reloaded/]);
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  expect(JSON.parse(readFileSync(await saved.path(), "utf8")).msg).toBe("the config was reloaded");
});

test("debug: calls a method, and shows its events", async ({ page, open }) => {
  await open();
  await visit(page, "Debug");
  await picker(page, "Method").selectOption("chat.inject");
  await page.getByLabel("Params").fill(`{"sessionKey": "main", "message": "From the debugger"}`);
  await press(page, "Call");
  await expect(page.getByRole("region", { name: "Result" })).toContainText("messageId");
  await expect(page.locator(".log")).toContainText("From the debugger");
});
