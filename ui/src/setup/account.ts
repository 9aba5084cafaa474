import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Controller, type Context } from "../base/controller.ts";
import { form, input, type Values } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { note, select } from "../base/parts.ts";
import { qrCode } from "../base/qr.ts";
import { Refusal, type Events, type Params, type Results } from "../gateway/protocol.ts";

type Saved = (channel: string, accountId: string) => unknown;
type App = Results["setup.status"]["apps"][number];

/** Adds a chat account, and shows the steps of its login. */
export class AccountStep extends Controller {
  app = "telegram";
  login: Events["channels.login"] = {};
  readonly #saved: Saved;

  constructor(context: Context, saved: Saved) {
    super(context);
    this.#saved = saved;
    this.listen("channels.login", (step) => this.#show({ ...this.login, ...step }));
  }

  choose(app: string): void {
    this.app = app;
    this.#show({});
  }

  add(channel: string, accountId: string, settings: Values = {}): Promise<boolean> {
    return this.act("add", async () => {
      const { report } = await this.#add({ channel, accountId, settings }).finally(() => this.#show({}));
      this.context.report(report);
      await this.#saved(channel, accountId);
    });
  }

  async #add(params: Params["channels.add"]): Promise<Results["channels.add"]> {
    try {
      return await this.gateway.call("channels.add", params);
    } catch (error) {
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
    <div role="status">${step.login.text && note(step.login.text)} ${step.login.qr && qrCode(step.login.qr, t("QR code to scan with the app"))}</div>`;
  const add = ({ $account = "", ...settings }: Values): Promise<boolean> => step.add(app.id, $account, settings);
  return html`${select(t("Chat app"), apps.map(({ id }) => [id, id]), app.id, (id) => step.choose(id))}
    ${keyed(app.id, form(fields, app.links ? t("Link") : t("Test and save"), step.isBusy("add"), add, more))}`;
}
