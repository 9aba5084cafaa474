import { html, nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { form, input, search, toggle } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { badge, card, loaded, problem, select } from "../base/parts.ts";
import { go } from "../base/route.ts";
import { table, titled } from "../base/table.ts";
import type { Params, Results } from "../gateway/protocol.ts";
import { mentions } from "../base/words.ts";

type Skill = Results["skills.status"]["skills"][number];

class Skills extends Controller {
  words = "";
  readonly agentId = this.context.params.get("agent") ?? undefined;
  readonly agents = this.query(() => this.gateway.call("agents.list", {}));
  readonly status = this.query(() => this.gateway.call("skills.status", { agentId: this.agentId }));

  find(words: string): void {
    this.words = words;
    this.changed();
  }

  update(change: Params["skills.update"]): Promise<boolean> {
    return this.act(change.skillKey, () => this.gateway.call("skills.update", change), t("Saved."));
  }
}

function state(skills: Skills, { skillKey, eligible, disabled, unmet, primaryEnv }: Skill): unknown {
  const key = (variable: string): unknown => html`<details>
    <summary>${t("API key")}</summary>
    ${form(input(variable, "apiKey", { type: "password", required: true }), t("Save"), skills.isBusy(skillKey), ({ apiKey }) => skills.update({ skillKey, apiKey }))}
  </details>`;
  if (disabled) return badge(t("Off"));
  return html`${eligible ? badge(t("Ready"), "good") : badge(t("Not ready"), "warn")}<small>${unmet?.join("; ")}</small>${primaryEnv && key(primaryEnv)}`;
}

function view(skills: Skills): unknown {
  const { agents = [], defaultId = "" } = skills.agents.value ?? {};
  const controls = html`${agents.length > 1 ? select(t("Agent"), agents.map(({ id }) => [id, id]), skills.agentId ?? defaultId, (agent) => go("skills", { agent })) : nothing}
    ${search(t("Search"), skills.words, (words) => skills.find(words))}`;
  return card(t("Skills"), loaded(skills.status, ({ skills: all, problems, managedSkillsDir }) => html`${problems?.map(problem)}
    ${table(all.filter(({ name, description }) => mentions(skills.words, name, description)), ({ name }) => name,
      t("No skill was found. Put a folder with a SKILL.md in {folder}, or run: openclaw skills install", { folder: managedSkillsDir }),
      [t("Skill"), ({ name, description }) => titled(name, description)],
      [t("Source"), ({ source }) => source],
      [t("Status"), (skill) => state(skills, skill)],
      [t("On"), ({ name, skillKey, disabled }) => toggle(name, !disabled, (enabled) => skills.update({ skillKey, enabled }))])}`), controls);
}

export default page(Skills, view);
