// Whether this browser can run the model, and what it remembers of it.

import { cacheName } from "./worker/pieces.js";

const LEAST_GIGABYTES = 4;
const ACTIVATION_MS = 3000;

/** A sentence, if the model cannot run here. */
export function whyNot() {
  if (location.protocol === "file:") {
    return "A page that is opened from a disk may not run the model. Put the website on a web host to try your own text.";
  }
  if (!isSecureContext) return "Browsers allow the model only at an address that starts with https://.";
  if (!(globalThis.WebAssembly && globalThis.DecompressionStream && globalThis.caches && Map.groupBy)) {
    return "This browser is too old for the model, or is set to forbid it. Try a newer one.";
  }
  if (Reflect.get(navigator, "deviceMemory") < LEAST_GIGABYTES) {
    return "This device has too little memory for the model, which needs about 1.5 GB to itself. Try a laptop.";
  }
  return "";
}

/**
 * A value that lasts through a reload of this tab. Where storage is forbidden, nothing does.
 * @param {string} name
 */
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`${cacheName()} ${name}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean} Whether it was stored.
 */
export function remember(name, value) {
  try {
    sessionStorage.setItem(`${cacheName()} ${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Whether a reload would now bring threads. It is tried once in a tab, and never inside another site's frame. */
export async function isReadyForThreads() {
  if (crossOriginIsolated || window.top !== window || recall("isolated") || !remember("isolated", true)) return false;
  try {
    const registration = await navigator.serviceWorker.register("isolate.js");
    for (let waited = 0; !registration.active && waited < ACTIVATION_MS; waited += 20) {
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return Boolean(registration.active);
  } catch {
    return false;
  }
}

export async function removeModel() {
  await caches.delete(cacheName());
  const registration = await navigator.serviceWorker?.getRegistration().catch(() => null);
  if (registration?.active?.scriptURL === new URL("isolate.js", location.href).href) await registration.unregister();
  remember("isolated", false);
}
