import { html, nothing } from "lit";
import { Controller } from "../base/controller.ts";
import { relative } from "../base/format.ts";
import { t } from "../base/language.ts";
import { badge, button, confirmed } from "../base/parts.ts";
import { table, titled } from "../base/table.ts";
import type { Results } from "../gateway/protocol.ts";

type Sender = Results["senders.list"]["senders"][number];

/** The people who have written without being in the config. */
export class Senders extends Controller {
  readonly all = this.query(async () => (await this.gateway.call("senders.list", {})).senders, 2000);

  approve({ channel, code = "" }: Sender, owner: boolean): Promise<boolean> {
    return this.act(code, () => this.gateway.call("senders.approve", { channel, code, owner }), t("Approved. They can write again now."));
  }

  revoke({ channel, accountId, senderId }: Sender): Promise<boolean> {
    return this.act(senderId, () => this.gateway.call("senders.revoke", { channel, accountId, senderId }));
  }

  nameOwner(channel: string, accountId: string, senderId: string): Promise<boolean> {
    return this.act("owner", () => this.gateway.call("setup.owner", { channel, accountId, senderId }));
  }
}

export function sendersTable(senders: Senders, rows: Sender[], whenEmpty: string, ownerMade?: () => unknown): unknown {
  const makeOwner = async (sender: Sender): Promise<unknown> =>
    confirm(t("Were you sent the code {code}? An owner can run commands on the gateway’s machine.", { code: sender.code ?? "" })) && (await senders.approve(sender, true)) && ownerMade?.();
  const actions = (sender: Sender): unknown =>
    sender.approved
      ? confirmed(t("Revoke"), t("Stop answering {name}?", { name: sender.name ?? sender.senderId }), () => senders.revoke(sender))
      : html`${button(t("This is me"), () => makeOwner(sender), ownerMade ? "primary" : "")}
          ${ownerMade ? nothing : button(t("Let in as a guest"), () => senders.approve(sender, false))} ${button(t("Dismiss"), () => senders.revoke(sender))}`;
  return table(rows, ({ channel, accountId, senderId }) => [channel, accountId, senderId].join(), whenEmpty,
    [t("Sender"), ({ name, channel, senderId }) => titled(name ?? senderId, `${channel}:${senderId}`)],
    [t("Status"), ({ approved, owner, code }) => (approved ? badge(owner ? t("Owner") : t("Guest"), "good") : html`<code>${code}</code>`)],
    [t("Asked"), ({ ts }) => relative(ts)],
    ["", actions]);
}
