import { html } from "lit";
import type { Page } from "../base/controller.ts";
import { t } from "../base/language.ts";
import { iconButton } from "../base/parts.ts";
import { Canvas, canvasView } from "./canvas.ts";
import { composerView, takeFiles } from "./composer-view.ts";
import { Composer } from "./composer.ts";
import { Conversation } from "./conversation.ts";
import { messages } from "./messages.ts";
import { Pickers, pickersView } from "./pickers.ts";
import { Voice } from "./voice.ts";

const chatPage: Page = (context) => {
  const chat = new Conversation(context, context.params.get("session") ?? "main");
  const composer = new Composer(context, chat);
  const pickers = new Pickers(context, chat);
  const voice = new Voice(context, chat);
  const canvas = new Canvas(context, chat);

  return () => html`<div class="chat" @dragover=${(event: Event) => event.preventDefault()} @drop=${(event: DragEvent) => takeFiles(composer, event, event.dataTransfer)}>
      <div class="toolbar">
        ${pickersView(pickers)}
        <div class="row">
          <span class="narrow">${iconButton("config", t("Session and model"), () => pickers.unfold(), pickers.unfolded)}</span>
          ${iconButton("speaker", t("Read replies aloud"), () => voice.setSpeaks(!voice.speaks), voice.speaks)}
          ${iconButton("canvas", t("Canvas"), () => canvas.show(!canvas.isOpen), canvas.isOpen)}
          ${iconButton("plus", t("New chat"), () => pickers.startChat())}
        </div>
      </div>
      ${messages(chat, composer)} ${composerView(chat, composer, voice)}
    </div>
    ${canvasView(canvas)}`;
};

export default chatPage;
