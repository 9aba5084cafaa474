import { expect, test } from "vitest";
import { parseExactly } from "../base/exact.ts";
import { holdsRounded, listPaths, mergePatch, patched, put } from "./json.ts";
import { controlFor, MASK, masked, typed } from "./schema.ts";

const read = (type, text) => typed({ type }, text);

test("the patch of any edits leads to their result", () => {
  let seed = 7;
  const pick = (choices) => choices[(seed = (seed * 48_271) % 2_147_483_647) % choices.length];
  const edit = (value, kept) => put(value, pick([["a"], ["a", "b"], ["a", "b", "c"], ["a", "d"], ["e", "f"]]), pick([undefined, 1, "x", [1], [], {}, false]), kept);
  for (let round = 0; round < 2000; round++) {
    const before = edit(edit({}, {}), {});
    const after = edit(edit(before, before), before);
    expect(patched(before, mergePatch(before, after))).toEqual(after);
  }
});

test("a value that is set and cleared again leaves no change", () => {
  const stored = { kept: {} };
  const edited = put(put(stored, ["kept", "a", "b"], 1, stored), ["kept", "a", "b"], undefined, stored);
  expect(mergePatch(stored, edited)).toBeUndefined();
});

test("lists are named as the gateway names them", () => {
  expect(listPaths({ a: { "b.c": { d: [] }, e: [1], f: 1 } })).toEqual([`a["b.c"].d`, "a.e"]);
});

test("typed text takes its setting's type, and an id stays text", () => {
  expect([read("integer", " 5 "), read("integer", "${PORT}"), read(["string", "integer"], "12345678901234567890"), read("boolean", "false"), read("string", " ")])
    .toEqual([5, "${PORT}", "12345678901234567890", false, undefined]);
});

test("a secret is never shown, even one that the schema does not know", () => {
  const schema = { properties: { key: { writeOnly: true } } };
  expect(masked(schema, { key: "new", other: "new", plain: "new" }, { other: MASK }, "*")).toEqual({ key: "*", other: "*", plain: "new" });
  expect(controlFor({}, MASK)).toBe("secret");
});

test("a long id keeps its digits when its list is edited", () => {
  const text = `{"allowFrom":[1234567890123456789,7]}`;
  const stored = parseExactly(text);
  const patch = mergePatch(stored, put(stored, ["allowFrom"], [...stored.allowFrom, "8"]));
  expect(JSON.stringify(patch)).toBe(`{"allowFrom":[1234567890123456789,7,"8"]}`);
  expect(controlFor({ items: { type: "string" } }, stored.allowFrom)).toBe("lines");
  expect(JSON.stringify(read("integer", "-1234567890123456789"))).toBe("-1234567890123456789");
  expect([holdsRounded(patch), holdsRounded(JSON.parse(text))]).toEqual([false, true]);
});

test("a null that is typed removes, and one that is stored stays", () => {
  const stored = { params: { kept: null, stop: "x" } };
  expect(patched(stored, mergePatch(stored, { params: { kept: null, stop: null, more: { a: null } } }))).toEqual({ params: { kept: null, more: {} } });
});
