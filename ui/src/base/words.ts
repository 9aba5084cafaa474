/** Whether the texts, taken together, hold every word that was typed. */
export function mentions(typed: string, ...texts: (string | undefined)[]): boolean {
  const all = texts.join(" ").toLowerCase();
  return typed.toLowerCase().split(/\s+/).every((word) => all.includes(word));
}
