import { html, type TemplateResult } from "lit";
import { encode } from "uqr";

export function qrCode(text: string, label: string): TemplateResult {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  return html`<svg class="qr" viewBox="0 0 ${size} ${size}" role="img" aria-label=${label}><path d=${squares} /></svg>`;
}
