import { setTimeout as pause } from "node:timers/promises";
import { expect, KEY, shown, test } from "./rig/index.ts";

const textOf = (number) => `**Message ${number}** has a list:\n\n- one\n- two\n\n` + (number % 5 ? "Some words. ".repeat(30) : "```go\nfunc main() { return }\n```");

/** Streams 20 KB in five seconds, and returns the times between frames. */
async function stream(page, model) {
  model.say(...Array.from({ length: 100 }, (_, number) => [textOf(number + 1).slice(0, 200) + "\n\n", () => pause(50)]).flat(), "The end.");
  await page.evaluate(() => {
    const frames = (window.times = []);
    const note = (time) => frames === window.times && (frames.push(time), requestAnimationFrame(note));
    requestAnimationFrame(note);
  });
  await page.locator(".composer textarea").fill("Go on"); // finding it by its role would read all 5,000 messages
  await page.keyboard.press("Enter");
  await page.evaluate(() => (window.times.length = 0));
  await pause(5500);
  const times = await page.evaluate(() => window.times);
  await expect(page.locator(".markdown").last()).toContainText("The end.");
  const gaps = times.slice(1).map((time, place) => time - times[place]).toSorted((a, b) => a - b);
  return `frames every ${gaps[gaps.length >> 1].toFixed(0)} ms, ${gaps[Math.floor(gaps.length * 0.99)].toFixed(0)} ms at p99, ${gaps.at(-1).toFixed(0)} ms at most`;
}

async function openChat() {
  const began = performance.now();
  location.hash = "#/chat";
  while (!document.querySelector(".rows article")) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - began;
}

test("a session of 5,000 messages", async ({ page, gateway, model, configure }) => {
  test.setTimeout(600_000);
  await configure({ models: { providers: { local: { baseUrl: model.url + "/v1", apiKey: KEY, api: "openai-completions", models: [{ id: "large", contextWindow: 10_000_000 }] } } } });
  await gateway.fill(5000, textOf);
  await page.addInitScript(() => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector(".rows article")) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => (window.openedAt = performance.now())));
    });
    watcher.observe(document, { subtree: true, childList: true });
  });
  const opened = [];
  await page.goto(await gateway.link());
  for (let load = 0; load < 11; load++) {
    opened.push(Math.round(await (await page.waitForFunction(() => window.openedAt)).jsonValue()));
    await pause(500);
    await page.reload();
  }
  console.log(`from navigation to painted messages: ${opened[0]} ms at first, then a median of ${opened.slice(1).toSorted((a, b) => a - b)[5]} ms`);
  const switched = [];
  for (let visit = 0; visit < 11; visit++) {
    await page.locator("nav a[href='#/instances']").click();
    await page.locator(".list").waitFor();
    switched.push(Math.round(await page.evaluate(openChat)));
  }
  console.log(`from another tab: a median of ${switched.toSorted((a, b) => a - b)[5]} ms, and ${Math.max(...switched)} at most`);
  console.log("streaming below the newest page:", await stream(page, model));

  for (let count = await shown(page).count(); count < 5002; count = await shown(page).count()) {
    await page.locator(".messages > button").dispatchEvent("click");
    await page.waitForFunction((known) => document.querySelectorAll(".rows article").length > known, count);
  }
  console.log("streaming below all 5,000:", await stream(page, model));
});
