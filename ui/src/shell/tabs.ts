import type { Page } from "../base/controller.ts";
import type { IconName } from "../base/icons.ts";
import { t } from "../base/language.ts";
import chat from "../chat/page.ts";

export interface Tab {
  id: string;
  title: string;
  /** A tab with no icon is not in the menu. */
  icon?: IconName;
  load(): Promise<{ default: Page }>;
}

function listed(id: IconName, title: string, load: Tab["load"]): Tab {
  return { id, title, icon: id, load };
}

/** Only the chat is part of the first load. */
export function tabs(): Tab[] {
  return [
    listed("chat", t("Chat"), async () => ({ default: chat })),
    listed("overview", t("Overview"), () => import("../tabs/overview.ts")),
    listed("channels", t("Channels"), () => import("../tabs/channels.ts")),
    listed("agents", t("Agents"), () => import("../tabs/agents.ts")),
    listed("sessions", t("Sessions"), () => import("../tabs/sessions.ts")),
    listed("why", t("Messages"), () => import("../tabs/why.ts")),
    listed("usage", t("Usage"), () => import("../tabs/usage.ts")),
    listed("cron", t("Scheduled jobs"), () => import("../tabs/cron.ts")),
    listed("skills", t("Skills"), () => import("../tabs/skills.ts")),
    listed("plugins", t("Plugins"), () => import("../tabs/plugins.ts")),
    listed("nodes", t("Nodes and devices"), () => import("../tabs/nodes.ts")),
    listed("instances", t("Instances"), () => import("../tabs/instances.ts")),
    listed("config", t("Config"), () => import("../config/page.ts")),
    listed("logs", t("Logs"), () => import("../tabs/logs.ts")),
    listed("debug", t("Debug"), () => import("../tabs/debug.ts")),
    { id: "setup", title: t("Set-up"), load: () => import("../setup/page.ts") },
  ];
}
