import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Controller, type Context } from "../base/controller.ts";
import { form, input, type Values } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, note, select } from "../base/parts.ts";
import { qrCode } from "../base/qr.ts";
import { Disconnected, Refusal, type Events, type Params, type Results } from "../gateway/protocol.ts";

type Saved = (channel: string, accountId: string) => unknown;
type App = Results["setup.status"]["apps"][number];

/** Adds a chat account, and shows the steps of its login. */
export class AccountStep extends Controller {
  app = "telegram";
  login: Events["channels.login"] = {};
  /** What the gateway said of the account that was saved last, such as where its webhook is. */
  advice = "";
  #isCancelled = false;
  readonly #saved: Saved;

  constructor(context: Context, saved: Saved) {
    super(context);
    this.#saved = saved;
    this.listen("channels.login", (step) => this.#show({ ...this.login, ...step }));
    this.atEnd(() => this.cancel());
  }

  get isLinking(): boolean {
    return Boolean(this.login.text ?? this.login.qr);
  }

  /** A login ends with the connection that began it. */
  cancel(): void {
    if (!this.isLinking) return;
    this.#isCancelled = true;
    this.gateway.connect();
  }

  choose(app: string): void {
    this.cancel();
    this.app = app;
    this.advice = "";
    this.#show({});
  }

  add(channel: string, accountId: string, settings: Values = {}): Promise<boolean> {
    return this.act("add", async () => {
      this.#isCancelled = false;
      this.advice = "";
      this.advice = (await this.#add({ channel, accountId, settings }).finally(() => this.#show({}))).report;
      await this.#saved(channel, accountId);
    });
  }

  async #add(params: Params["channels.add"]): Promise<Results["channels.add"]> {
    try {
      return await this.gateway.call("channels.add", params);
    } catch (error) {
      if (error instanceof Disconnected && this.#isCancelled) throw new Error(t("The login was cancelled."), { cause: error });
      const question = error instanceof Refusal && error.details.code === "CONFIRMATION_REQUIRED" && error.details.reason;
      if (!question) throw error;
      if (!confirm(question)) throw new Error(t("Nothing was changed."), { cause: error });
      return this.#add({ ...params, agreed: [...(params.agreed ?? []), question] });
    }
  }

  #show(login: Events["channels.login"]): void {
    this.login = login;
    this.changed();
  }
}

function field({ key, help, secret, required }: App["fields"][number]): unknown {
  return input(key, key, { help, required, type: secret ? "password" : "text" });
}

export function accountForm(step: AccountStep, apps: App[], more: unknown = nothing): unknown {
  const app = apps.find(({ id }) => id === step.app) ?? apps[0];
  if (!app) return note(t("This build has no chat app."));
  const fields = html`${app.advice && note(app.advice)} ${app.fields.filter(({ advanced }) => !advanced).map(field)}
    <details>
      <summary>${t("More settings")}</summary>
      ${input(t("Account id"), "$account", { placeholder: "default", help: t("Only for a second account of the same app.") })}
      ${app.fields.filter(({ advanced }) => advanced).map(field)}
    </details>
    <div role="status">${step.advice && note(step.advice)} ${step.login.text && note(step.login.text)} ${step.login.qr && qrCode(step.login.qr, t("QR code to scan with the app"))}</div>`;
  const add = ({ $account = "", ...settings }: Values): Promise<boolean> => step.add(app.id, $account, settings);
  return html`${select(t("Chat app"), apps.map(({ id }) => [id, id]), app.id, (id) => step.choose(id))}
    ${keyed(app.id, form(fields, app.links ? t("Link") : t("Test and save"), step.isBusy("add"), add, step.isLinking ? button(t("Cancel"), () => step.cancel()) : more))}`;
}
