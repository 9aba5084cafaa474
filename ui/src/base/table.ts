import { html, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { t } from "./language.ts";
import { note } from "./parts.ts";

export type Column<Row> = readonly [heading: string, cell: (row: Row) => unknown];

/** At phone width each row becomes a block. With no rows, it says what to do. */
export function table<Row>(rows: readonly Row[], key: (row: Row) => unknown, whenEmpty: unknown, ...columns: Column<Row>[]): TemplateResult {
  if (rows.length === 0) return note(whenEmpty);
  return html`<table class="list">
    <thead><tr>${columns.map(([heading]) => html`<th scope="col">${heading || html`<span class="unseen">${t("Actions")}</span>`}</th>`)}</tr></thead>
    <tbody>${repeat(rows, key, (row) => html`<tr>${columns.map(([heading, cell]) => html`<td data-heading=${heading}><div>${cell(row)}</div></td>`)}</tr>`)}</tbody>
  </table>`;
}

export function titled(title: unknown, detail: unknown): TemplateResult {
  return html`<strong>${title}</strong><small>${detail}</small>`;
}

export function figures(...all: (readonly [label: string, value: unknown])[]): TemplateResult {
  return html`<dl class="figures">${all.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}
