declare const trustedTypes: { createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string } } | undefined;

/** Browsers allow the worker only over https and on localhost. */
export async function keepOffline(): Promise<void> {
  if (!("serviceWorker" in navigator)) return;
  const policy = { createScriptURL: () => "worker.js" };
  await navigator.serviceWorker.register((typeof trustedTypes === "undefined" ? policy : trustedTypes.createPolicy("worker", policy)).createScriptURL(""));
  const { active, scope } = await navigator.serviceWorker.ready;
  active?.postMessage([scope, ...performance.getEntriesByType("resource").map(({ name }) => name)], []);
}
