import { nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { relative } from "../base/format.ts";
import { t } from "../base/language.ts";
import { card, confirmed, loaded } from "../base/parts.ts";
import { table, titled } from "../base/table.ts";
import { deviceId } from "../gateway/device.ts";

class Instances extends Controller {
  readonly all = this.query(() => this.gateway.call("system-presence", {}), "presence");
  readonly ownId = deviceId();

  signOut(id: string): Promise<boolean> {
    return this.act(id, () => this.gateway.call("device.pair.remove", { deviceId: id }));
  }
}

function view(instances: Instances): unknown {
  return card(t("Connected now"), loaded(instances.all, (all) =>
    table(all, (each) => all.indexOf(each), t("No client is connected."),
      [t("Client"), ({ host, platform, version, deviceId: id }) => titled(host ?? platform, [platform, version, id === instances.ownId && t("this browser")].filter(Boolean).join(" · "))],
      [t("Kind"), ({ mode }) => mode],
      [t("Address"), ({ ip }) => ip ?? "–"],
      [t("Connected"), ({ ts }) => relative(ts)],
      ["", ({ deviceId: id }) => id && id !== instances.ownId ? confirmed(t("Sign out"), t("Sign this device out, and forget it?"), () => instances.signOut(id)) : nothing])));
}

export default page(Instances, view);
