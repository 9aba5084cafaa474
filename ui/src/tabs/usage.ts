import { html, nothing, svg } from "lit";
import { Controller, page } from "../base/controller.ts";
import { count, dollars, duration, percent } from "../base/format.ts";
import { t } from "../base/language.ts";
import { card, loaded, select } from "../base/parts.ts";
import { href } from "../base/route.ts";
import { figures, table } from "../base/table.ts";
import type { Results } from "../gateway/protocol.ts";

type Tokens = Results["usage.cost"]["totals"];

const DAY = 86_400_000;
const dateOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

class Usage extends Controller {
  days = 30;
  measure: "tokens" | "cost" = "tokens";
  readonly caps = this.query(async () => (await this.gateway.call("usage.status", {})).providers.flatMap(({ windows }) => windows));
  readonly period = this.query(async () => {
    const { endDate } = await this.gateway.call("sessions.usage", { limit: 1 }); // today, in the gateway's time zone
    const dates = Array.from({ length: this.days }, (_, place) => dateOf(Date.parse(endDate) - (this.days - 1 - place) * DAY));
    const range = { startDate: dates[0], endDate };
    const [{ daily, totals }, { sessions }] = await Promise.all([this.gateway.call("usage.cost", range), this.gateway.call("sessions.usage", { ...range, limit: 20 })]);
    return { totals, sessions, daily: dates.map((date) => ({ date, used: daily.find((day) => day.date === date) })) };
  });

  show(change: Partial<Pick<Usage, "days" | "measure">>): void {
    Object.assign(this, change);
    void this.period.refresh();
  }
}

const cacheHits = ({ input, cacheRead, cacheWrite }: Tokens): string => percent(cacheRead / (input + cacheRead + cacheWrite));

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

function chart(daily: { date: string; used?: Tokens }[], measure: Usage["measure"]): unknown {
  const amount = measure === "cost" ? dollars : count;
  const layers = (used?: Tokens): number[] => (!used ? [] : measure === "cost" ? [used.totalCost ?? 0] : [used.input + used.cacheWrite, used.cacheRead, used.output]);
  const most = Math.max(...daily.map(({ used }) => sum(layers(used))));
  const bars = daily.map(({ date, used }, place) => svg`<g><title>${date}: ${amount(sum(layers(used)))}</title>${layers(used).map((value, layer, all) =>
    svg`<rect class="layer-${layer}" x=${place + 0.15} width="0.7" y=${100 - (100 * sum(all.slice(0, layer + 1))) / (most || 1)} height=${(100 * value) / (most || 1)} />`)}</g>`);
  return html`<figure class="chart">
    <small>${amount(most)}</small>
    <svg viewBox="0 0 ${daily.length} 100" preserveAspectRatio="none" role="img" aria-label=${t("Use by day, at most {amount}", { amount: amount(most) })}>${bars}</svg>
    <figcaption>
      <small>${daily[0]?.date}</small>
      <span>${measure === "tokens" ? [t("Input"), t("From cache"), t("Output")].map((name, layer) => html`<small class="key layer-${layer}">${name}</small>`) : nothing}</span>
      <small>${daily.at(-1)?.date}</small>
    </figcaption>
  </figure>`;
}

function view(usage: Usage): unknown {
  const controls = html`${select(t("Show"), [["tokens", t("Tokens")], ["cost", t("Cost")]], usage.measure, (measure) => usage.show({ measure: measure as Usage["measure"] }))}
    ${select(t("Period"), [7, 30, 90].map((days) => [String(days), duration(days * DAY)]), String(usage.days), (days) => usage.show({ days: Number(days) }))}`;
  const caps = loaded(usage.caps, (all) =>
    all.length > 0
      ? all.map(({ label, usedPercent }) => html`<label class="field"><span>${label}</span><meter max="100" high="80" optimum="0" value=${usedPercent}></meter></label>`)
      : html`<a href=${href("config", { section: "spend" })}>${t("There is no cap. Set one in the config.")}</a>`);
  return loaded(usage.period, ({ totals, daily, sessions }) => html`
    ${figures([t("Tokens"), count(totals.totalTokens)], [t("Cost"), dollars(totals.totalCost)], [t("Cache hits"), cacheHits(totals)], [t("Calls with no known price"), count(totals.missingCostEntries)])}
    ${card(t("By day"), chart(daily, usage.measure), controls)} ${card(t("Spending caps"), caps)}
    ${card(t("By session"), table(sessions, ({ key }) => key, t("No model was called in this period."),
      [t("Session"), ({ key }) => html`<a href=${href("chat", { session: key })}>${key}</a>`],
      [t("Tokens"), ({ usage: used }) => count(used.totalTokens)],
      [t("Cache hits"), ({ usage: used }) => cacheHits(used)],
      [t("Cost"), ({ usage: used }) => dollars(used.totalCost)]))}`);
}

export default page(Usage, view);
