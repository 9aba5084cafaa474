import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { parseExactly } from "../base/exact.ts";
import { t } from "../base/language.ts";
import { button, confirmed, note, valueOf } from "../base/parts.ts";
import { messageOf } from "../base/format.ts";
import { mentions } from "../base/words.ts";
import { isObject, type Json } from "./json.ts";
import { allows, controlFor, MASK, schemaOf, typed, type Schema } from "./schema.ts";
import type { Settings } from "./settings.ts";

interface Setting {
  path: string[];
  schema: Schema;
  value: Json | undefined;
}

function childrenOf({ path, schema, value }: Setting): Setting[] {
  const object = isObject(value) ? value : {};
  const keys = Object.keys({ ...schema.properties, ...object }).toSorted();
  return keys.map((key) => ({ path: [...path, key], schema: schemaOf(schema, key), value: object[key] }));
}

function control(settings: Settings, { path, schema, value }: Setting): unknown {
  const name = path.join(".");
  const set = (next: Json | undefined): void => settings.set(path, next);
  const setTyped = (event: Event): void => set(typed(schema, valueOf(event)));
  const setJson = (event: Event): void => {
    const area = event.target as HTMLTextAreaElement;
    try {
      set(area.value.trim() ? (parseExactly(area.value) as Json) : undefined);
      area.setCustomValidity("");
    } catch (error) {
      area.setCustomValidity(messageOf(error));
      area.reportValidity();
    }
  };
  switch (controlFor(schema, value)) {
    case "secret":
      return html`<input name=${name} type="password" autocomplete="new-password" placeholder=${value === MASK ? t("Saved. Type to replace it.") : nothing}
        .value=${value === MASK ? "" : String(value ?? "")} @change=${setTyped} />`;
    case "choice": {
      const choices = new Set(["", ...(schema.enum ?? []), ...(allows(schema, "boolean") ? ["true", "false"] : []), String(value ?? "")]);
      return html`<select name=${name} @change=${setTyped}>
        ${[...choices].map((each) => html`<option value=${each} .selected=${live(each === String(value ?? ""))}>${each || t("Default")}</option>`)}
      </select>`;
    }
    case "lines": {
      const items = (value ?? []) as Json[];
      const read = (text: string): Json[] => text.split("\n").map((line) => line.trim()).filter(Boolean).map((line) => items.find((item) => String(item) === line) ?? line);
      return html`<textarea name=${name} rows="2" placeholder=${t("One on each line")} .value=${items.join("\n")}
        @change=${(event: Event) => set(valueOf(event).trim() ? read(valueOf(event)) : undefined)}></textarea>`;
    }
    case "json":
      return html`<textarea name=${name} rows="2" class="code" placeholder="JSON" .value=${JSON.stringify(value, null, 2) ?? ""} @change=${setJson}></textarea>`;
    default:
      return html`<input name=${name} autocapitalize="off" .value=${String(value ?? "")} @change=${setTyped} />`;
  }
}

function leaf(settings: Settings, setting: Setting, label: string | undefined): unknown {
  return html`<label class="setting"><span><code>${label}</code><small>${setting.schema.description}</small></span>${control(settings, setting)}</label>`;
}

/** A group is drawn only while it is open, as the whole schema has thousands of settings. */
function branch(settings: Settings, setting: Setting): unknown {
  const { path, schema, value } = setting;
  if (controlFor(schema, value) !== "group") return leaf(settings, setting, path.at(-1));
  const open = settings.isOpen(path) ?? value !== undefined;
  const remove = value !== undefined && confirmed(t("Remove"), t("Remove all of {name}?", { name: path.join(".") }), () => settings.set(path, undefined));
  return html`<details class="group" .open=${open} @toggle=${(event: Event) => settings.setOpen(path, (event.target as HTMLDetailsElement).open)}>
    <summary><code>${path.at(-1)}</code> <small>${schema.description}</small></summary>
    ${open ? members(settings, setting, remove || nothing) : nothing}
  </details>`;
}

function members(settings: Settings, group: Setting, more: unknown = nothing): unknown {
  const { path, schema } = group;
  const add = (): void => {
    const key = prompt(t("Name"))?.trim();
    if (key && !(isObject(group.value) && key in group.value)) settings.set([...path, key], controlFor(schemaOf(schema, key), undefined) === "group" ? {} : "");
  };
  // What the file sets comes first, and stays in its place during an edit.
  const rank = (each: Setting): number => (settings.isStored(each.path) ? 0 : 2) + Number(controlFor(each.schema, each.value) === "group");
  return html`${repeat(childrenOf(group).toSorted((a, b) => rank(a) - rank(b)), (each) => each.path.at(-1), (each) => branch(settings, each))}
    <div class="row">${schema.additionalProperties && button(t("Add an entry"), add)}${more}</div>`;
}

function leaves(setting: Setting): Setting[] {
  return controlFor(setting.schema, setting.value) === "group" ? childrenOf(setting).flatMap(leaves) : [setting];
}

export function fields(settings: Settings, schema: Schema): unknown {
  const root = { path: [], schema, value: settings.values };
  const sections = childrenOf(root);
  if (settings.words.trim()) {
    const found = leaves(root).filter((each) => mentions(settings.words, each.path.join("."), each.schema.description)).slice(0, 50);
    return found.length > 0 ? repeat(found, ({ path }) => path.join(), (each) => leaf(settings, each, each.path.join("."))) : note(t("No setting matches. Try another word."));
  }
  const current = sections.find(({ path }) => path[0] === settings.section) ?? sections[0];
  return html`<div class="row tabs">
      ${sections.map((each) => html`<button type="button" class=${each.value === undefined ? "missing" : ""} aria-current=${each === current ? "true" : nothing}
        @click=${() => settings.show({ section: each.path[0] })}>${each.path[0]}</button>`)}
    </div>
    ${current && keyed(current.path[0], controlFor(current.schema, current.value) === "group" ? members(settings, current) : branch(settings, current))}`;
}
