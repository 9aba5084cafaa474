import { Lexer, type MarkedOptions, type Token } from "marked";

// Past these, a text would hold up the page, each time that its session is opened.
const MOST_CHARACTERS = 300_000;
const MOST_BLOCKS = 1000;
const MOST_PARTS = 30_000;
const MOST_CELLS = 50_000;
const MOST_MARKS = 2000;
const DEEPEST = 32;

/** Gives up early: each level of nesting reads its text once more, and each mark of emphasis may be tried with every other. */
class BoundedLexer extends Lexer {
  #depth = 0;
  #pairs = 0;

  override blockTokens<T extends Token[]>(text: string, tokens?: T, clipped?: boolean): T {
    return this.#deeper(() => super.blockTokens(text, tokens, clipped) as T);
  }

  override inlineTokens(text: string, tokens?: Token[]): Token[] {
    this.#pairs += (text.match(/[*_~]+/g)?.length ?? 0) ** 2;
    if (this.#pairs > MOST_MARKS ** 2) throw new RangeError("too many marks");
    return this.#deeper(() => super.inlineTokens(text, tokens));
  }

  #deeper<T>(read: () => T): T {
    if (++this.#depth > DEEPEST) throw new RangeError("nested too deeply");
    const result = read();
    this.#depth--;
    return result;
  }
}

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

/** How many spans, items and cells it has. */
function partsOf(token: Token): number {
  const { tokens = [], items = [], rows = [] } = token as { tokens?: Token[]; items?: Token[]; rows?: Token[][] };
  return [...tokens, ...items, ...rows.flat()].reduce((sum, inner) => sum + partsOf(inner), 1);
}

/** The blocks of a Markdown text, or nothing if it is too much to draw. */
export function blocksOf(text: string, options?: MarkedOptions): Token[] | undefined {
  if (text.length > MOST_CHARACTERS || cellsOf(text) > MOST_CELLS) return undefined;
  try {
    const blocks = new BoundedLexer(options).lex(text).filter(({ type }) => type !== "space");
    return blocks.length <= MOST_BLOCKS && blocks.reduce((sum, block) => sum + partsOf(block), 0) <= MOST_PARTS ? blocks : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
