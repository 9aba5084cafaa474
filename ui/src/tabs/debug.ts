import { html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { parseExactly } from "../base/exact.ts";
import { Controller, page, type Context } from "../base/controller.ts";
import { clock } from "../base/format.ts";
import { form, textArea } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { card, loaded, note, select } from "../base/parts.ts";
import type { Method } from "../gateway/protocol.ts";

const KEPT = 100;

class Debug extends Controller {
  readonly methods = this.query(async () => this.gateway.hello?.features.methods);
  method = "status";
  result?: string;
  events: { time: number; name: string; payload: unknown }[] = [];

  constructor(context: Context) {
    super(context);
    this.listen("event", ({ name, payload }) => {
      this.events = [{ time: Date.now(), name, payload }, ...this.events].slice(0, KEPT);
      this.changed();
    });
  }

  choose(method: string): void {
    this.method = method;
    this.changed();
  }

  async call(params: string): Promise<false> {
    this.result = undefined;
    await this.act("call", async () => (this.result = JSON.stringify(await this.gateway.call(this.method as Method, parseExactly(params) as never), null, 2)));
    return false; // the params stay, to be tried again
  }
}

function view(debug: Debug): unknown {
  const caller = (methods: string[] = []): unknown => html`${select(t("Method"), methods.map((name) => [name, name]), debug.method, (name) => debug.choose(name))}
    ${form(textArea(t("Params, as JSON"), "params", "{}"), t("Call"), debug.isBusy("call"), ({ params = "" }) => debug.call(params))}
    ${debug.result && html`<pre tabindex="0" role="region" aria-label=${t("Result")}>${debug.result}</pre>`}`;
  const events = repeat(debug.events, (event) => event, ({ time, name, payload }) =>
    html`<li><time>${clock(time)}</time><strong>${name}</strong><small>${JSON.stringify(payload)?.slice(0, 500)}</small></li>`);
  return html`${card(t("Call a method"), loaded(debug.methods, caller))}
    ${card(t("Events"), debug.events.length > 0 ? html`<ol class="timeline log">${events}</ol>` : note(t("Events appear here as they come.")))}`;
}

export default page(Debug, view);
