import { html, nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { form, input, type Values } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { card, confirmed, loaded, select, type Choice } from "../base/parts.ts";
import { go, href } from "../base/route.ts";
import { table, titled } from "../base/table.ts";
import type { Params, Results } from "../gateway/protocol.ts";
import { Workspace, workspaceView } from "./workspace.ts";

type Agent = Results["agents.list"]["agents"][number];

class Agents extends Controller {
  readonly all = this.query(() => this.gateway.call("agents.list", {}));
  readonly models = this.query(() => this.gateway.call("models.list", {}));
  readonly workspace = new Workspace(this.context);

  create({ name = "", emoji }: Values): Promise<boolean> {
    return this.act("create", () => this.gateway.call("agents.create", { name, emoji }), t("Saved."));
  }

  update(change: Params["agents.update"]): Promise<boolean> {
    return this.act("update", () => this.gateway.call("agents.update", change), t("Saved."));
  }

  async remove(agentId: string): Promise<void> {
    if ((await this.act("remove", () => this.gateway.call("agents.delete", { agentId }))) && agentId === this.workspace.agentId) go("agents");
  }
}

function view(agents: Agents): unknown {
  const models = agents.models.value?.models.filter(({ available }) => available !== false).map(({ provider, id }): Choice => [`${provider}/${id}`, `${provider}/${id}`]) ?? [];
  const actions = ({ id }: Agent, isDefault: boolean): unknown => html`<a href=${href("chat", { session: `agent:${id}:main` })}>${t("Chat")}</a>
    <a href=${href("agents", { agent: id })}>${t("Files")}</a>
    ${isDefault ? nothing : confirmed(t("Delete"), t("Delete the agent {name}? Its files stay.", { name: id }), () => agents.remove(id))}`;
  return html`
    ${card(t("Agents"), loaded(agents.all, ({ agents: all, defaultId }) =>
      table(all, ({ id }) => id, "",
        [t("Agent"), ({ id, name, identity }) => titled(`${identity?.emoji ?? ""} ${name ?? id}`, id === defaultId ? `${id} · ${t("Default")}` : id)],
        [t("Model"), ({ id, model }) => select(t("Model of {agent}", { agent: id }), models, model?.primary ?? "", (ref) => agents.update({ agentId: id, model: ref }))],
        ["", (agent) => actions(agent, agent.id === defaultId)])))}
    ${workspaceView(agents.workspace)}
    ${card(t("New agent"), form([input(t("Name"), "name", { required: true }), input(t("Emoji"), "emoji")], t("Create"), agents.isBusy("create"), (values) => agents.create(values)))}`;
}

export default page(Agents, view);
