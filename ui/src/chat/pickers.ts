import { html, nothing } from "lit";
import { Controller, type Context } from "../base/controller.ts";
import { t } from "../base/language.ts";
import { select, type Choice } from "../base/parts.ts";
import { go } from "../base/route.ts";
import type { Params, Session } from "../gateway/protocol.ts";
import type { Conversation } from "./conversation.ts";
import { newId } from "./outbox.ts";

const THINKING = ["off", "minimal", "low", "medium", "high", "xhigh", "max", "adaptive"];

export function sessionTitle({ key, label, derivedTitle, displayName }: Session): string {
  return label ?? (key.includes(":web-") ? derivedTitle : undefined) ?? displayName ?? key;
}

/** The choice of agent, session, model and thinking. */
export class Pickers extends Controller {
  readonly agents = this.query(() => this.gateway.call("agents.list", {}));
  readonly sessions = this.query(() => this.gateway.call("sessions.list", { agentId: this.#agentId, limit: 50, includeDerivedTitles: true }));
  readonly models = this.query(() => this.gateway.call("models.list", { agentId: this.#agentId }));
  readonly chat: Conversation;
  /** At phone width they are folded away. */
  unfolded = false;

  constructor(context: Context, chat: Conversation) {
    super(context);
    this.chat = chat;
    this.listen("sessions.changed", ({ sessionKey, reason }) => {
      const titled = this.sessions.value?.sessions.some(({ key, derivedTitle }) => key === sessionKey && derivedTitle);
      if (reason === "changed" || (reason === "run-end" && !titled)) void this.sessions.refresh();
    });
  }

  get #agentId(): string | undefined {
    return /^agent:([^:]+):/.exec(this.chat.key)?.[1];
  }

  unfold(): void {
    this.unfolded = !this.unfolded;
    this.changed();
  }

  startChat(): void {
    go("chat", { session: `agent:${this.chat.agentId ?? "main"}:web-${newId().slice(0, 8)}` });
  }

  choose(setting: Omit<Params["sessions.patch"], "key">): Promise<boolean> {
    return this.act(JSON.stringify(setting), () => this.gateway.call("sessions.patch", { key: this.chat.key, ...setting }));
  }
}

const refOf = ({ modelProvider, model }: Pick<Session, "modelProvider" | "model"> = {}): string => `${modelProvider}/${model}`;

export function pickersView(pickers: Pickers): unknown {
  const { key, agentId = "", newest } = pickers.chat;
  if (!newest.value) return html`<div class="pickers"></div>`;
  const { sessionInfo, defaults, thinkingLevel = "" } = newest.value;
  const agents = pickers.agents.value?.agents ?? [];
  const sessions = pickers.sessions.value?.sessions.filter((each) => each.agentId === agentId).map((each): Choice => [each.key, sessionTitle(each)]) ?? [];
  const offer = (session: string, title: string): unknown => sessions.some(([known]) => known === session) || sessions.unshift([session, title]);
  const mainKey = pickers.agents.value?.mainKey ?? "main";
  offer(`agent:${agentId}:${mainKey}`, mainKey);
  offer(key, key.includes(":web-") ? t("New chat") : (sessionInfo?.displayName ?? key));
  const usual = refOf(defaults);
  const others = pickers.models.value?.models.filter(({ available }) => available !== false).map(({ provider, id }) => `${provider}/${id}`).filter((ref) => ref !== usual) ?? [];
  return html`<div class="pickers ${pickers.unfolded ? "unfolded" : ""}">
    ${agents.length > 1 ? select(t("Agent"), agents.map(({ id, name }) => [id, name ?? id]), agentId, (id) => go("chat", { session: `agent:${id}:main` })) : nothing}
    ${select(t("Session"), sessions, key, (session) => go("chat", { session }))}
    ${select(t("Model"), [usual, ...others].map((ref) => [ref, ref]), refOf(sessionInfo), (ref) => pickers.choose({ model: ref === usual ? null : ref }))}
    ${select(t("Thinking"), [["", t("Default")], ...THINKING.map((level): Choice => [level, level])], thinkingLevel, (level) => pickers.choose({ thinkingLevel: level || null }))}
  </div>`;
}
