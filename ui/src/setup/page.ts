import { html, nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { form, input, type Values } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, card, loaded, note } from "../base/parts.ts";
import { go } from "../base/route.ts";
import type { Results } from "../gateway/protocol.ts";
import { accountForm, AccountStep } from "./account.ts";
import { modelForm, ModelStep } from "./model.ts";
import { Senders, sendersTable } from "./senders.ts";

/** The first run: a model, a chat app and its owner, each tested before the next. */
class Wizard extends Controller {
  readonly status = this.query(() => this.gateway.call("setup.status", {}));
  readonly model = new ModelStep(this.context);
  readonly account = new AccountStep(this.context, (channel, accountId) => this.#accountSaved(channel, accountId));
  readonly senders = new Senders(this.context);
  step = 0;
  added = { channel: "", accountId: "" };

  async advance(): Promise<void> {
    await this.status.refresh();
    this.step++;
    this.changed();
  }

  async #accountSaved(channel: string, accountId: string): Promise<void> {
    this.added = { channel, accountId };
    await this.advance();
  }
}

const finish = (): void => go("chat");

function ownerStep({ senders, added }: Wizard): unknown {
  const waiting = senders.all.value?.filter(({ approved }) => !approved) ?? [];
  const name = async ({ id = "" }: Values): Promise<boolean> => (await senders.nameOwner(added.channel, added.accountId, id)) && (finish(), true);
  return html`${note(t("Send the bot a direct message in {app}. It answers with a code, and you appear here.", { app: added.channel }))}
    ${sendersTable(senders, waiting, t("Waiting for your message…"), finish)}
    ${form(input(t("Or enter your user id in that app"), "id", { required: true }), t("Make this the owner"), senders.isBusy("owner"), name, button(t("Skip"), finish))}`;
}

function view(wizard: Wizard): unknown {
  const steps = [t("Model"), t("Chat app"), t("Owner")];
  const body = ({ providers, apps, model }: Results["setup.status"]): unknown =>
    [
      () => html`${note(t("Choose the model that the assistant thinks with."))}
        ${modelForm(wizard.model, providers, () => wizard.advance(), model && button(t("Keep {model}", { model }), () => wizard.advance()))}`,
      () => html`${note(t("{model} is ready. Now connect a chat app, or skip this and chat here.", { model: model ?? "" }))} ${accountForm(wizard.account, apps, button(t("Skip"), finish))}`,
      () => ownerStep(wizard),
    ][wizard.step]?.();
  return html`<div class="wizard">
    <ol class="steps">${steps.map((name, place) => html`<li aria-current=${place === wizard.step ? "step" : nothing}>${name}</li>`)}</ol>
    ${card(steps[wizard.step] ?? "", loaded(wizard.status, body))}
  </div>`;
}

export default page(Wizard, view);
