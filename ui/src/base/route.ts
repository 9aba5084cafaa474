export interface Route {
  tab: string;
  params: URLSearchParams;
}

export function currentRoute(): Route {
  const [, tab = "", query = ""] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { tab: tab || "chat", params: new URLSearchParams(query) };
}

export function href(tab: string, params: Record<string, string> = {}): string {
  return `#/${tab}?${new URLSearchParams(params)}`.replace(/\?$/, "");
}

export function go(tab: string, params?: Record<string, string>): void {
  location.hash = href(tab, params);
}
