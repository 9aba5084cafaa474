// Keeps the page's own files, so that the installed app opens, and takes messages, while the gateway is away.
const KEPT = 120;
const scope = self.registration.scope;

async function load(request, hashed) {
  const cache = await caches.open(scope);
  const kept = await cache.match(request, { ignoreVary: true });
  if (kept && hashed) return kept;
  const response = await fetch(request).catch(() => Response.error());
  if (!response.ok) return kept ?? response;
  await cache.put(request, response.clone());
  await Promise.all((await cache.keys()).slice(0, -KEPT).map((old) => cache.delete(old)));
  return response;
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
