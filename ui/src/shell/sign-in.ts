import { html } from "lit";
import { form, input } from "../base/forms.ts";
import { t } from "../base/language.ts";
import { button, note, problem } from "../base/parts.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Refusal } from "../gateway/protocol.ts";
import { preferences } from "./preferences.ts";

function explain({ details, message }: Refusal): string {
  switch (details.code) {
    case "AUTH_TOKEN_MISSING":
    case "AUTH_PASSWORD_MISSING":
      return "";
    case "AUTH_TOKEN_MISMATCH":
    case "AUTH_PASSWORD_MISMATCH":
      return t("That is not the gateway’s token or password.");
    case "AUTH_BOOTSTRAP_TOKEN_INVALID":
      return t("This link has been used, or has expired. Get a new one.");
    case "AUTH_DEVICE_TOKEN_MISMATCH":
      return t("This browser has been signed out. Sign in again.");
    case "AUTH_RATE_LIMITED":
      return t("There were too many failed attempts. Wait five minutes, or use a link.");
    case "PAIRING_REQUIRED":
      return t("This browser must be approved first. Run this on the gateway’s machine, and try again: {command}", { command: `openclaw devices approve ${details.requestId}` });
    case "CONTROL_UI_ORIGIN_NOT_ALLOWED":
      return t("The gateway does not know this address. Add {origin} to gateway.controlUi.allowedOrigins.", { origin: location.origin });
    default:
      return message;
  }
}

export function signIn(gateway: Gateway, refusal: Refusal): unknown {
  const why = explain(refusal);
  const submit = async ({ token = "" }): Promise<boolean> => {
    const [, bootstrapToken] = /#\/sign-in\?token=(\w+)/.exec(token) ?? []; // an installed app has no address bar for a link
    gateway.connect(bootstrapToken ? { bootstrapToken } : { token });
    return true;
  };
  return html`<main class="sign-in card">
    <h1><img src="icon.svg" alt="" />${t("Sign in to OpenClaw")}</h1>
    ${problem(why)} ${note(t("Run this on the gateway’s machine, and open the link that it prints:"))}
    <pre>openclaw dashboard</pre>
    ${form(input(t("Or paste that link, or the gateway’s token or password"), "token", { type: "password", required: true }), t("Sign in"), false, submit,
      why && button(t("Try again"), () => gateway.connect()))}
    ${preferences()}
  </main>`;
}
