// A service worker that isolates our pages from other sites, on a host that sets no headers. Only an isolated page may
// share memory between threads. Any other file in the folder is left alone.

const OURS = /\/(?:|index(?:\.html)?|lesson-[\w-]+(?:\.html)?|live-worker\.js)$/;

export default function isolate() {
  const worker = /** @type {any} */ (self);
  worker.addEventListener("install", () => worker.skipWaiting());
  worker.addEventListener("fetch", (/** @type {any} */ event) => {
    const address = new URL(event.request.url);
    const isBesideUs = new URL(".", address).href === new URL(".", location.href).href;
    if (isBesideUs && OURS.test(address.pathname)) event.respondWith(isolated(event.request));
  });
}

/** @param {Request} request */
async function isolated(request) {
  const response = await fetch(request);
  if (!response.status) return response; // A redirection, which cannot be copied.
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, statusText: response.statusText, headers });
}
