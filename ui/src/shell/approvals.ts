import { html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { Controller, page } from "../base/controller.ts";
import { t } from "../base/language.ts";
import { button } from "../base/parts.ts";
import type { Params, Results } from "../gateway/protocol.ts";

type Decision = Params["exec.approval.resolve"]["decision"];

class Approvals extends Controller {
  readonly waiting = this.query(() => this.gateway.call("exec.approval.list", {}), "exec.approval.requested", "exec.approval.resolved");

  decide(id: string, decision: Decision): Promise<boolean> {
    return this.act(id, () => this.gateway.call("exec.approval.resolve", { id, decision }));
  }
}

/** Shows the characters that could make a command look like another. */
function plainly(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

function prompt(approvals: Approvals, { id, request }: Results["exec.approval.list"][number]): unknown {
  const offer = (decision: Decision, label: string, kind?: "primary" | "danger"): unknown =>
    request.allowedDecisions.includes(decision) ? button(label, () => approvals.decide(id, decision), kind) : "";
  return html`<section class="approval" role="alert" aria-label=${t("Approval needed")}>
    <strong>${t("Approval needed")}</strong>
    <pre tabindex="0">${plainly(request.command)}</pre>
    <small>${[request.warningText, request.cwd, request.sessionKey].filter(Boolean).join(" · ")}</small>
    <div class="row">
      ${offer("allow-once", t("Allow once"), "primary")} ${offer("allow-always", t("Always allow"))} ${offer("deny", t("Deny"), "danger")}
      <small>${request.always && t("“Always” covers: {what}", { what: request.always })}</small>
    </div>
  </section>`;
}

// Keyed, so that a click can never land on a request that has taken another's place.
export default page(Approvals, (approvals) => repeat(approvals.waiting.value ?? [], ({ id }) => id, (each) => prompt(approvals, each)));
