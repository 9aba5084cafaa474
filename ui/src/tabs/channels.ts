import { html } from "lit";
import { Controller, page } from "../base/controller.ts";
import { relative } from "../base/format.ts";
import { t } from "../base/language.ts";
import { badge, button, card, confirmed, loaded } from "../base/parts.ts";
import { table, titled } from "../base/table.ts";
import { accountForm, AccountStep } from "../setup/account.ts";
import { Senders, sendersTable } from "../setup/senders.ts";
import { accountsOf, type Account } from "./accounts.ts";

class Channels extends Controller {
  readonly accounts = this.query(async () => accountsOf(await this.gateway.call("channels.status", {})), "health");
  readonly setup = this.query(() => this.gateway.call("setup.status", {}));
  readonly adding = new AccountStep(this.context, this.accounts.refresh);
  readonly senders = new Senders(this.context);

  test({ channel, accountId }: Account): Promise<boolean> {
    return this.act("test " + channel, async () => {
      const { probe, name } = accountsOf(await this.gateway.call("channels.status", { channel, probe: true })).find((each) => each.accountId === accountId) ?? {};
      if (probe && !probe.ok) throw new Error(probe.error);
      this.context.report(probe ? t("{app} knows this account as {name}.", { app: channel, name: name ?? accountId }) : t("This account has no test. Send it a message."));
    });
  }

  turnOff({ channel, accountId }: Account): Promise<boolean> {
    return this.act("off " + channel, () => this.gateway.call("channels.remove", { channel, accountId }), t("Turned off. Its settings stay in the config."));
  }
}

function state({ connected, running, lastError }: Account): unknown {
  const sign = connected ? badge(t("Connected"), "good") : running ? badge(t("Connecting"), "warn") : badge(t("Stopped"), "bad");
  return html`${sign}<small>${lastError}</small>`;
}

function view(channels: Channels): unknown {
  const actions = (account: Account): unknown => html`${button(t("Test"), () => channels.test(account))}
    ${confirmed(t("Turn off"), t("Turn off {name}?", { name: account.channel }), () => channels.turnOff(account))}`;
  return html`
    ${card(t("Accounts"), loaded(channels.accounts, (accounts) =>
      table(accounts, ({ channel, accountId }) => channel + "/" + accountId, t("No chat app is connected. Add one below."),
        [t("Account"), ({ channel, accountId }) => titled(channel, accountId)],
        [t("Status"), state],
        [t("Last message"), ({ lastInboundAt }) => relative(lastInboundAt)],
        ["", actions])))}
    ${card(t("Pairing requests"), loaded(channels.senders.all, (all) => sendersTable(channels.senders, all, t("Nobody waits. A stranger who writes to the bot gets a code, and appears here."))))}
    ${card(t("Add or link an account"), loaded(channels.setup, ({ apps }) => accountForm(channels.adding, apps)))}`;
}

export default page(Channels, view);
