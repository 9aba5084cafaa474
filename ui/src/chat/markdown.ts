import purify from "dompurify";
import { html, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { Marked, type Token } from "marked";
import { t } from "../base/language.ts";

/** Past this, parsing could hold up the page. */
const LONGEST = 300_000;

const escape = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const marked = new Marked({
  breaks: true,
  // Without these, HTML is not recognised, and so is shown as it was written.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image: ({ href, text }) => `<a href="${escape(href)}">${escape(t("Image: {name}", { name: text || href }))}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

/** The only way by which text becomes elements. */
export function sanitized(markup: string): DocumentFragment {
  return purify.sanitize(markup, {
    ALLOWED_TAGS: "p br hr h1 h2 h3 h4 h5 h6 a em strong del code pre blockquote ul ol li table thead tbody tr th td span".split(" "),
    ALLOWED_ATTR: ["href", "class", "start", "align"],
    ADD_URI_SAFE_ATTR: ["start", "align"],
    ALLOWED_URI_REGEXP: /^(https?|mailto|tel):/i,
    RETURN_DOM_FRAGMENT: true,
  }) ?? new DocumentFragment();
}

function copyButton(code: Element): HTMLElement {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: t("Copy") });
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(code); // all that can be done on a plain http address
    await navigator.clipboard?.writeText(code.textContent ?? "");
  });
  return button;
}

let highlighter: typeof import("./highlight.ts") | undefined;

async function highlight(code: Element): Promise<void> {
  highlighter ??= await import("./highlight.ts");
  highlighter.highlight(code);
}

function block(token: Token): DocumentFragment {
  const fragment = sanitized(marked.parser([token]));
  for (const link of fragment.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  for (const wide of fragment.querySelectorAll<HTMLElement>("pre > code, table")) wide.tabIndex = 0;
  for (const code of fragment.querySelectorAll("pre > code")) {
    code.before(copyButton(code));
    if (code.className) void highlight(code);
  }
  return fragment;
}

/** While a text grows, only its last block is drawn anew. */
export function markdown(text: string): TemplateResult {
  try {
    if (text.length <= LONGEST) return html`<div class="markdown">${marked.lexer(text).map((token) => guard([token.raw], () => block(token)))}</div>`;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error; // it is nested too deeply
  }
  return html`<p class="verbatim">${text}</p>`;
}
