import { Disconnected } from "../gateway/protocol.ts";
import { messageOf } from "./format.ts";

/** Something that is fetched, and kept while it is fetched again. */
export class Query<T> {
  value?: T;
  error?: string;

  readonly #load: () => Promise<T>;
  readonly #changed: () => void;
  #loading?: Promise<void>;
  #stale = false;

  constructor(load: () => Promise<T>, changed: () => void) {
    this.#load = load;
    this.#changed = changed;
  }

  /** Calls that come during a fetch share one more. */
  readonly refresh = (): Promise<void> => {
    this.#stale = true;
    return (this.#loading ??= this.#catchUp());
  };

  async #catchUp(): Promise<void> {
    while (this.#stale) {
      this.#stale = false;
      try {
        this.value = await Promise.resolve().then(this.#load); // later, as its controller may not be fully made
        this.error = undefined;
      } catch (error) {
        if (!(error instanceof Disconnected)) this.error = messageOf(error);
      }
      this.#changed();
    }
    this.#loading = undefined;
  }
}
