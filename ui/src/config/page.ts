import { structuredPatch } from "diff";
import { html, nothing } from "lit";
import { page } from "../base/controller.ts";
import { editor, search } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, card, loaded, note, problem, select } from "../base/parts.ts";
import type { Results } from "../gateway/protocol.ts";
import { fields } from "./fields.ts";
import { MASK } from "./schema.ts";
import { Settings } from "./settings.ts";

const line = (text: string): unknown => (text.startsWith("+") ? html`<ins>${text}</ins>` : text.startsWith("-") ? html`<del>${text}</del>` : html`<span>${text}</span>`);

function difference([before, after]: [string, string]): unknown {
  const lines = structuredPatch("", "", before + "\n", after + "\n").hunks.flatMap((hunk) => [...hunk.lines, "…"]).slice(0, -1);
  return html`<pre class="diff" tabindex="0" role="region" aria-label=${t("Changes")}>${lines.map((text) => line(text.replaceAll(MASK, "••••••")))}</pre>`;
}

function review(settings: Settings): unknown {
  return card(t("Review the changes"), html`${difference(settings.versions)}
    <div class="row">
      ${button(settings.isBusy("save") ? t("Working…") : t("Save"), () => settings.save(), "primary")} ${button(t("Go on editing"), () => settings.show({ isReviewing: false }))}
    </div>`);
}

function edit(settings: Settings, { path, issues, warnings }: Results["config.get"]): unknown {
  const controls = html`${settings.isText ? nothing : search(t("Search"), settings.words, (words) => settings.show({ words }))}
    ${select(t("Edit as"), [["form", t("Form")], ["text", t("Text")]], settings.isText ? "text" : "form", (mode) => (settings.editAsText(mode === "text"), settings.changed()))}`;
  const submit = (event: Event): void => {
    event.preventDefault();
    settings.show({ isReviewing: settings.isDirty });
  };
  return card(path.split(/[\\/]/).at(-1) ?? path, html`${issues.map(({ message }) => problem(message))} ${warnings.map(({ message }) => note(message))}
    <form @submit=${submit}>
      ${settings.isText ? editor(t("Config"), settings.text, (text) => settings.write(text)) : loaded(settings.schema, (schema) => fields(settings, schema))}
      <div class="row sticky">
        <button class="primary" aria-disabled=${!settings.isDirty}>${t("Review the changes")}</button>
        ${settings.isDirty ? button(t("Discard"), () => settings.discard()) : nothing}
      </div>
    </form>`, controls);
}

export default page(Settings, (settings) => loaded(settings.stored, (stored) => (settings.isReviewing ? review(settings) : edit(settings, stored))));
