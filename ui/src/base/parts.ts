// The pieces that pages are made of.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { icon, type IconName } from "./icons.ts";
import { t } from "./language.ts";
import type { Query } from "./query.ts";

export type Tone = "good" | "bad" | "warn" | "plain";

export function card(title: string, body: unknown, tools: unknown = nothing): TemplateResult {
  return html`<section class="card">
    <header><h2>${title}</h2><div class="row">${tools}</div></header>
    ${body}
  </section>`;
}

export function badge(text: string, tone: Tone = "plain"): TemplateResult {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function note(text: unknown): TemplateResult {
  return html`<p class="note">${text}</p>`;
}

export function problem(text: unknown): unknown {
  return text ? html`<p class="problem" role="alert">${text}</p>` : nothing;
}

export function button(label: string, press: () => unknown, kind: "" | "primary" | "danger" = ""): TemplateResult {
  return html`<button type="button" class=${kind} @click=${press}>${label}</button>`;
}

/** A button for what cannot be undone. */
export function confirmed(label: string, question: string, press: () => unknown): TemplateResult {
  return button(label, () => confirm(question) && press(), "danger");
}

export function iconButton(name: IconName, label: string, press: (event: Event) => unknown, pressed?: boolean): TemplateResult {
  return html`<button type="button" class="round" title=${label} aria-label=${label} aria-pressed=${pressed ?? nothing} @click=${press}>${icon(name)}</button>`;
}

export function loaded<T>(query: Query<T>, view: (value: T) => unknown): unknown {
  if (query.error) return html`${problem(query.error)}${button(t("Try again"), query.refresh)}`;
  return query.value === undefined ? html`<p class="note" role="status">${t("Loading…")}</p>` : view(query.value);
}

export type Choice = readonly [value: string, label: string];

/** Its value is a choice even if the list lacks it. */
export function select(label: string, choices: readonly Choice[], value: string, choose: (value: string) => unknown): TemplateResult {
  const all = choices.some(([known]) => known === value) ? choices : [[value, value], ...choices];
  return html`<label class="field"><span>${label}</span>
    <select @change=${(event: Event) => choose(valueOf(event))}>
      ${all.map(([each, text]) => html`<option value=${each} .selected=${live(each === value)}>${text}</option>`)}
    </select>
  </label>`;
}

export function valueOf(event: Event): string {
  return (event.target as HTMLInputElement).value;
}
