import { LitElement } from "lit";

/** Renders into the document itself, so that one style sheet serves all and labels reach their fields. */
export class Element extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
