import { expect, test } from "vitest";
import { blocksOf } from "./blocks.ts";

const table = (columns, row, rows) => `${"|a".repeat(columns)}|\n${"|-".repeat(columns)}|\n${(row + "\n").repeat(rows)}`;

test("long answers are Markdown", () => {
  expect(blocksOf(`${"Some **words**.\n\n".repeat(900)}> - > 1. deep\n\n${table(12, "|b".repeat(12), 1000)}`)).toHaveLength(902);
});

test.for(Object.entries({
  "a wide table with short rows": table(20_000, "b", 100_000),
  "a model that loops": "a\n\n".repeat(5000),
  "a list without end": "- a\n".repeat(15_000),
  "stars that nothing closes": "*a ".repeat(12_000) + "a* ".repeat(20),
  "stress in stress": "*a **a ".repeat(100) + "a** a* ".repeat(100),
  "quotes in quotes": ">".repeat(1000) + " a",
  "lists in lists": "- ".repeat(1000) + "a",
}))("%s stays plain text", ([, text]) => {
  expect(blocksOf(text)).toBeUndefined();
});
