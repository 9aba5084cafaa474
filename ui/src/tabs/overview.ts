import { html } from "lit";
import { Controller, page } from "../base/controller.ts";
import { count, duration, relative } from "../base/format.ts";
import { form, input } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, card, loaded, note } from "../base/parts.ts";
import { href } from "../base/route.ts";
import { figures } from "../base/table.ts";
import { importReminder } from "../setup/import.ts";
import { accountsOf } from "./accounts.ts";

class Overview extends Controller {
  readonly status = this.query(() => this.gateway.call("status", {}), "health", 5000);
  readonly channels = this.query(() => this.gateway.call("channels.status", {}), "health");
  readonly setup = this.query(() => this.gateway.call("setup.status", {}));
  readonly senders = this.query(() => this.gateway.call("senders.list", {}), 5000);
  readonly devices = this.query(() => this.gateway.call("device.pair.list", {}), "device.pair.requested", "device.pair.resolved");
  readonly today = this.query(() => this.gateway.call("usage.cost", { days: 1 }), 30_000);
  readonly cron = this.query(() => this.gateway.call("cron.status", {}), "cron");

  retryAll(): Promise<boolean> {
    return this.act("retry", () => this.gateway.call("deadletters.retry", { all: true }), t("Queued again."));
  }

  note(text: string): Promise<boolean> {
    return this.act("note", () => this.gateway.call("wake", { mode: "now", text }), t("The assistant has the note."));
  }
}

const link = (text: string, tab: string): unknown => html`<a href=${href(tab)}>${text}</a>`;

/** What needs a person, each with the way to it. */
function concerns(overview: Overview): unknown[] {
  const setup = overview.setup.value;
  const queues = overview.status.value?.queues;
  const accounts = accountsOf(overview.channels.value);
  return [
    setup?.import && importReminder(setup.import),
    setup && !setup.model && link(t("No model is set up. Choose one."), "setup"),
    overview.channels.value && accounts.length === 0 && link(t("No chat app is connected. Add one."), "channels"),
    setup && accounts.length > 0 && !setup.hasOwner && link(t("Nobody in chat is the owner. Write to the bot, and approve yourself."), "channels"),
    ...accounts.map(({ channel, lastError }) => lastError && link(`${channel}: ${lastError}`, "channels")),
    overview.senders.value?.senders.some(({ approved }) => !approved) && link(t("Someone asks to be let in."), "channels"),
    overview.devices.value?.pending.length && link(t("A device waits for approval."), "nodes"),
    queues?.parked && link(t("Messages that were set aside: {count}", { count: queues.parked }), "why"),
    queues?.dead && html`${link(t("Replies that could not be sent: {count}", { count: queues.dead }), "why")} ${button(t("Retry all"), () => overview.retryAll())}`,
  ].filter(Boolean);
}

function view(overview: Overview): unknown {
  const found = concerns(overview);
  const accounts = accountsOf(overview.channels.value);
  return loaded(overview.status, ({ runtimeVersion, uptimeMs, sessions, queues }) => html`
    ${figures(
      [t("Running for"), duration(uptimeMs)],
      [t("Chat accounts up"), `${accounts.filter(({ connected }) => connected).length} / ${accounts.length}`],
      [t("Sessions"), count(sessions.count)],
      [t("Runs now"), count(queues.running)],
      [t("Tokens today"), count(overview.today.value?.totals.totalTokens)],
      [t("Next job"), relative(overview.cron.value?.nextWakeAtMs ?? undefined)],
    )}
    ${card(t("Needs attention"), found.length > 0 ? html`<ul>${found.map((each) => html`<li>${each}</li>`)}</ul>` : note(t("Nothing. All is well.")))}
    ${card(t("Gateway"), html`<p>${t("Model")}: <code>${overview.setup.value?.model ?? "–"}</code></p><p>${t("Version")}: <code>${runtimeVersion}</code></p>`,
      html`<a href=${href("setup")}>${t("Run the set-up")}</a>`)}
    ${card(t("Wake the assistant"), form(input(t("A note for it to act on now"), "text", { required: true }), t("Wake"), overview.isBusy("note"), ({ text = "" }) => overview.note(text)))}`);
}

export default page(Overview, view);
