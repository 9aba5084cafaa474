import { html, type TemplateResult } from "lit";
import { LANGUAGES, language, t } from "../base/language.ts";
import { select } from "../base/parts.ts";
import { recall, remember } from "../base/storage.ts";

export function applyTheme(): void {
  document.documentElement.dataset.theme = recall("theme") ?? "";
}

function chooseTheme(theme: string): void {
  remember("theme", theme);
  applyTheme();
}

function chooseLanguage(tag: string): void {
  remember("language", tag);
  location.reload();
}

export function preferences(): TemplateResult {
  return html`<div class="preferences">
    ${select(t("Theme"), [["", t("System")], ["light", t("Light")], ["dark", t("Dark")]], recall("theme") ?? "", chooseTheme)}
    ${select(t("Language"), Object.entries(LANGUAGES), language, chooseLanguage)}
  </div>`;
}
