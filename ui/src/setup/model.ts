import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Controller } from "../base/controller.ts";
import { form, input, type Values } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { select, type Choice } from "../base/parts.ts";
import type { Results } from "../gateway/protocol.ts";

/** Chooses the default model. */
export class ModelStep extends Controller {
  provider = "anthropic";

  choose(provider: string): void {
    this.provider = provider;
    this.changed();
  }

  save(values: Values): Promise<boolean> {
    return this.act("save", () => this.gateway.call("setup.model", { provider: this.provider, ...values }));
  }
}

export function modelForm(step: ModelStep, providers: Results["setup.status"]["providers"], saved: () => unknown, more: unknown): unknown {
  const custom = step.provider === "custom";
  const usual = providers.find(({ id }) => id === step.provider)?.usualModel;
  const fields = html`
    ${custom ? input(t("Server address"), "baseUrl", { type: "url", required: true, placeholder: "http://localhost:8080/v1" }) : nothing}
    ${input(t("Model"), "model", { value: usual, required: custom })}
    ${input(t("API key"), "apiKey", { type: "password", help: t("It is kept on the gateway’s machine. Leave it empty if none is needed, or the gateway has it.") })}`;
  const choices = [...providers.map(({ id }): Choice => [id, id]), ["custom", t("Another server with OpenAI’s API")] as const];
  const save = async (values: Values): Promise<boolean> => (await step.save(values)) && (saved(), true);
  return html`${select(t("Provider"), choices, step.provider, (id) => step.choose(id))}
    ${keyed(step.provider, form(fields, t("Test and save"), step.isBusy("save"), save, more))}`;
}
