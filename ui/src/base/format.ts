import { language } from "./language.ts";

const UNITS = [["day", 86_400_000], ["hour", 3_600_000], ["minute", 60_000], ["second", 1000]] as const;

function unitOf(milliseconds: number): (typeof UNITS)[number] {
  return UNITS.find(([, size]) => Math.abs(milliseconds) >= size) ?? UNITS[3];
}

export function relative(time: number | undefined): string {
  if (!time) return "–";
  const [unit, size] = unitOf(time - Date.now());
  return new Intl.RelativeTimeFormat(language, { numeric: "auto" }).format(Math.round((time - Date.now()) / size), unit);
}

export function duration(milliseconds: number): string {
  const [unit, size] = unitOf(milliseconds);
  return (milliseconds / size).toLocaleString(language, { style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 1 });
}

export function clock(time: number | string): string {
  return new Date(time).toLocaleTimeString(language, { hour12: false });
}

export function count(value: number | undefined): string {
  return (value ?? 0).toLocaleString(language, { notation: "compact", maximumFractionDigits: 1 });
}

export function dollars(value: number | undefined): string {
  return value?.toLocaleString(language, { style: "currency", currency: "USD", maximumFractionDigits: value < 1 ? 4 : 2 }) ?? "–";
}

export function percent(share: number): string {
  return (share || 0).toLocaleString(language, { style: "percent" });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
