import type { LanguageFn } from "highlight.js";
import hljs from "highlight.js/lib/core";

const LONGEST = 20_000;

/** Each is fetched when a text first has code under one of its names. */
const GRAMMARS: Record<string, () => Promise<{ default: LanguageFn }>> = {
  "bash sh zsh shell": () => import("highlight.js/lib/languages/bash"),
  "c h": () => import("highlight.js/lib/languages/c"),
  "cpp c++ cc hpp": () => import("highlight.js/lib/languages/cpp"),
  "css": () => import("highlight.js/lib/languages/css"),
  "diff patch": () => import("highlight.js/lib/languages/diff"),
  "go golang": () => import("highlight.js/lib/languages/go"),
  "ini toml": () => import("highlight.js/lib/languages/ini"),
  "java": () => import("highlight.js/lib/languages/java"),
  "javascript js jsx mjs": () => import("highlight.js/lib/languages/javascript"),
  "json jsonc json5": () => import("highlight.js/lib/languages/json"),
  "python py": () => import("highlight.js/lib/languages/python"),
  "rust rs": () => import("highlight.js/lib/languages/rust"),
  "sql": () => import("highlight.js/lib/languages/sql"),
  "typescript ts tsx": () => import("highlight.js/lib/languages/typescript"),
  "xml html svg": () => import("highlight.js/lib/languages/xml"),
  "yaml yml": () => import("highlight.js/lib/languages/yaml"),
};

/** Returns markup, or nothing for a language that is not known. */
export async function highlighted(code: string, name: string): Promise<string | undefined> {
  const [language, load] = Object.entries(GRAMMARS).find(([names]) => names.split(" ").includes(name.toLowerCase())) ?? [];
  if (!language || !load || code.length > LONGEST) return undefined;
  const grammar = await load();
  if (!hljs.getLanguage(language)) hljs.registerLanguage(language, grammar.default);
  return hljs.highlight(code, { language }).value;
}
