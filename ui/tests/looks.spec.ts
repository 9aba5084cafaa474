// Set SCREENSHOTS to a folder to keep a picture of each tab.
import { AxeBuilder } from "@axe-core/playwright";
import { expect, picker, shown, test } from "./rig/index.ts";

const TABS = "chat overview channels agents sessions why usage cron skills plugins nodes instances config logs debug setup".split(" ");
const ANSWER = `Two folders take most of it:

| Folder | Size |
|---|---:|
| \`media/inbound\` | 1.9 GB |
| \`projects\` | 640 MB |

This lists what is older than a month, and **deletes nothing**:

\`\`\`bash
# the largest first
find media/inbound -mtime +30 -printf "%s %p\\n" | sort -rn
\`\`\`

Shall I check every Monday?`;

for (const [name, width, height, colorScheme, locale] of [["wide", 1280, 800, "light", "en-US"], ["phone", 390, 800, "dark", "zh-CN"]]) {
  test.describe(name, () => {
    test.use({ viewport: { width, height }, colorScheme, locale, hasTouch: name === "phone" });

    test("every tab fits, and has no serious axe finding", async ({ page, gateway, model, telegram, configure }) => {
      test.slow();
      gateway.write("skills/tides/SKILL.md", "---\nname: tides\ndescription: Tells the tides for a harbour\n---\nAsk the sea.");
      await configure({ spend: { dailyUsd: 0.05 }, tools: { exec: { security: "full", ask: "off" } } });
      await gateway.call("cron.add", { name: "Morning news", schedule: { kind: "cron", expr: "0 8 * * 1-5", tz: "UTC" }, payload: { kind: "agentTurn", message: "Sum up the news" } });
      model.say("I will look.", { tool: "exec", args: { command: "du -sh * | sort -rh | head" } });
      model.say(ANSWER);
      telegram.write(7, "What is filling up my workspace?");
      telegram.write(8, "hello");
      await page.goto(await gateway.link());
      await expect(shown(page).last()).toContainText("every Monday");
      await expect(page.locator("html")).toHaveAttribute("lang", locale.replace("-US", ""));

      for (const tab of TABS) {
        await page.goto(gateway.url + "#/" + tab);
        await expect(page.locator(`.tab-${tab} .page :is(.card, .hljs-comment)`).first()).toBeVisible();
        await expect(page.locator(".note[role=status]")).toHaveCount(0);
        if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${tab}.png` });
        const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] }).analyze();
        expect.soft(violations.filter(({ impact }) => impact !== "minor").flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), tab).toEqual([]);
        expect.soft(await page.locator(".page, html").evaluateAll((all) => all.some((each) => each.scrollWidth > each.clientWidth)), `${tab} is too wide`).toBe(false);
      }
    });
  });
}

test("the keyboard alone sends, stops and changes tabs", async ({ page, model, open }) => {
  await open();
  const tabTo = async (target) => {
    for (let presses = 0; presses < 40 && !(await target.evaluate((each) => each === document.activeElement)); presses++) await page.keyboard.press("Tab");
    await expect(target).toBeFocused();
  };
  model.say("Well", new Promise(() => {}));
  await tabTo(page.getByRole("textbox", { name: "Message" }));
  for (const key of ["a", "Shift+Enter", "b", "Enter"]) await page.keyboard.press(key);
  await expect(shown(page)).toHaveText(["a\nb", "Well"]);
  await page.keyboard.press("Escape");
  await expect(page.getByText("Stopped")).toBeVisible();
  await tabTo(page.getByRole("link", { name: "Sessions" }));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("searchbox")).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(page.getByRole("searchbox")).toBeFocused();
});

test("the theme and the language are kept", async ({ page, open }) => {
  await open();
  await picker(page, "Theme").selectOption("dark");
  await picker(page, "Language").selectOption("zh-CN");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("聊天");
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(22, 23, 26)");
});
