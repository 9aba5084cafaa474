import { html } from "lit";
import { Controller, page } from "../base/controller.ts";
import { search, toggle } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { card, loaded } from "../base/parts.ts";
import { table, titled } from "../base/table.ts";
import { mentions } from "../base/words.ts";

class Plugins extends Controller {
  words = "";
  readonly all = this.query(async () => (await this.gateway.call("plugins.list", {})).plugins);

  find(words: string): void {
    this.words = words;
    this.changed();
  }

  turn(pluginId: string, enabled: boolean): Promise<boolean> {
    return this.act(pluginId, async () => this.context.report((await this.gateway.call("plugins.switch", { pluginId, enabled })).report));
  }
}

function view(plugins: Plugins): unknown {
  return card(t("Plugins"), loaded(plugins.all, (all) =>
    table(all.filter(({ id, description }) => mentions(plugins.words, id, description)), ({ id, origin }) => id + " " + origin,
      t("No plugin was found. To add one, run: openclaw plugins install"),
      [t("Plugin"), ({ id, description, problem: why }) => titled(id, why ?? description)],
      [t("Provides"), ({ provides }) => html`<small>${Object.entries(provides).map(([kind, names]) => `${kind}: ${names.join(", ")}`).join(" · ")}</small>`],
      [t("Source"), ({ origin }) => origin],
      [t("On"), ({ id, enabled }) => toggle(id, enabled, (on) => plugins.turn(id, on))])),
    search(t("Search"), plugins.words, (words) => plugins.find(words)));
}

export default page(Plugins, view);
