import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Controller } from "../base/controller.ts";
import { form, input, textArea, type Values } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, select, type Choice } from "../base/parts.ts";
import type { Results } from "../gateway/protocol.ts";

export type Job = Results["cron.get"];
export type Spec = Pick<Job, "name" | "schedule" | "payload">;

const MINUTE = 60_000;

function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}

/** What the form is showing. A job that is edited keeps whatever the form has no field for. */
export class JobForm extends Controller {
  job?: Job;
  when: Job["schedule"]["kind"] = "cron";
  what: Job["payload"]["kind"] = "agentTurn";

  open(job?: Job): void {
    this.show({ job, when: job?.schedule.kind ?? "cron", what: job?.payload.kind ?? "agentTurn" });
  }

  show(change: Partial<Pick<JobForm, "job" | "when" | "what">>): void {
    Object.assign(this, change);
    this.changed();
  }

  read({ name, expr, tz, minutes, at = "", text }: Values): Spec {
    const schedule = this.when === "cron" ? { expr, tz } : this.when === "every" ? { everyMs: Math.round(Number(minutes) * MINUTE) } : { at: new Date(at).toISOString() };
    const key = { agentTurn: "message", systemEvent: "text", command: "command" }[this.what];
    return { name, schedule: { kind: this.when, ...schedule }, payload: { kind: this.what, ...(text && { [key]: text }) } };
  }
}

export function jobForm(state: JobForm, busy: boolean, save: (spec: Spec) => Promise<boolean>): unknown {
  const { job, when, what } = state;
  const { expr, tz, everyMs, at } = job?.schedule ?? {};
  const time = {
    cron: () => [
      input(t("Cron expression"), "expr", { value: expr, required: true, placeholder: "0 8 * * 1-5", help: t("Minute, hour, day, month and weekday.") }),
      input(t("Time zone"), "tz", { value: job ? tz : Intl.DateTimeFormat().resolvedOptions().timeZone }),
    ],
    every: () => input(t("Minutes between runs"), "minutes", { value: String((everyMs ?? 60 * MINUTE) / MINUTE), required: true, type: "number" }),
    at: () => input(t("Time"), "at", { value: at && localTime(at), required: true, type: "datetime-local" }),
  }[when];
  const kinds: Choice[] = [["agentTurn", t("Give the assistant a task")], ["systemEvent", t("Remind me")], ["command", t("Run a command")]];
  const fields = html`${input(t("Name"), "name", { value: job?.name, required: true })}
    ${select(t("When"), [["cron", t("By the calendar")], ["every", t("At an interval")], ["at", t("Once")]], when, (kind) => state.show({ when: kind as JobForm["when"] }))}
    ${keyed(when, time())} ${job ? nothing : select(t("What"), kinds, what, (kind) => state.show({ what: kind as JobForm["what"] }))}
    ${job?.payload.argv ? nothing : textArea(t("Text"), "text", job?.payload.message ?? job?.payload.text ?? job?.payload.command)}`;
  return keyed(job?.id, form(fields, job ? t("Save") : t("Create"), busy, (values) => save(state.read(values)), job && button(t("Cancel"), () => state.open())));
}
