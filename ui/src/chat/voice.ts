import { Controller, type Context } from "../base/controller.ts";
import { t } from "../base/language.ts";
import { recall, remember } from "../base/storage.ts";
import type { Message } from "../gateway/protocol.ts";
import type { Conversation } from "./conversation.ts";
import { attachmentOf, contentOf } from "./files.ts";
import { record } from "./recorder.ts";
import { textOf } from "./transcript.ts";

/** Hold to talk, and spoken replies. */
export class Voice extends Controller {
  isListening = false;
  speaks = recall("speaks") !== undefined;
  readonly #chat: Conversation;
  readonly #player = new Audio();
  #release?: () => void;

  constructor(context: Context, chat: Conversation) {
    super(context);
    this.#chat = chat;
    this.atEnd(chat.answers.on("answer", (answer) => this.speaks && this.act("speak", () => this.#speak(answer))));
    this.atEnd(() => this.#hush());
    this.atEnd(this.stopTalking);
  }

  readonly startTalking = (): Promise<boolean> =>
    this.act("talk", async () => {
      if (!navigator.mediaDevices) throw new Error(t("Browsers allow the microphone only over https and on localhost. Give the gateway a certificate, or use a tunnel."));
      this.#hush();
      const recording = await record(() => this.#setListening(true), new Promise((resolve) => (this.#release = resolve))).finally(() => this.#setListening(false));
      if (recording) this.#chat.send("", [await attachmentOf(recording, "audio")]);
      else this.context.report(t("Hold the button while you speak."));
    });

  readonly stopTalking = (): void => this.#release?.();

  setSpeaks(on: boolean): void {
    this.speaks = on;
    remember("speaks", on ? "yes" : undefined);
    this.#hush();
    this.changed();
  }

  #setListening(on: boolean): void {
    this.isListening = on;
    this.changed();
  }

  #hush(): void {
    this.#player.pause();
    globalThis.speechSynthesis?.cancel();
  }

  async #speak(answer: Message): Promise<void> {
    const enclosed = answer.content.find(({ type }) => type === "audio");
    const text = textOf(answer);
    if (enclosed?.data) return this.#play(enclosed.data, enclosed.mimeType);
    if (!text) return;
    if ((await this.gateway.call("talk.config", {})).config.talk) {
      const { audioBase64, mimeType } = await this.gateway.call("talk.speak", { text: text.slice(0, 100_000) });
      return this.#play(audioBase64, mimeType);
    }
    // Some of a browser's voices send the text to its maker.
    const voices = globalThis.speechSynthesis?.getVoices().filter(({ localService }) => localService) ?? [];
    const voice = voices.find(({ lang }) => lang.startsWith(document.documentElement.lang.slice(0, 2))) ?? voices[0];
    if (!voice) throw new Error(t("There is no voice to read with. Choose a provider under tts in the config."));
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text.replace(/```[^]*?```|[*_`#|]/g, "")), { voice }));
  }

  #play(base64: string, type?: string): Promise<void> {
    URL.revokeObjectURL(this.#player.src);
    this.#player.src = URL.createObjectURL(contentOf(base64, type));
    return this.#player.play();
  }
}
