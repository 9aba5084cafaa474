import { html, nothing } from "lit";
import { Controller, type Context } from "../base/controller.ts";
import { editor } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, card, loaded } from "../base/parts.ts";
import { href } from "../base/route.ts";

/** The notes that shape one agent. */
export class Workspace extends Controller {
  readonly agentId = this.context.params.get("agent") ?? "";
  readonly name = this.context.params.get("file") ?? "AGENTS.md";
  readonly files = this.query(async () => this.gateway.call("agents.files.list", { agentId: await this.#agent() }));
  readonly stored = this.query(() => this.#read());
  /** Base is what the file held when the editing began. */
  draft?: { text: string; base: string };

  constructor(context: Context) {
    super(context);
    context.guard(() => this.draft !== undefined);
  }

  edit(text: string): void {
    const base = this.draft?.base ?? this.stored.value ?? "";
    this.draft = text === base ? undefined : { text, base };
    this.changed();
  }

  save(): Promise<boolean> {
    return this.act("save", async () => {
      const draft = this.draft;
      if (!draft) return;
      if ((await this.#read()) !== draft.base && !confirm(t("The file has changed since you opened it. Replace it all the same?"))) throw new Error(t("Nothing was changed."));
      await this.gateway.call("agents.files.set", { agentId: await this.#agent(), name: this.name, content: draft.text });
      this.stored.value = draft.text;
      this.draft = this.draft === draft ? undefined : this.draft && { ...this.draft, base: draft.text };
    }, t("Saved."));
  }

  async #agent(): Promise<string> {
    return this.agentId || (await this.gateway.call("agents.list", {})).defaultId;
  }

  async #read(): Promise<string> {
    return (await this.gateway.call("agents.files.get", { agentId: await this.#agent(), name: this.name })).file.content ?? "";
  }
}

export function workspaceView(workspace: Workspace): unknown {
  const { name, draft } = workspace;
  return loaded(workspace.files, ({ agentId, files, workspace: folder }) => card(t("Files of {agent}", { agent: agentId }), html`
    <div class="row tabs">${files.map((file) => html`<a href=${href("agents", { agent: agentId, file: file.name })} class=${file.missing ? "missing" : ""} aria-current=${file.name === name ? "true" : nothing}>${file.name}</a>`)}</div>
    ${loaded(workspace.stored, (stored) => editor(name, draft?.text ?? stored, (text) => workspace.edit(text)))}
    <div class="row">${button(t("Save"), () => workspace.save(), "primary")}<small>${draft ? t("Not saved yet.") : folder}</small></div>`));
}
