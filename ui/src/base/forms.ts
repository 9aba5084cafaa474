import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { t } from "./language.ts";
import { valueOf } from "./parts.ts";

export type Values = Record<string, string>;

interface InputOptions {
  value?: string;
  help?: string;
  placeholder?: string;
  required?: boolean;
  type?: "text" | "password" | "url" | "number" | "datetime-local";
}

export function input(label: string, name: string, options: InputOptions = {}): TemplateResult {
  return html`<label class="field"><span>${label}</span>
    <input name=${name} type=${options.type ?? "text"} value=${options.value ?? ""} placeholder=${options.placeholder ?? nothing}
      ?required=${options.required} autocomplete="off" autocapitalize="off" spellcheck="false" />
    ${options.help ? html`<small>${options.help}</small>` : nothing}
  </label>`;
}

export function textArea(label: string, name: string, value = ""): TemplateResult {
  return html`<label class="field"><span>${label}</span><textarea name=${name} rows="3" required .defaultValue=${value}></textarea></label>`;
}

/** A text area knows only one line ending, so a file's own is put back. */
export function editor(label: string, text: string, edit: (text: string) => void): TemplateResult {
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  return html`<textarea class="editor" aria-label=${label} placeholder=${t("Nothing here yet. Write, and save.")} spellcheck="false" autocapitalize="off"
    .value=${live(text.replaceAll(ending, "\n"))} @input=${(event: Event) => edit(valueOf(event).replaceAll("\n", ending))}></textarea>`;
}

export function search(label: string, value: string, change: (value: string) => unknown): TemplateResult {
  return html`<input type="search" aria-label=${label} placeholder=${label} .value=${value} @input=${(event: Event) => change(valueOf(event))} />`;
}

export function toggle(label: string, on: boolean, change: (on: boolean) => unknown): TemplateResult {
  return html`<button type="button" class="switch" role="switch" aria-label=${label} aria-checked=${on} @click=${() => change(!on)}></button>`;
}

/** The form is cleared only if submit says that it worked. */
export function form(fields: unknown, label: string, busy: boolean, submit: (values: Values) => Promise<boolean>, more: unknown = nothing): TemplateResult {
  const send = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const element = event.target as HTMLFormElement;
    if (await submit(Object.fromEntries(new FormData(element)) as Values)) element.reset();
  };
  return html`<form @submit=${send}>
    ${fields}
    <div class="row"><button class="primary" aria-disabled=${busy}>${busy ? t("Working…") : label}</button>${more}</div>
  </form>`;
}
