import { html, nothing } from "lit";
import { Controller, page } from "../base/controller.ts";
import { duration, relative } from "../base/format.ts";
import { search, toggle } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { badge, button, card, confirmed, loaded, note } from "../base/parts.ts";
import { table, titled } from "../base/table.ts";
import { jobForm, JobForm, type Job, type Spec } from "./cron-form.ts";

class Cron extends Controller {
  words = "";
  readonly jobs = this.query(() => this.gateway.call("cron.list", { includeDisabled: true, query: this.words.trim(), limit: 100 }), "cron");
  readonly runs = this.query(async () => (await this.gateway.call("cron.runs", { limit: 30 })).entries, "cron");
  readonly form = new JobForm(this.context);

  find(words: string): void {
    this.words = words;
    void this.jobs.refresh();
  }

  save(spec: Spec): Promise<boolean> {
    return this.act("save", async () => {
      const id = this.form.job?.id;
      await (id ? this.gateway.call("cron.update", { id, patch: spec }) : this.gateway.call("cron.add", { ...spec, delivery: { mode: "announce" } }));
      this.form.open();
    }, t("Saved."));
  }

  enable(id: string, enabled: boolean): Promise<boolean> {
    return this.act(id, () => this.gateway.call("cron.update", { id, patch: { enabled } }));
  }

  run(id: string): Promise<boolean> {
    return this.act(id, async () => this.context.report((await this.gateway.call("cron.run", { id, mode: "force" })).enqueued ? t("Started.") : t("It is running already.")));
  }

  remove(id: string): Promise<boolean> {
    return this.act(id, () => this.gateway.call("cron.remove", { id }));
  }
}

function timing({ schedule: { kind, expr, tz = "", everyMs = 0, at = "" } }: Job): string {
  return kind === "cron" ? `${expr} ${tz}` : kind === "every" ? t("Every {time}", { time: duration(everyMs) }) : new Date(at).toLocaleString();
}

function outcome(status?: "ok" | "error" | "skipped"): unknown {
  return status ? { ok: badge(t("Done"), "good"), error: badge(t("Failed"), "bad"), skipped: badge(t("Skipped")) }[status] : "–";
}

function view(cron: Cron): unknown {
  const edit = (job: Job): void => {
    cron.form.open(job);
    setTimeout(() => document.querySelector<HTMLElement>("input[name=name]")?.focus());
  };
  const actions = (job: Job): unknown => html`${button(t("Run now"), () => cron.run(job.id))} ${button(t("Edit"), () => edit(job))}
    ${confirmed(t("Delete"), t("Delete the job {name}?", { name: job.name ?? job.id }), () => cron.remove(job.id))}`;
  return html`
    ${card(t("Jobs"), loaded(cron.jobs, ({ jobs, hasMore }) => html`${table(jobs, ({ id }) => id, t("No job. Add one below, or ask the assistant to remind you of something."),
        [t("Job"), (job) => titled(job.name ?? job.id, timing(job))],
        [t("On"), ({ id, name, enabled }) => toggle(name ?? id, enabled !== false, (on) => cron.enable(id, on))],
        [t("Next run"), ({ state }) => relative(state.nextRunAtMs)],
        [t("Last run"), ({ state }) => (state.runningAtMs ? badge(t("Running"), "warn") : outcome(state.lastRunStatus))],
        ["", actions])}
      ${hasMore ? note(t("There may be more. Add a word to narrow it.")) : nothing}`), search(t("Search"), cron.words, (words) => cron.find(words)))}
    ${card(cron.form.job ? t("Edit the job") : t("New job"), jobForm(cron.form, cron.isBusy("save"), (spec) => cron.save(spec)))}
    ${card(t("Recent runs"), loaded(cron.runs, (runs) =>
      table(runs, ({ runId, ts }) => runId ?? ts, t("No job has run yet."),
        [t("Job"), ({ jobName, jobId, error, summary }) => titled(jobName ?? jobId, error ?? summary)],
        [t("Status"), ({ status }) => outcome(status)],
        [t("Time"), ({ ts }) => relative(ts)])))}`;
}

export default page(Cron, view);
