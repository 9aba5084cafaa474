import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { icon } from "../base/icons.ts";
import { t } from "../base/language.ts";
import { iconButton, valueOf } from "../base/parts.ts";
import type { Composer } from "./composer.ts";
import type { Conversation } from "./conversation.ts";
import type { Voice } from "./voice.ts";

/** Takes the files of a paste or a drop, and leaves text to the browser. */
export function takeFiles(composer: Composer, event: Event, data: DataTransfer | null): void {
  if (!data?.files.length) return;
  event.preventDefault();
  void composer.attach([...data.files]);
}

const isTouched = (): boolean => matchMedia("(pointer: coarse)").matches;

const key = (act: () => unknown) => (event: KeyboardEvent) => [" ", "Enter"].includes(event.key) && !event.repeat && act();

function talkButton(voice: Voice): unknown {
  const hold = (event: PointerEvent): void => {
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    void voice.startTalking();
  };
  return html`<button type="button" class="round talk" title=${t("Hold to talk")} aria-label=${t("Hold to talk")} aria-pressed=${voice.isListening}
    @pointerdown=${hold} @pointerup=${voice.stopTalking} @pointercancel=${voice.stopTalking} @blur=${voice.stopTalking}
    @keydown=${key(voice.startTalking)} @keyup=${key(voice.stopTalking)} @contextmenu=${(event: Event) => event.preventDefault()}>${icon("microphone")}</button>`;
}

export function composerView(chat: Conversation, composer: Composer, voice: Voice): unknown {
  const submit = (event: Event): void => {
    event.preventDefault();
    composer.send();
    (event.currentTarget as Element).closest(".chat")?.querySelector(".scroller")?.scrollTo({ top: 0 });
  };
  const onKey = (event: KeyboardEvent): void => {
    // An Enter that picks a Chinese word is not one that sends, and a touch keyboard has no Shift+Enter.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !event.shiftKey && !composing && !isTouched()) submit(event);
    if (event.key === "Escape" && !composing && chat.isRunning) void chat.stop();
  };
  const pick = (): void => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.addEventListener("change", () => composer.attach([...(input.files ?? [])]));
    input.click();
  };
  const stop = (event: Event): void => {
    if (!isTouched()) (event.currentTarget as HTMLElement).closest("form")?.querySelector("textarea")?.focus(); // the button is about to go
    void chat.stop();
  };
  const hint = voice.isListening ? t("Listening… Let go to send.") : chat.isRunning ? t("Queue a message") : t("Message");
  return html`<form class="composer" @submit=${submit}>
    <div class="row">
      ${composer.attachments.map((each) => html`<span class="chip">${each.fileName}${iconButton("close", t("Remove {name}", { name: each.fileName ?? "" }), () => composer.detach(each))}</span>`)}
    </div>
    <div class="entry">
      ${iconButton("attach", t("Attach files"), pick)}
      <textarea rows="1" aria-label=${t("Message")} placeholder=${hint} .value=${live(composer.text)} @keydown=${onKey}
        @input=${(event: Event) => composer.write(valueOf(event))} @paste=${(event: ClipboardEvent) => takeFiles(composer, event, event.clipboardData)}></textarea>
      ${talkButton(voice)} ${chat.isRunning ? iconButton("stop", t("Stop"), stop) : nothing}
      <button class="round primary" title=${t("Send")} aria-label=${t("Send")} aria-disabled=${composer.isEmpty}>${icon("send")}</button>
    </div>
  </form>`;
}
