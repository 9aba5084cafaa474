import { t } from "../base/language.ts";

export function importReminder(command: string): string {
  return t("OpenClaw's conversations, jobs and paired senders are not here yet. To import them, stop the gateway and run: {command}", { command });
}
