import { html, type TemplateResult } from "lit";

const PATHS = {
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M7 7h10v10H7z",
  attach: "M16 7v9a4 4 0 0 1-8 0V6a2.5 2.5 0 0 1 5 0v10",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM6 11a6 6 0 0 0 12 0M12 17v4",
  speaker: "M4 10v4h3l5 4V6l-5 4zM16 9a4 4 0 0 1 0 6M19 6a8 8 0 0 1 0 12",
  canvas: "M4 5h16v14H4zM13 5v14",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  overview: "M4 4h7v7H4zM14 4h6v7h-6zM4 14h7v6H4zM14 14h6v6h-6z",
  channels: "M21 4L3 11l7 3 3 7zM10 14l5-4",
  agents: "M5 8h14v11H5zM12 8V4M9 13v1M15 13v1",
  sessions: "M5 6h14M5 12h14M5 18h9",
  why: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M9.5 10a2.5 2.5 0 1 1 2.5 2.5V14M12 17v.1",
  usage: "M5 20v-7M12 20V4M19 20V9",
  cron: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M12 7v5l3 2",
  skills: "M13 3L5 14h6l-1 7 9-11h-6z",
  plugins: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  nodes: "M7 3h10v18H7zM11 17h2",
  instances: "M3 5h18v11H3zM8 20h8M12 16v4",
  config: "M4 8h16M4 16h16M9 5v6M15 13v6",
  logs: "M6 3h9l4 4v14H6zM9 12h7M9 16h7",
  debug: "M8 8l-4 4 4 4M16 8l4 4-4 4M13 6l-2 12",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): TemplateResult {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
