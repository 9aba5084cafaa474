import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadLanguage, t } from "./language.ts";
import chinese from "./zh-CN.ts";

const placeholders = (text) => (text.match(/\{\w+\}/g) ?? []).toSorted();

test("each text has a translation with the same placeholders, and no translation is left over", () => {
  const sources = globSync("src/**/*.ts").filter((name) => !name.endsWith(".test.ts")).map((name) => readFileSync(name, "utf8"));
  const used = sources.flatMap((source) => [...source.matchAll(/\bt\(("(?:[^"\\]|\\.)*")/g)].map(([, literal]) => JSON.parse(literal)));
  expect(Object.keys(chinese).toSorted()).toEqual([...new Set(used)].toSorted());
  for (const [english, translated] of Object.entries(chinese)) expect(placeholders(translated)).toEqual(placeholders(english));
});

test("the first language that there is counts, and values stay as they are", async () => {
  await loadLanguage(["", "de", "en-GB", "zh"]);
  expect(t("Remove {name}", { name: "$& {name}" })).toBe("Remove $& {name}");
  await loadLanguage(["de", "zh-Hans", "en"]);
  expect(t("Remove {name}", { name: "a" })).toBe("移除 a");
});
