import { html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { Controller, page } from "../base/controller.ts";
import { download } from "../base/download.ts";
import { clock } from "../base/format.ts";
import { search } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { badge, button, card, loaded, note, select, type Tone } from "../base/parts.ts";
import { mentions } from "../base/words.ts";

const KEPT = 2000;
const SHOWN = 500;
const LEVELS = ["DEBUG", "INFO", "WARN", "ERROR"];

interface Line {
  raw: string;
  time?: string;
  level: string;
  text: string;
  details: string;
}

function parse(raw: string): Line {
  try {
    const { time, level, msg, ...rest } = JSON.parse(raw) as Record<string, string>;
    return { raw, time, level: level ?? "INFO", text: msg ?? "", details: Object.entries(rest).map(([key, value]) => `${key}=${JSON.stringify(value)}`).join(" ") };
  } catch {
    return { raw, level: "INFO", text: raw, details: "" }; // another program has written to the file
  }
}

class Logs extends Controller {
  words = "";
  least = "DEBUG";
  follows = true;
  readonly lines = this.query((): Promise<Line[]> => this.#more(), 1000);
  #cursor?: number;

  get matching(): Line[] {
    return this.lines.value?.filter(({ raw, level }) => LEVELS.indexOf(level) >= LEVELS.indexOf(this.least) && mentions(this.words, raw)) ?? [];
  }

  show(change: Partial<Pick<Logs, "words" | "least" | "follows">>): void {
    Object.assign(this, change);
    this.changed();
  }

  save(): void {
    download("gateway.log", new Blob(this.matching.map(({ raw }) => raw + "\n")));
  }

  async #more(): Promise<Line[]> {
    const known = this.lines.value ?? [];
    if (!this.follows) return known;
    const { lines, cursor } = await this.gateway.call("logs.tail", { cursor: this.#cursor, limit: KEPT });
    this.#cursor = cursor;
    return [...known, ...lines.map(parse)].slice(-KEPT);
  }
}

function line({ time, level, text, details }: Line): unknown {
  const tone = ({ WARN: "warn", ERROR: "bad" } as Record<string, Tone>)[level];
  return html`<li><time>${time && clock(time)}</time>${badge(level, tone)}<span>${text} <small>${details}</small></span></li>`;
}

function view(logs: Logs): unknown {
  const shown = logs.matching.slice(-SHOWN).toReversed();
  const controls = html`${search(t("Search"), logs.words, (words) => logs.show({ words }))}
    ${select(t("Level"), LEVELS.map((level) => [level, level]), logs.least, (least) => logs.show({ least }))}
    ${button(logs.follows ? t("Pause") : t("Follow"), () => logs.show({ follows: !logs.follows }))} ${button(t("Export"), () => logs.save())}`;
  return card(t("Newest first"), loaded(logs.lines, () =>
    shown.length > 0 ? html`<ol class="timeline log">${repeat(shown, (each) => each, line)}</ol>` : note(t("No line matches. Clear the search, or choose a lower level."))), controls);
}

export default page(Logs, view);
