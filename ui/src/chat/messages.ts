// The view of a conversation.
import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { download } from "../base/download.ts";
import { t } from "../base/language.ts";
import { badge, button, loaded } from "../base/parts.ts";
import { href } from "../base/route.ts";
import type { Message } from "../gateway/protocol.ts";
import type { Composer } from "./composer.ts";
import { asMessage, type Conversation } from "./conversation.ts";
import { contentOf } from "./files.ts";
import { markdown } from "./markdown.ts";
import type { Letter } from "./outbox.ts";
import { textOf, type Notice, type Row } from "./transcript.ts";

const ROWS_IN_SHEET = 25;

type Part = Message["content"][number];

function toolCard({ name, arguments: args }: Part, result: Message | undefined, running: boolean): unknown {
  const gist = Object.values(args ?? {}).find((value) => typeof value === "string");
  const state = result ? (result.isError ? badge(t("Failed"), "bad") : badge(t("Done"), "good")) : running ? badge(t("Running"), "warn") : badge(t("No result"));
  return html`<details class="tool">
    <summary><code>${name}</code><span>${gist?.slice(0, 200)}</span>${state}</summary>
    <pre tabindex="0">${JSON.stringify(args, null, 2)}</pre>
    ${result && html`<pre tabindex="0">${textOf(result)}</pre>`}
  </details>`;
}

function file(part: Part): unknown {
  const { type, name = type === "image" ? t("Picture") : t("File"), mimeType, data } = part;
  if (!data) return html`<span class="chip">${name}</span>`;
  if (type === "image") return html`<img alt=${name} src="data:${mimeType};base64,${data}" />`;
  if (type === "audio") return html`<audio controls aria-label=${name} src=${URL.createObjectURL(contentOf(data, mimeType))}></audio>`;
  return button(t("Download {name}", { name }), () => download(name, contentOf(data)));
}

function bubble(chat: Conversation, message: Message, results: Row["results"] = {}, footer: unknown = nothing): unknown {
  const part = (each: Part): unknown => {
    switch (each.type) {
      case "text":
        return each.text && (message.role === "user" ? html`<p class="verbatim">${each.text}</p>` : markdown(each.text));
      case "toolCall":
        return toolCard(each, results[each.id ?? ""], chat.isRunning);
      case "button":
        return button(each.name ?? "", () => chat.send(each.text ?? ""));
      default:
        return file(each);
    }
  };
  const { seq, content } = message;
  const pictures = content.filter(({ type }) => type === "image");
  const fetchPictures = seq && pictures.length > 0 && !pictures.some(({ data }) => data) ? button(t("Show the pictures"), () => chat.fetchPictures(seq)) : nothing;
  return html`<article class=${message.role} aria-label=${message.role === "user" ? t("You") : t("Assistant")}>
    ${content.filter(({ type, data }) => type !== "image" || data).map(part)} ${fetchPictures}
    ${message.stopReason === "aborted" ? badge(t("Stopped")) : nothing} ${footer}
  </article>`;
}

/** A question whose files are only named would go out without them. */
const isWhole = (question?: Message): boolean => question?.content.every(({ type, data }) => type === "text" || data) ?? false;

function notice(chat: Conversation, what: Notice): unknown {
  switch (what.kind) {
    case "compaction":
      return html`<p class="notice">${t("The older messages were summarised, to make room. They stay here.")}</p>`;
    case "fallback":
      return html`<p class="notice">${t("{model} did not answer ({cause}), so the call is made again or goes to a fallback model.", what)}</p>`;
    case "failure":
      return html`<div class="problem" role="alert">
        <p>${what.text}</p>
        <div class="row">${isWhole(what.question) ? button(t("Try again"), () => chat.sendAgain(what.question!)) : nothing}<a href=${href("why", { query: what.runId })}>${t("See why")}</a></div>
      </div>`;
  }
}

function row(chat: Conversation, { message, results, notice: what }: Omit<Row, "place">): unknown {
  const awaitsTool = chat.isRunning && message?.content.some(({ type, id = "" }) => type === "toolCall" && !results?.[id]);
  return guard([message, results, what, awaitsTool], () => (message ? bubble(chat, message, results) : what && notice(chat, what)));
}

/** The browser skips a sheet that is out of view, so a long session costs a frame no more than a short one. */
function sheets(chat: Conversation, rows: readonly Row[]): unknown {
  return repeat(Map.groupBy(rows, ({ place }) => Math.floor(place / ROWS_IN_SHEET)), ([number]) => number,
    ([, sheet]) => html`<div class="sheet">${repeat(sheet, ({ place }) => place, (each) => row(chat, each))}</div>`);
}

/** The browser would hold the top in its place, and so move away from what was being read. */
async function showOlder(chat: Conversation): Promise<void> {
  const first = document.querySelector(".rows article");
  if (await chat.fetchOlder()) first?.scrollIntoView({ block: "center" });
}

function unsent(chat: Conversation, composer: Composer, letter: Letter): unknown {
  const state = letter.refusal
    ? html`<span class="bad" role="alert">${letter.refusal}</span>${button(t("Try again"), () => composer.retry(letter))}${button(t("Edit"), () => composer.takeBack(letter))}`
    : t("Sending…");
  return guard([letter, letter.refusal], () => bubble(chat, asMessage(letter), {}, html`<footer>${state}</footer>`));
}

/** What is not in the transcript yet: the run's question and its answer so far, what came meanwhile, and then the queue. */
function unfinished(chat: Conversation, composer: Composer): unknown {
  const { pending, runs, later } = chat.transcript;
  const isCurrent = ([id]: [string, Message], place: number): boolean => runs.has(id) || (runs.size === 0 && place === 0);
  const queued = (id: string): unknown => html`<footer>${t("Queued")} ${button(t("Remove"), () => chat.stop(id))}</footer>`;
  const texts = [...runs.values()].map(({ text, logged }) => text.slice(logged).trim()).filter(Boolean);
  return html`${[...pending].filter(isCurrent).map(([, message]) => guard([message], () => bubble(chat, message)))}
    ${[...runs.values()].flatMap(({ notices }) => notices).map((what) => notice(chat, what))}
    ${texts.map((text) => guard([text], () => html`<article class="assistant" aria-label=${t("Assistant")} aria-busy="true">${markdown(text, true)}</article>`))}
    ${later.map((each) => row(chat, each))}
    ${chat.isRunning ? html`<p class="working" role="status"><span class="unseen">${t("Working…")}</span></p>` : nothing}
    ${[...pending].filter((each, place) => !isCurrent(each, place)).map(([id, message]) => guard([message], () => bubble(chat, message, {}, queued(id))))}
    ${chat.unsent.map((letter) => unsent(chat, composer, letter))}`;
}

export function messages(chat: Conversation, composer: Composer): unknown {
  const { rows } = chat.transcript;
  const welcome = html`<div class="welcome"><img src="icon.svg" alt="" /><p>${t("Ask anything, or type /help to see the commands.")}</p></div>`;
  return html`<div class="scroller" tabindex="0" role="region" aria-label=${t("Conversation")}>
    <div class="messages">
      ${loaded(chat.newest, () => (rows.length + chat.unsent.length === 0 && !chat.isRunning && !chat.hasOlder ? welcome : nothing))}
      ${chat.hasOlder ? button(t("Show older messages"), () => showOlder(chat)) : nothing}
      <div class="rows" role="log">${guard([rows, chat.isRunning], () => sheets(chat, rows))}</div>
      ${unfinished(chat, composer)}
    </div>
  </div>`;
}
