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
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    event.submitter?.focus(); // a field counts once it is left, and not every browser leaves it at a tap
    settings.review();
  };
  return card(path.split(/[\\/]/).at(-1) ?? path, html`${issues.map(({ message }) => problem(message))} ${warnings.map(({ message }) => note(message))}
    <form @submit=${submit}>
      ${settings.isText ? editor(t("Config"), settings.text, (text) => settings.write(text)) : loaded(settings.schema, (schema) => fields(settings, schema))}
      <div class="row sticky">
        <button class="primary">${t("Review the changes")}</button>
        ${settings.isDirty ? button(t("Discard"), () => settings.discard()) : nothing}
      </div>
    </form>`, controls);
}

function unreadable(settings: Settings, { path, issues }: Results["config.get"]): unknown {
  return card(t("Config"), html`${issues.map(({ message }) => problem(message))}
    ${note(t("The file cannot be read, so it cannot be shown without its secrets. Correct it on the gateway’s machine: {path}", { path }))}
    <div class="row">${button(t("Try again"), settings.stored.refresh)}</div>`);
}

export default page(Settings, (settings) => loaded(settings.stored, (stored) => (settings.isUnreadable ? unreadable : settings.isReviewing ? review : edit)(settings, stored)));
