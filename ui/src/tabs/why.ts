import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { Controller, page } from "../base/controller.ts";
import { clock, relative } from "../base/format.ts";
import { search } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { badge, button, card, loaded, note } from "../base/parts.ts";
import { href } from "../base/route.ts";
import { table, titled } from "../base/table.ts";
import type { Results } from "../gateway/protocol.ts";

type Traced = Results["messages.why"]["messages"][number];
type Letter = Results["deadletters.list"]["letters"][number];

class Why extends Controller {
  words = this.context.params.get("query") ?? "";
  readonly messages = this.query(async () => (await this.gateway.call("messages.why", { query: this.words.trim(), limit: 50 })).messages.toReversed(), 2000);
  readonly dead = this.query(async () => (await this.gateway.call("deadletters.list", {})).letters.toReversed(), 10_000);

  find(words: string): void {
    this.words = words;
    void this.messages.refresh();
  }

  retry(letters: Letter[]): Promise<boolean> {
    return this.act("retry", async () => {
      for (const { id } of letters.toSorted((a, b) => a.id - b.id)) await this.gateway.call("deadletters.retry", { id });
    }, t("Queued again."));
  }
}

function timeline(why: Why, message: Traced, isOnly: boolean): unknown {
  const stages: Record<string, string> = { gate: t("Access"), route: t("Route"), queue: t("Queue"), model: t("Model"), tool: t("Tool"), answer: t("Answer"), delivery: t("Delivery") };
  const unsent = why.dead.value?.filter(({ channel, accountId, chat, answers }) => [channel, accountId, chat, answers].join() === [message.channel, message.accountId, message.chat, message.id].join()) ?? [];
  const last = message.steps.at(-1);
  return html`<details class="story" ?open=${isOnly}>
    <summary>
      <div>${titled(message.preview || t("File"), `${message.channel} · ${message.sender} · ${relative(message.ts)} · ${last?.detail.slice(0, 100) ?? ""}`)}</div>
      ${unsent.length > 0 ? badge(t("Not delivered"), "bad") : last && badge(stages[last.stage] ?? last.stage)}
    </summary>
    <ol class="timeline">${message.steps.map(({ ts, stage, detail }) => html`<li><time>${clock(ts)}</time><strong>${stages[stage] ?? stage}</strong><span>${detail}</span></li>`)}</ol>
    <div class="row">
      ${unsent.length > 0 ? button(t("Retry"), () => why.retry(unsent), "primary") : nothing}
      ${message.sessionKey && html`<a href=${href("chat", { session: message.sessionKey })}>${t("Open the session")}</a>`}
    </div>
  </details>`;
}

function view(why: Why): unknown {
  const stories = (all: Traced[]): unknown =>
    all.length > 0
      ? repeat(all, ({ channel, chat, id }) => [channel, chat, id].join(), (each) => timeline(why, each, all.length === 1))
      : note(t("The gateway has seen no such message since it started. If you sent one, test its account under Channels, and send it again."));
  return html`${card(t("What became of each message"), loaded(why.messages, stories), search(t("Chat, sender or words"), why.words, (words) => why.find(words)))}
    ${card(t("Replies that could not be sent"), loaded(why.dead, (letters) =>
      table(letters.slice(0, 100), ({ id }) => id, t("None. Every reply has gone out, or is on its way."),
        [t("Reply"), ({ text, channel, chat }) => titled(text.slice(0, 120), `${channel} · ${chat}`)],
        [t("Reason"), ({ reason }) => reason],
        [t("Time"), ({ ts }) => relative(ts)],
        ["", (letter) => button(t("Retry"), () => why.retry([letter]))])))}`;
}

export default page(Why, view);
