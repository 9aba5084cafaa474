import { Controller, type Context } from "../base/controller.ts";
import { t } from "../base/language.ts";
import { recall, remember } from "../base/storage.ts";
import type { Conversation } from "./conversation.ts";
import { attachmentOf } from "./files.ts";
import { newId, type Attachment, type Letter } from "./outbox.ts";

/** As base64 this much fits in one frame, with the text. */
const MOST_BYTES = 17 << 20;
const MOST_FILES = 20;
const MOST_CHARACTERS = 500_000;

/** The message that is being written. Its text outlasts a reload. */
export class Composer extends Controller {
  text: string;
  attachments: Attachment[] = [];
  readonly #chat: Conversation;
  readonly #draft: string;

  constructor(context: Context, chat: Conversation) {
    super(context);
    this.#chat = chat;
    this.#draft = "draft:" + chat.key;
    this.text = recall(this.#draft) ?? "";
    context.guard(() => this.attachments.length > 0);
  }

  get isEmpty(): boolean {
    return this.text.trim() === "" && this.attachments.length === 0;
  }

  write(text: string): void {
    this.text = text;
    this.changed();
    remember(this.#draft, text.slice(0, MOST_CHARACTERS));
  }

  attach(files: File[]): Promise<boolean> {
    return this.act("attach " + newId(), async () => {
      for (const file of files) {
        const bytes = this.attachments.reduce((sum, { content = "" }) => sum + content.length * 0.75, file.size);
        if (file.size === 0) throw new Error(t("{name} is empty, or is a folder.", { name: file.name }));
        if (bytes > MOST_BYTES || this.attachments.length === MOST_FILES) {
          throw new Error(t("{name} was not added: a message holds up to 20 files and 17 MB. Send it in another, or put it in the workspace.", { name: file.name }));
        }
        const attachment = await attachmentOf(file);
        this.attachments = [...this.attachments, attachment];
      }
    });
  }

  detach(attachment: Attachment): void {
    this.attachments = this.attachments.filter((other) => other !== attachment);
    this.changed();
  }

  send(): void {
    if (this.isEmpty) return;
    if (this.text.length > MOST_CHARACTERS) return this.context.report(t("This is too long for one message. Attach it as a file."), true);
    this.#chat.send(this.text, this.attachments);
    this.attachments = [];
    this.write("");
  }

  retry(letter: Letter): void {
    this.context.outbox.retry(letter);
  }

  takeBack(letter: Letter): void {
    this.attachments = [...this.attachments, ...letter.attachments];
    this.write([this.text, letter.text].filter(Boolean).join("\n"));
    this.context.outbox.remove(letter);
  }
}
