import { parseExactly } from "../base/exact.ts";
import { isObject, type Json } from "./json.ts";

/** As much of JSON Schema as the gateway uses. */
export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: string[];
  writeOnly?: boolean;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema;
}

export type Control = "group" | "secret" | "choice" | "text" | "lines" | "json";

export const MASK = "__OPENCLAW_REDACTED__";

export function allows({ type }: Schema, wanted: string): boolean {
  return [type].flat().includes(wanted);
}

export function schemaOf(schema: Schema, key: string): Schema {
  return schema.properties?.[key] ?? schema.additionalProperties ?? {};
}

/** A setting that has several forms is edited in the one that the config uses. */
export function controlFor(schema: Schema, value: Json | undefined): Control {
  const grouped = schema.properties ?? schema.additionalProperties;
  if (value === MASK || (schema.writeOnly && !isObject(value))) return "secret";
  if (isObject(value)) return grouped ? "group" : "json";
  if (value === undefined && grouped) return "group";
  if (Array.isArray(value) || (value === undefined && schema.items)) {
    const plain = schema.items && allows(schema.items, "string") && !schema.items.properties && !value?.some((item) => item === null || isObject(item) || Array.isArray(item));
    return plain ? "lines" : "json";
  }
  if (schema.enum || (allows(schema, "boolean") && !allows(schema, "string"))) return "choice";
  return schema.type ? "text" : "json";
}

/** What was typed, as the type that the setting takes. Anything else stays text, for the gateway to judge: it may be a ${VARIABLE}. */
export function typed(schema: Schema, text: string): Json | undefined {
  if (text.trim() === "") return undefined;
  if (allows(schema, "boolean") && /^(true|false)$/.test(text)) return text === "true";
  const numeric = (allows(schema, "integer") || allows(schema, "number")) && !allows(schema, "string");
  if (!numeric || !Number.isFinite(Number(text))) return text;
  return /^\s*-?[1-9]\d*\s*$/.test(text) ? (parseExactly(text) as Json) : Number(text);
}

/** Hides the secrets that were just typed. The others are masked already. */
export function masked(schema: Schema, value: Json | undefined, before: Json | undefined, replacement: string): Json | undefined {
  if (!isObject(value)) return (schema.writeOnly || before === MASK) && value !== before ? replacement : value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, masked(schemaOf(schema, key), inner, isObject(before) ? before[key] : undefined, replacement)]));
}
