import { html, nothing, type PropertyValues } from "lit";
import type { Page, Services } from "../base/controller.ts";
import { Element } from "../base/element.ts";
import { holdFocus } from "../base/focus.ts";
import { t } from "../base/language.ts";
import { button, problem } from "../base/parts.ts";

/** Shows one page. Its controllers end when it leaves the document. */
export class Outlet extends Element {
  isDirty = (): boolean => false;
  #view = (): unknown => nothing;

  constructor(load: Promise<{ default: Page }>, services: Services, params = new URLSearchParams()) {
    super();
    load
      .then(
        ({ default: page }) => {
          if (this.isConnected) this.#view = page({ ...services, host: this, params, guard: (isDirty) => (this.isDirty = isDirty) });
        },
        () => (this.#view = unavailable),
      )
      .finally(() => this.requestUpdate());
  }

  protected override update(changed: PropertyValues): void {
    const restoreFocus = holdFocus(this);
    super.update(changed);
    restoreFocus();
  }

  protected override render(): unknown {
    return this.#view();
  }
}

function unavailable(): unknown {
  return html`${problem(t("This page could not be loaded. The gateway may be away, or may have been updated."))}${button(t("Reload"), () => location.reload())}`;
}

customElements.define("claw-outlet", Outlet);
