import { loadLanguage, language } from "./base/language.ts";
import { currentRoute } from "./base/route.ts";
import { recall } from "./base/storage.ts";
import { Gateway } from "./gateway/gateway.ts";
import { App } from "./shell/app.ts";
import { keepOffline } from "./shell/offline.ts";
import { applyTheme } from "./shell/preferences.ts";
import "./styles/index.css";

const gateway = new Gateway(location.origin.replace("http", "ws") + location.pathname);

/** Uses the token of a sign-in link, and takes it out of the address bar and the history. */
function followLink(): boolean {
  const { tab, params } = currentRoute();
  if (tab !== "sign-in") return false;
  history.replaceState(null, "", "#/chat");
  gateway.connect({ bootstrapToken: params.get("token") ?? "" });
  return true;
}

function retrySooner(): void {
  if (gateway.state === "lost" && !document.hidden) gateway.connect();
}

async function start(): Promise<void> {
  applyTheme();
  if (!followLink()) gateway.connect();
  addEventListener("hashchange", followLink);
  addEventListener("online", retrySooner);
  document.addEventListener("visibilitychange", retrySooner);
  await loadLanguage([recall("language") ?? "", ...navigator.languages]);
  document.documentElement.lang = language;
  document.body.append(new App(gateway));
  await keepOffline();
}

void start();
