import { isRounded, LongNumber } from "../base/exact.ts";

export type Json = string | number | LongNumber | boolean | null | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof LongNumber);
}

/** Returns a copy with a value set, or removed. A removal takes with it the objects that it leaves empty, unless they are in kept. */
export function put(root: Json | undefined, [key, ...rest]: string[], value: Json | undefined, kept?: Json): Json | undefined {
  if (key === undefined) return value;
  const object = isObject(root) ? root : {};
  const inner = put(object[key], rest, value, isObject(kept) ? kept[key] : undefined);
  const copy = Object.fromEntries(Object.entries({ ...object, [key]: inner }).filter(([, each]) => each !== undefined));
  return Object.keys(copy).length > 0 || kept !== undefined ? copy : undefined;
}

/** The JSON merge patch from one value to another, or nothing if they are the same. */
export function mergePatch(before: Json | undefined, after: Json | undefined): Json | undefined {
  if (JSON.stringify(before) === JSON.stringify(after)) return undefined;
  if (!isObject(before) || !isObject(after)) return after ?? null;
  const changes = Object.keys({ ...before, ...after }).map((key) => [key, mergePatch(before[key], after[key])]).filter(([, change]) => change !== undefined);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** What the gateway makes of a merge patch, in which null removes. */
export function patched(value: Json | undefined, patch: Json | undefined): Json | undefined {
  if (!isObject(patch)) return patch === undefined ? value : patch;
  const before = isObject(value) ? value : {};
  return Object.fromEntries(Object.keys({ ...before, ...patch }).filter((key) => patch[key] !== null).map((key) => [key, patched(before[key], patch[key])]));
}

export function holdsRounded(value: Json | undefined): boolean {
  return isRounded(value) || ((isObject(value) || Array.isArray(value)) && Object.values(value).some(holdsRounded));
}

/** The paths of the lists in a patch, as the gateway writes them. */
export function listPaths(patch: Json | undefined, path = ""): string[] {
  if (Array.isArray(patch)) return [path];
  if (!isObject(patch)) return [];
  return Object.entries(patch).flatMap(([key, inner]) => listPaths(inner, path + (/^[^.[\]"' \\]+$/.test(key) ? (path && ".") + key : `[${JSON.stringify(key)}]`)));
}
