import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Controller, type Context } from "../base/controller.ts";
import { t } from "../base/language.ts";
import { iconButton, loaded, note, select } from "../base/parts.ts";
import type { Conversation } from "./conversation.ts";

/** The agent's live pages. The panel opens when a run of this session draws one. */
export class Canvas extends Controller {
  isOpen = false;
  chosen?: string;
  readonly pages = this.query(async () => (this.isOpen ? (await this.gateway.call("canvas.list", { agentId: this.#chat.agentId })).pages : undefined));
  readonly #chat: Conversation;

  constructor(context: Context, chat: Conversation) {
    super(context);
    this.#chat = chat;
    this.listen("agent", ({ stream, data }) => {
      if (stream === "tool" && data.name === "canvas" && data.phase === "result" && !data.isError && data.sessionKey === chat.key) this.show(true);
    });
  }

  show(open: boolean, name?: string): void {
    this.isOpen = open;
    this.chosen = name;
    void this.pages.refresh();
  }
}

export function canvasView(canvas: Canvas): unknown {
  if (!canvas.isOpen) return nothing;
  const pages = canvas.pages.value ?? [];
  const shown = pages.find(({ name }) => name === canvas.chosen) ?? pages[0];
  const frame = (): unknown =>
    shown ? keyed(shown.path, html`<iframe title=${shown.name} src=${shown.path}></iframe>`) : note(t("No page yet. Ask the assistant for a chart, a form or a dashboard."));
  return html`<aside class="canvas" aria-label=${t("Canvas")}>
    <header>
      ${shown ? select(t("Page"), pages.map(({ name }) => [name, name]), shown.name, (name) => canvas.show(true, name)) : html`<h2>${t("Canvas")}</h2>`}
      ${iconButton("close", t("Close the canvas"), () => canvas.show(false))}
    </header>
    ${loaded(canvas.pages, frame)}
  </aside>`;
}
