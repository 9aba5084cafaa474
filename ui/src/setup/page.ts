import { html, nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { form, input, type Values } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, card, loaded, note } from "../base/parts.ts";
import { currentRoute, go, href } from "../base/route.ts";
import type { Results } from "../gateway/protocol.ts";
import { accountForm, AccountStep } from "./account.ts";
import { importReminder } from "./import.ts";
import { modelForm, ModelStep } from "./model.ts";
import { Senders, sendersTable } from "./senders.ts";

const STEPS = ["model", "app", "owner"];

/** The first run: a model, a chat app and its owner, each tested before the next. */
class Wizard extends Controller {
  readonly status = this.query(() => this.gateway.call("setup.status", {}));
  readonly model = new ModelStep(this.context);
  readonly account = new AccountStep(this.context, (channel, accountId) => this.#accountSaved(channel, accountId));
  readonly senders = new Senders(this.context);
  /** The step and the account are in the address, so that a reload comes back to them. */
  step = Math.max(STEPS.indexOf(this.context.params.get("step") ?? ""), 0);
  added = { channel: this.context.params.get("channel") ?? "", accountId: this.context.params.get("accountId") ?? "" };

  async advance(): Promise<void> {
    const next = this.step + 1;
    await this.status.refresh();
    this.turnTo(next);
  }

  turnTo(step: number): void {
    this.step = step;
    if (currentRoute().tab === "setup") history.replaceState(null, "", href("setup", { step: STEPS[step] ?? "", ...(this.added.channel && this.added) }));
    this.changed();
  }

  async #accountSaved(channel: string, accountId: string): Promise<void> {
    this.added = { channel, accountId };
    if (this.step === STEPS.indexOf("app")) await this.advance();
  }
}

const finish = (): void => go("chat");

const ways = (wizard: Wizard): unknown => html`${button(t("Skip"), finish)} ${button(t("Back"), () => wizard.turnTo(wizard.step - 1))}`;

function ownerStep(wizard: Wizard): unknown {
  const { senders, added, account } = wizard;
  const waiting = senders.all.value?.filter(({ approved }) => !approved) ?? [];
  const name = async ({ id = "" }: Values): Promise<boolean> => (await senders.nameOwner(added.channel, added.accountId, id)) && (finish(), true);
  return html`${account.advice && note(account.advice)}
    ${note(t("Send the bot a direct message in {app}. It answers with a code, and you appear here.", { app: added.channel }))}
    ${sendersTable(senders, waiting, t("Waiting for your message…"), finish)}
    ${form(input(t("Or enter your user id in that app"), "id", { required: true }), t("Make this the owner"), senders.isBusy("owner"), name, ways(wizard))}`;
}

function view(wizard: Wizard): unknown {
  const steps = [t("Model"), t("Chat app"), t("Owner")];
  const body = ({ providers, apps, model }: Results["setup.status"]): unknown =>
    [
      () => html`${note(t("Choose the model that the assistant thinks with."))}
        ${modelForm(wizard.model, providers, () => wizard.advance(), model && button(t("Keep {model}", { model }), () => wizard.advance()))}`,
      () => html`${note(t("{model} is ready. Now connect a chat app, or skip this and chat here.", { model: model ?? "" }))} ${accountForm(wizard.account, apps, ways(wizard))}`,
      () => ownerStep(wizard),
    ][wizard.step]?.();
  const waiting = wizard.status.value?.import;
  return html`<div class="wizard">
    ${waiting ? card(t("Moving in"), html`<p>${importReminder(waiting)}</p>`) : nothing}
    <ol class="steps">${steps.map((name, place) => html`<li aria-current=${place === wizard.step ? "step" : nothing}>${name}</li>`)}</ol>
    ${card(steps[wizard.step] ?? "", loaded(wizard.status, body))}
  </div>`;
}

export default page(Wizard, view);
