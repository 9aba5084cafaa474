declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** A whole number that JavaScript would round, such as a Discord id without quotes. */
export class LongNumber {
  readonly #digits: string;

  constructor(digits: string) {
    this.#digits = digits;
  }

  toString(): string {
    return this.#digits;
  }

  toJSON(): unknown {
    return JSON.rawJSON(this.#digits);
  }
}

export function isRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

function keep(_key: string, value: unknown, context?: { source?: string }): unknown {
  return isRounded(value) && context?.source ? new LongNumber(context.source) : value;
}

/** JSON.parse that keeps long numbers. An older browser gives no source, and rounds them. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, /\d{16}/.test(text) ? keep : undefined);
}
