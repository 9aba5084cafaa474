import { html, nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { relative } from "../base/format.ts";
import { t } from "../base/language.ts";
import { badge, button, card, confirmed, loaded, note, problem } from "../base/parts.ts";
import { qrCode } from "../base/qr.ts";
import { table, titled } from "../base/table.ts";
import { deviceId } from "../gateway/device.ts";

type Decision = "device.pair.approve" | "device.pair.reject" | "node.pair.approve" | "node.pair.reject";

class Nodes extends Controller {
  readonly devices = this.query(() => this.gateway.call("device.pair.list", {}), "device.pair.requested", "device.pair.resolved", "presence");
  readonly nodes = this.query(async () => (await this.gateway.call("node.list", {})).nodes, "node.pair.requested", "node.pair.resolved", "presence");
  readonly ownId = deviceId();
  link?: string;

  decide(decision: Decision, requestId: string): Promise<boolean> {
    return this.act(requestId, () => this.gateway.call(decision, { requestId }));
  }

  forget(id: string): Promise<boolean> {
    return this.act(id, () => this.gateway.call("device.pair.remove", { deviceId: id }));
  }

  /** The address by which this page was opened is the best, unless only this machine can use it. */
  invite(): Promise<boolean> {
    return this.act("invite", async () => {
      const made = new URL((await this.gateway.call("device.invite", {})).url ?? "");
      this.link = isLoopback(location.href) ? made.href : new URL(made.hash, location.href).href;
    });
  }
}

function isLoopback(link: string): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(link).hostname);
}

function invitation(link?: string): unknown {
  if (!link) return note(t("Make a link, and scan it with the phone. Then choose “Add to Home Screen” in its browser."));
  return html`${qrCode(link, t("QR code of the link"))}
    <pre tabindex="0">${link}</pre>
    ${note(t("It signs in once, within 15 minutes, with all your rights."))}
    ${isLoopback(link) ? problem(t("Only this machine can open it. For a phone, set gateway.bind to lan or tailnet, or set gateway.publicOrigin.")) : nothing}`;
}

function view(nodes: Nodes): unknown {
  const decide = (kind: "device" | "node", id: string): unknown =>
    html`${button(t("Approve"), () => nodes.decide(`${kind}.pair.approve`, id), "primary")}${button(t("Reject"), () => nodes.decide(`${kind}.pair.reject`, id))}`;
  const named = (device: { displayName?: string; deviceId: string; remoteIp?: string }): unknown =>
    titled(device.displayName ?? device.deviceId.slice(0, 12), [device.deviceId.slice(0, 12), device.remoteIp, device.deviceId === nodes.ownId && t("this browser")].filter(Boolean).join(" · "));
  return html`
    ${loaded(nodes.devices, ({ pending, paired }) => html`
      ${pending.length > 0 ? card(t("Devices that wait"), table(pending, ({ requestId }) => requestId, "",
        [t("Device"), named],
        [t("Asks for"), ({ role, scopes = [], requestId }) => titled([role, ...scopes].join(", "), requestId)],
        ["", ({ requestId }) => decide("device", requestId)])) : nothing}
      ${card(t("Devices"), table(paired, (device) => device.deviceId, t("No device is paired."),
        [t("Device"), named],
        [t("Rights"), ({ roles, scopes }) => [...roles, ...scopes].join(", ")],
        [t("Approved"), ({ approvedAtMs }) => relative(approvedAtMs)],
        ["", (device) => confirmed(device.deviceId === nodes.ownId ? t("Sign out") : t("Remove"), t("Sign this device out, and forget it?"), () => nodes.forget(device.deviceId))]))}`)}
    ${card(t("Nodes"), loaded(nodes.nodes, (all) =>
      table(all, ({ nodeId }) => nodeId, t("No node. To let the assistant use another machine, run there: openclaw node run"),
        [t("Node"), (node) => named({ ...node, deviceId: node.nodeId })],
        [t("Status"), ({ connected }) => (connected ? badge(t("Connected"), "good") : badge(t("Away")))],
        [t("Commands"), ({ commands, pendingDeclaredCommands: asked }) => html`${commands.join(", ")}${asked && html`<small>${t("Asks for")}: ${asked.join(", ")}</small>`}`],
        ["", ({ pendingRequestId }) => pendingRequestId && decide("node", pendingRequestId)])))}
    ${card(t("Add a phone or a browser"), invitation(nodes.link), button(t("Make a link"), () => nodes.invite()))}`;
}

export default page(Nodes, view);
