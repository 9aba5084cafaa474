/** Gateways under different paths of one host share its storage. */
export function storageKey(name: string): string {
  return `clawkit:${location.pathname}:${name}`;
}

export function recall(name: string): string | undefined {
  return localStorage.getItem(storageKey(name)) ?? undefined;
}

export function remember(name: string, value: string | undefined): void {
  if (value) localStorage.setItem(storageKey(name), value);
  else localStorage.removeItem(storageKey(name));
}
