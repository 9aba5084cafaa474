import { html, nothing } from "lit";
import type { Services } from "../base/controller.ts";
import { Element } from "../base/element.ts";
import { icon } from "../base/icons.ts";
import { t } from "../base/language.ts";
import { button, iconButton } from "../base/parts.ts";
import { currentRoute, href } from "../base/route.ts";
import { Outbox } from "../chat/outbox.ts";
import type { Gateway } from "../gateway/gateway.ts";
import approvals from "./approvals.ts";
import { Outlet } from "./outlet.ts";
import { preferences } from "./preferences.ts";
import { signIn } from "./sign-in.ts";
import { tabs, type Tab } from "./tabs.ts";

const REPORT_TIME = 5000;

/** The frame around the pages: the menu, the state of the connection, approvals and reports. */
export class App extends Element {
  readonly #services: Services;
  readonly #tabs = tabs();
  #shown?: { tab: Tab; hash: string; page: Outlet };
  #approvals?: Outlet;
  #report?: { text: string; failed?: boolean };

  constructor(gateway: Gateway) {
    super();
    this.#services = { gateway, outbox: new Outbox(gateway), report: (text, failed) => this.#tell(text, failed) };
    gateway.on("state", () => this.requestUpdate());
    addEventListener("hashchange", () => this.#navigate());
    addEventListener("beforeunload", (event) => this.#shown?.page.isDirty() && event.preventDefault());
  }

  #tell(text: string, failed?: boolean): void {
    const report = (this.#report = text ? { text, failed } : undefined);
    if (report && !failed) setTimeout(() => this.#report === report && this.#tell(""), REPORT_TIME);
    this.requestUpdate();
  }

  #navigate(): void {
    if (this.#shown?.page.isDirty() && !confirm(t("Leave this page, and lose what is not saved?"))) {
      return history.replaceState(null, "", this.#shown.hash);
    }
    this.#shown = undefined;
    this.#tell("");
    this.querySelector<HTMLElement>("main")?.focus();
  }

  #open(): { tab: Tab; hash: string; page: Outlet } {
    const route = currentRoute();
    const tab = this.#tabs.find(({ id }) => id === route.tab) ?? this.#tabs[0]!;
    document.title = `${tab.title} · OpenClaw`;
    return { tab, hash: location.hash, page: new Outlet(tab.load(), this.#services, route.params) };
  }

  protected override render(): unknown {
    const { gateway } = this.#services;
    if (gateway.refusal) {
      this.#shown = this.#approvals = undefined;
      return signIn(gateway, gateway.refusal);
    }
    const { tab, page } = (this.#shown ??= this.#open());
    this.#approvals ??= new Outlet(Promise.resolve({ default: approvals }), this.#services);
    return html`<button class="skip" @click=${() => this.querySelector("main")?.focus()}>${t("Skip to the content")}</button>
      ${this.#menu(tab)}
      <main class="tab-${tab.id}" tabindex="-1">
        <header>
          <button class="round" popovertarget="menu" aria-label=${t("Menu")}>${icon("menu")}</button>
          <h1>${tab.title}</h1>
        </header>
        ${gateway.state === "lost" ? html`<p class="banner" role="status">${t("The gateway cannot be reached. Connecting again…")} ${button(t("Try now"), () => gateway.connect())}</p>` : nothing}
        <div class="approvals">${this.#approvals}</div>
        <div class="page">${page}</div>
        <div class="report ${this.#report?.failed ? "bad" : ""}" role="status">
          ${this.#report && html`<p>${this.#report.text}</p>${iconButton("close", t("Dismiss"), () => this.#tell(""))}`}
        </div>
      </main>`;
  }

  #menu(current: Tab): unknown {
    const close = (): void => this.querySelector("nav")?.hidePopover();
    return html`<nav id="menu" popover aria-label=${t("Menu")}>
      <p class="brand"><img src="icon.svg" alt="" />OpenClaw</p>
      ${this.#tabs.map((tab) => tab.icon && html`<a href=${href(tab.id)} aria-current=${tab === current ? "page" : nothing} @click=${close}>${icon(tab.icon)}${tab.title}</a>`)}
      ${preferences()}
    </nav>`;
  }
}

customElements.define("claw-app", App);
