// Keeps the page's own files, so that the installed app opens, and takes messages, while the gateway is away.
const KEPT = 120;
const PATIENCE = 3000;
const scope = self.registration.scope;

async function keep(cache, request, response) {
  await cache.put(request, response);
  await Promise.all((await cache.keys()).slice(0, -KEPT).map((old) => cache.delete(old)));
}

async function fetchAndKeep(cache, request) {
  const response = await fetch(request).catch(() => Response.error());
  if (response.ok) await keep(cache, request, response.clone()).catch(() => "a full disk must not keep the page from opening");
  return response;
}

async function load(request, hashed) {
  const cache = await caches.open(scope);
  const kept = await cache.match(request, { ignoreVary: true });
  if (kept && hashed) return kept;
  const fresh = fetchAndKeep(cache, request);
  if (!kept) return fresh;
  // A redirect or a refusal goes through, as it may be a proxy's way to its login.
  const response = await Promise.race([fresh, new Promise((resolve) => setTimeout(() => resolve(kept), PATIENCE))]);
  return response.type === "error" || response.status >= 500 ? kept : response;
}

function isOwn(url) {
  return url.startsWith(scope) && /^(assets\/.+|icon\.svg|)$/.test(url.slice(scope.length).split("#")[0]);
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { url } = event.request;
  if (isOwn(url)) event.respondWith(load(event.request, url.includes("/assets/")));
});
// The page names what it loaded before there was a worker.
self.addEventListener("message", (event) => event.waitUntil(Promise.all(event.data.filter(isOwn).map((url) => load(url, true)))));
