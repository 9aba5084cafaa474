export const LANGUAGES = { en: "English", "zh-CN": "简体中文" };

let dictionary: Record<string, string> = {};
export let language = "en";

/** Takes the first of the wanted languages that there is. */
export async function loadLanguage(wanted: readonly string[]): Promise<void> {
  if (wanted.find((tag) => /^(en|zh)\b/.test(tag))?.startsWith("zh")) {
    dictionary = (await import("./zh-CN.ts")).default;
    language = "zh-CN";
  }
}

/** Translates English, and fills in each {name}. A test checks that every literal given to it has a translation. */
export function t(english: string, values: Record<string, string | number> = {}): string {
  return (dictionary[english] ?? english).replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole));
}
