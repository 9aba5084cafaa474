import { html, nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { download } from "../base/download.ts";
import { count, relative } from "../base/format.ts";
import { search } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { badge, button, card, confirmed, loaded, note } from "../base/parts.ts";
import { href } from "../base/route.ts";
import { table, titled } from "../base/table.ts";
import type { Results, Session } from "../gateway/protocol.ts";
import { sessionTitle } from "../chat/pickers.ts";

const PAGE = 50;

class Sessions extends Controller {
  words = "";
  offset = 0;
  readonly found = this.query(() => this.gateway.call("sessions.list", { search: this.words.trim(), limit: PAGE, offset: this.offset, includeLastMessage: true, includeDerivedTitles: true }), 5000);
  readonly hits = this.query(async () => (this.words.trim() ? this.gateway.call("sessions.search", { query: this.words }) : null));

  find(words: string): void {
    this.words = words;
    this.turnTo(0);
    void this.hits.refresh();
  }

  turnTo(offset: number): void {
    this.offset = offset;
    void this.found.refresh();
  }

  export(key: string): Promise<boolean> {
    return this.act("export", async () => download(key.replaceAll(":", "-") + ".md", new Blob([(await this.gateway.call("sessions.export", { key })).markdown])));
  }

  async rename({ key, label }: Session): Promise<void> {
    const typed = prompt(t("Name"), label);
    if (typed !== null) await this.act("rename", () => this.gateway.call("sessions.patch", { key, label: typed.trim() || null }));
  }

  change(method: "sessions.reset" | "sessions.delete", key: string): Promise<boolean> {
    return this.act(method + key, () => this.gateway.call(method, { key }));
  }
}

const link = (session: string, text: string): unknown => html`<a href=${href("chat", { session })}>${text}</a>`;

function list(sessions: Sessions, { sessions: all, nextOffset, totalCount }: Results["sessions.list"]): unknown {
  const actions = (session: Session): unknown => html`${button(t("Export"), () => sessions.export(session.key))} ${button(t("Rename"), () => sessions.rename(session))}
    ${confirmed(t("Reset"), t("Start {name} afresh? The assistant forgets what was said.", { name: session.key }), () => sessions.change("sessions.reset", session.key))}
    ${confirmed(t("Delete"), t("Delete {name} and all its messages for good?", { name: session.key }), () => sessions.change("sessions.delete", session.key))}`;
  return html`${table(all, ({ key }) => key, sessions.words ? t("No session has such a name.") : t("No session yet. One begins with the first message, here or in a chat app."),
      [t("Session"), (each) => titled(html`${link(each.key, sessionTitle(each))} ${each.hasActiveRun ? badge(t("Running"), "warn") : nothing}`, each.lastMessagePreview?.slice(0, 90))],
      [t("Agent"), ({ agentId }) => agentId],
      [t("Tokens"), ({ totalTokens }) => count(totalTokens)],
      [t("Updated"), ({ updatedAt }) => relative(updatedAt)],
      ["", actions])}
    <div class="row">
      ${sessions.offset > 0 ? button(t("Newer"), () => sessions.turnTo(sessions.offset - PAGE)) : nothing} ${nextOffset && button(t("Older"), () => sessions.turnTo(nextOffset))}
      ${totalCount > PAGE ? html`<small>${sessions.offset + 1}–${sessions.offset + all.length} / ${totalCount}</small>` : nothing}
    </div>`;
}

function hits(found: Results["sessions.search"] | null): unknown {
  return html`${table(found?.results ?? [], ({ sessionKey, messageId }) => sessionKey + " " + messageId, t("No message has all these words."),
      [t("Message"), ({ sessionKey, snippet }) => titled(link(sessionKey, sessionKey), snippet)],
      [t("Time"), ({ timestamp }) => relative(timestamp)])}
    ${found?.truncated && note(t("There may be more. Add a word to narrow it."))}`;
}

function view(sessions: Sessions): unknown {
  return html`${card(t("Sessions"), loaded(sessions.found, (found) => list(sessions, found)), search(t("Search names and messages"), sessions.words, (words) => sessions.find(words)))}
    ${sessions.words.trim() && card(t("Messages"), loaded(sessions.hits, hits))}`;
}

export default page(Sessions, view);
