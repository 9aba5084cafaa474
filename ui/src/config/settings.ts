import { Controller, type Context } from "../base/controller.ts";
import { t } from "../base/language.ts";
import type { Results } from "../gateway/protocol.ts";
import { holdsRounded, isObject, listPaths, mergePatch, patched, put, type Json } from "./json.ts";
import { masked, type Schema } from "./schema.ts";

type Stored = Results["config.get"];

/** An edit of the config, as values or as text. It stays on the version that it began with, so that it overwrites nobody else's. */
export class Settings extends Controller {
  readonly schema = this.query(async () => (await this.gateway.call("config.schema", {})).schema as Schema);
  readonly stored = this.query(async (): Promise<Stored> => (this.isDirty && this.stored.value) || this.gateway.call("config.get", {}));
  section = this.context.params.get("section") ?? "agents";
  words = "";
  isReviewing = false;
  #wantsText = false;
  #values?: Json;
  #text?: string;
  readonly #opened = new Map<string, boolean>();

  constructor(context: Context) {
    super(context);
    context.guard(() => this.isDirty);
  }

  /** A config that is not valid may have no values to show. */
  get isText(): boolean {
    return this.#wantsText || this.stored.value?.valid === false;
  }

  /** The secrets in a file that does not parse cannot be found, so the gateway shows none of it. */
  get isUnreadable(): boolean {
    const { exists, valid, raw } = this.stored.value ?? {};
    return exists === true && !valid && !raw;
  }

  get values(): Json {
    return this.#values ?? this.#storedValues;
  }

  get text(): string {
    return this.#text ?? this.stored.value?.raw ?? "";
  }

  get isDirty(): boolean {
    return this.isText ? this.text !== (this.stored.value?.raw ?? "") : this.#patch !== undefined;
  }

  /** The two texts of the diff. */
  get versions(): [before: string, after: string] {
    if (this.isText) return [this.stored.value?.raw ?? "", this.text];
    const after = masked(this.schema.value ?? {}, patched(this.#storedValues, this.#patch), this.#storedValues, t("(a new secret)"));
    return [JSON.stringify(this.#storedValues, null, 2), JSON.stringify(after, null, 2)];
  }

  get #storedValues(): Json {
    return (this.stored.value?.config ?? {}) as Json;
  }

  get #patch(): Json | undefined {
    return mergePatch(this.#storedValues, this.values);
  }

  show(change: Partial<Pick<Settings, "section" | "words" | "isReviewing">>): void {
    Object.assign(this, change);
    this.changed();
  }

  isStored(path: string[]): boolean {
    return path.reduce<Json | undefined>((value, key) => (isObject(value) ? value[key] : undefined), this.#storedValues) !== undefined;
  }

  isOpen(path: string[]): boolean | undefined {
    return this.#opened.get(path.join("\n"));
  }

  setOpen(path: string[], open: boolean): void {
    this.#opened.set(path.join("\n"), open);
    this.changed();
  }

  set(path: string[], value: Json | undefined): void {
    this.#values = put(this.values, path, value, this.#storedValues);
    this.changed();
  }

  write(text: string): void {
    this.#text = text;
    this.changed();
  }

  editAsText(wanted: boolean): void {
    if (wanted === this.isText || (this.isDirty && !confirm(t("Discard the changes that are not saved?")))) return;
    this.#wantsText = wanted;
    this.discard();
  }

  discard(): void {
    this.#values = this.#text = undefined;
    this.show({ isReviewing: false });
    void this.stored.refresh();
  }

  review(): void {
    if (this.isDirty) this.show({ isReviewing: true });
    else this.context.report(t("Nothing was changed."));
  }

  save(): Promise<boolean> {
    return this.act("save", async () => {
      if (holdsRounded(this.#patch)) throw new Error(t("This browser would round a long number here. Edit the config as text."));
      const baseHash = this.stored.value?.exists ? this.stored.value.hash : undefined;
      if (this.isText) await this.gateway.call("config.apply", { raw: this.text, baseHash });
      else await this.gateway.call("config.patch", { raw: JSON.stringify(this.#patch), baseHash, replacePaths: listPaths(this.#patch) });
      this.discard();
    }, t("Saved, and in effect."));
  }
}
