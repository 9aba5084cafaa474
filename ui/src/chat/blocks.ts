import { Lexer, type MarkedOptions, type Token } from "marked";

// Past these, a text would hold up the page, each time that its session is opened.
const MOST_CHARACTERS = 300_000;
const MOST_BLOCKS = 2000;
const MOST_CELLS = 50_000;
const DEEPEST = 32;

const NESTED = new RegExp(String.raw`^[ \t]*(?:(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])[ \t]*){${DEEPEST}}`, "m");

/** The most cells that its tables can have, as short rows are filled up to the width of the head. */
function cellsOf(text: string): number {
  let [cells, width] = [0, 0];
  for (const line of text.split(/\r\n?|\n/)) {
    if (line.trim() === "") width = 0;
    else if (/^[\s>|:-]+$/.test(line)) width = Math.max(width, line.split("|").length - 1);
    cells += width;
  }
  return cells;
}

/** The blocks of a Markdown text, or nothing if it is too much to draw. */
export function blocksOf(text: string, options?: MarkedOptions): Token[] | undefined {
  if (text.length > MOST_CHARACTERS || cellsOf(text) > MOST_CELLS || NESTED.test(text)) return undefined;
  try {
    const blocks = Lexer.lex(text, options).filter(({ type }) => type !== "space");
    return blocks.length <= MOST_BLOCKS ? blocks : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined; // it is nested too deeply in another way
    throw error;
  }
}
