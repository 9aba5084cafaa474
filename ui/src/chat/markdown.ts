import purify from "dompurify";
import { html, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { Marked, type Token } from "marked";
import { t } from "../base/language.ts";
import { blocksOf } from "./blocks.ts";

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
function sanitized(markup: string): DocumentFragment {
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
    getSelection()?.selectAllChildren(code);
    if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent ?? "");
    else document.execCommand("copy"); // the only way on a plain http address
  });
  return button;
}

async function highlight(code: Element): Promise<void> {
  const markup = await import("./highlight.ts")
    .then(({ highlighted }) => highlighted(code.textContent ?? "", code.className.replace("language-", "")))
    .catch(() => undefined); // while the gateway is away, code stays plain
  if (markup) code.replaceChildren(sanitized(markup));
}

function draw(blocks: Token[]): DocumentFragment {
  const fragment = sanitized(marked.parser(blocks));
  for (const link of fragment.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  for (const wide of fragment.querySelectorAll<HTMLElement>("pre > code, table")) wide.tabIndex = 0;
  for (const code of fragment.querySelectorAll("pre > code")) {
    code.before(copyButton(code));
    if (code.className) void highlight(code);
  }
  return fragment;
}

/** A text that grows is drawn block by block, so that only its last is drawn anew. */
export function markdown(text: string, grows = false): TemplateResult {
  const blocks = blocksOf(text, marked.defaults);
  if (!blocks) return html`<p class="verbatim">${text}</p>`;
  return html`<div class="markdown">${grows ? blocks.map((block) => guard([block.raw], () => draw([block]))) : draw(blocks)}</div>`;
}
