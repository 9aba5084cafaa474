import { readFileSync } from "node:fs";
import { expect, KEY, picker, press, say, shown, test } from "./rig/index.ts";

const never = new Promise(() => {});

test("text, an approved tool and more text stream in their order, across a reload", async ({ page, model, open }) => {
  await open({ tools: { exec: { security: "full", ask: "always" } } });
  const rest = Promise.withResolvers();
  model.say("Let me 🦞 **check**.", { tool: "exec", args: { command: "echo $((6*7))" } });
  model.say("It is:\n\n```go\nreturn 42\n```\n\n", rest.promise, "Done.");
  await say(page, "What is it?");

  const approval = page.getByRole("alert", { name: "Approval needed" });
  await expect(approval).toContainText("echo $((6*7))");
  await page.reload();
  await press(approval, "Allow once");
  await expect(shown(page)).toHaveText(["What is it?", "Let me 🦞 check.", "exec", /^\s*It is:\s*Copy\s*return 42\s*$/]);
  await expect(page.locator(".hljs-keyword")).toHaveText("return");
  await page.locator(".tool summary").click();
  await expect(page.locator(".tool pre").last()).toContainText("42");

  await page.reload();
  await expect(shown(page)).toHaveText(["What is it?", "Let me 🦞 check.", "exec", /^\s*It is:/]);
  rest.resolve();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  await expect(shown(page)).toHaveText(["What is it?", "Let me 🦞 check.", "exec", /^\s*It is:.*Done\.\s*$/s]);
});

test("a gateway that dies in mid-run comes back with one answer", async ({ page, gateway, model, open }) => {
  await open();
  model.say("Half an ans", never);
  await say(page, "First");
  await expect(shown(page)).toHaveText(["First", "Half an ans"]);
  await gateway.kill();
  await expect(page.getByText("Connecting again")).toBeVisible();
  await say(page, "Second");

  model.say("A whole answer.");
  model.say("And another.");
  await gateway.start();
  await expect(shown(page)).toHaveText(["First", "A whole answer.", "Second", "And another."]);
  await expect(page.getByText("Connecting again")).toBeHidden();
});

test("messages queue behind a run, and stopping it lets them go on", async ({ page, gateway, model, open }) => {
  await open();
  model.say("Thinking", never);
  await say(page, "One");
  await expect(shown(page)).toHaveText(["One", "Thinking"]);
  await gateway.call("chat.send", { sessionKey: "main", message: "Two", idempotencyKey: "from another client" });
  await expect(page.getByText("Queued")).toHaveCount(1);
  await say(page, "Three");
  await expect(page.getByText("Queued")).toHaveCount(2);
  await page.reload();
  await press(page.getByRole("article").filter({ hasText: "Two" }), "Remove");
  await expect(page.getByText("Queued")).toHaveCount(1);
  model.say("Answer to three.");
  await press(page, "Stop");
  await expect(shown(page)).toHaveText(["One", "Thinking", "Three", "Answer to three."]);
  await expect(page.getByRole("textbox", { name: "Message" })).toBeFocused();
});

test("pasted and dropped files reach the model", async ({ page, model, open }) => {
  await open();
  const picture = [...readFileSync("public/icon.png")];
  await page.getByRole("textbox", { name: "Message" }).evaluate((area, bytes) => {
    const [clipboardData, dataTransfer] = [new DataTransfer(), new DataTransfer()];
    clipboardData.items.add(new File([new Uint8Array(bytes)], "claw.png", { type: "image/png" }));
    dataTransfer.items.add(new File(["the password is swordfish"], "notes.txt", { type: "text/plain" }));
    area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    area.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, picture);
  await expect(page.locator(".composer .chip")).toHaveCount(2);
  await say(page, "Look");
  await expect(shown(page)).toHaveText(["Look", "OK"]);
  await expect(page.getByRole("img", { name: "claw.png" })).toBeVisible();
  expect(JSON.stringify(model.requests[0].messages.at(-1))).toMatch(/data:image.*swordfish/);
  await page.reload();
  await expect(page.locator(".messages .chip")).toHaveText(["claw.png", "notes.txt"]);
  await press(page, "Show the pictures");
  await expect(page.getByRole("img", { name: "Picture" })).toHaveJSProperty("complete", true);
  expect(await page.getByRole("img", { name: "Picture" }).evaluate(({ naturalWidth }) => naturalWidth)).toBeGreaterThan(0);
});

test("the pickers choose agent, session, model and thinking", async ({ page, model, open }) => {
  await open({ agents: { defaults: { model: "local/large" }, list: [{ id: "main", default: true }, { id: "work" }] } });
  await picker(page, "Agent").selectOption("work");
  await expect(page).toHaveURL(/work/);
  await expect(picker(page, "Session")).toHaveValue("agent:work:main");
  await press(page, "New chat");
  await expect(picker(page, "Session")).toHaveValue(/agent:work:web-/);
  await picker(page, "Model").selectOption("local/small");
  await picker(page, "Thinking").selectOption("high");
  await say(page, "Plan the week");
  await expect(shown(page)).toHaveText(["Plan the week", "OK"]);
  expect(model.requests[0]).toMatchObject({ model: "small", reasoning_effort: "high" });
  await expect(picker(page, "Session").locator(":checked")).toHaveText("Plan the week");
  await picker(page, "Session").selectOption("agent:work:main");
  await expect(page.getByText("Ask anything")).toBeVisible();
});

test("fallbacks, compactions, commands and failures are told", async ({ page, gateway, model, open }) => {
  await open({ agents: { defaults: { model: { primary: "local/large", fallbacks: ["local/small"] } } } });
  await gateway.fill(30, (number) => `Note ${number}. ` + "word ".repeat(1000));
  model.say({ status: 404 });
  await say(page, "Hello");
  await expect(shown(page).last()).toHaveText("OK");
  await expect(page.locator(".notice")).toContainText("local/large did not answer (model_not_found)");
  await say(page, "/compact");
  await expect(page.locator(".notice").last()).toContainText("summarised");
  await say(page, "/new");
  await expect(shown(page).last()).toHaveText("Started a new conversation.");
  await expect(page.getByText("Note 30.")).toBeHidden();

  for (let attempt = 0; attempt < 2; attempt++) model.say({ status: 400 });
  await say(page, "Again");
  await expect(page.getByRole("link", { name: "See why" })).toBeVisible();
  await page.reload();
  await expect(shown(page)).toHaveText(["Again"]);
  model.replies.length = 0;
  await press(page, "Try again");
  await expect(shown(page).last()).toHaveText("OK");
});

test("a message from a chat app appears as it is answered", async ({ page, model, telegram, open }) => {
  await open();
  model.say("On my way", never);
  telegram.write(7, "From the phone");
  await expect(shown(page)).toHaveText(["From the phone", "On my way"]);
});

test("text stays text, and no image is loaded", async ({ page, model, open }) => {
  await open();
  const markup = `<img src="${model.url}/a" onerror="alert(1)"><b>bold</b> <script>alert(2)</script>`;
  model.say(`${markup}\n\n![chart](${model.url}/b) [run](javascript:alert(3)) [here](#/config) [docs](${model.url}/?a=1&b=2) 1 &lt; 2`);
  await say(page, markup);
  await expect(shown(page)).toHaveText([markup, `${markup} Image: chart run here docs 1 < 2`]);
  await expect(page.locator(".messages :is(img, b, script)")).toHaveCount(0);
  expect(await page.locator(".markdown a[href]").evaluateAll((links) => links.map(({ href }) => href))).toEqual(["/a", "/b", "/?a=1&b=2"].map((path) => model.url + path));
});

test("a canvas opens beside the chat, and a click on it comes back", async ({ page, model, open }) => {
  await open();
  model.say({ tool: "canvas", args: { name: "poll", html: `<button onclick="canvas.send({pick: 'tea'})">Tea</button>` } });
  model.say("Pick one.");
  await say(page, "Make a poll");
  await expect(shown(page).last()).toHaveText("Pick one.");
  model.say({ tool: "canvas", args: { name: "poll", html: "<p>Tea it is</p>" } });
  model.say("Noted.");
  const content = page.frameLocator(".canvas iframe").frameLocator("iframe");
  await press(content, "Tea");
  await expect(content.getByText("Tea it is")).toBeVisible();
  await expect(shown(page).last()).toHaveText("Noted.");
  expect(JSON.stringify(model.requests[2].messages.at(-1))).toMatch(/pick.*tea/);
});

test("what is said while the button is held is answered aloud", async ({ page, model, open }) => {
  const service = { baseUrl: model.url + "/v1", apiKey: KEY };
  await open({ tools: { media: { models: [{ provider: "openai", model: "whisper-1", ...service }] } }, tts: { provider: "openai", providers: { openai: service } } });
  await page.evaluate(() => {
    const play = HTMLMediaElement.prototype.play;
    HTMLMediaElement.prototype.play = function () {
      return play.call(this).then(() => (document.title = "played"));
    };
  });
  await press(page, "Read replies aloud");
  model.say("It is noon.");
  await page.getByRole("button", { name: "Hold to talk" }).focus();
  await page.keyboard.down("Space");
  await expect(page.getByPlaceholder("Listening")).toBeVisible();
  await page.waitForTimeout(800); // the recording's length
  await page.keyboard.up("Space");
  await expect(shown(page)).toHaveText([/what time is it/, "It is noon."]);
  await expect(page).toHaveTitle("played");
  expect(model.heard[0]).toContain("WAVEfmt");
  expect(model.spoken).toEqual(["It is noon."]);
});

test.describe(() => {
  test.use({ serviceWorkers: "block" }); // what comes through a worker is counted uncompressed

  test("the first load is under 100 KB, and a long session comes in pages", async ({ page, gateway, configure }) => {
    await configure();
    await gateway.fill(300, (number) => (number < 300 ? `Message ${number}` : "```ts\nreturn\n```"));
    await page.goto(await gateway.link());
    await expect(shown(page)).toHaveCount(30);
    await expect(shown(page).last()).toBeInViewport();
    await expect(page.locator(".hljs-keyword")).toBeVisible();
    const sizes = await page.evaluate(() => performance.getEntries().filter((each) => "encodedBodySize" in each).map((each) => each.encodedBodySize));
    expect(sizes.reduce((sum, size) => sum + size)).toBeGreaterThan(10_000);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(100_000);

    await gateway.fill(3, () => "Later");
    for (const [count, wasFirst] of [[230, "Message 271"], [303, "Message 74"]]) {
      await press(page, "Show older messages");
      await expect(shown(page)).toHaveCount(count);
      await expect(page.getByText(wasFirst, { exact: true })).toBeInViewport();
    }
    await expect(shown(page).first()).toHaveText("Message 1");
  });
});
