// Fetching the model's pieces. Each is checked by its hash and then kept, so a download goes on where it stopped.

/** @import { LiveData, Piece } from "../live-data.js" */
import { Refusal } from "../live-data.js";

/** Websites on one host share its storage, so each has a cache of its own. */
export function cacheName() {
  return `linear-lab ${new URL(".", location.href).pathname}`;
}

/** @param {Piece} piece */
function nameOf({ sha256 }) {
  return `model-${sha256.slice(0, 16)}.bin`;
}

/** @param {LiveData} data */
export function allPieces({ files }) {
  return Object.values(files).flat();
}

/** @param {Piece[]} pieces */
export function bytesOf(pieces) {
  return pieces.reduce((sum, piece) => sum + piece.bytes, 0);
}

/** A private window may have no storage, and then nothing is kept. */
async function openCache() {
  return caches.open(cacheName()).catch(() => null);
}

/**
 * The pieces that are not in this browser yet.
 * @param {LiveData} data
 */
export async function missingPieces(data) {
  const kept = new Set((await (await openCache())?.keys())?.map(({ url }) => url.split("/").at(-1)));
  return allPieces(data).filter((piece) => !kept.has(nameOf(piece)));
}

/**
 * Gives each piece, from the cache or else from the host. Those of an earlier build of the website are removed.
 * @param {LiveData} data
 * @param {(bytes: number) => void} onBytes Hears how many have been downloaded so far.
 */
export async function fetchAll(data, onBytes) {
  const cache = await openCache();
  const wanted = new Set(allPieces(data).map(nameOf));
  for (const request of (await cache?.keys()) ?? []) {
    if (!wanted.has(request.url.split("/").at(-1) ?? "")) await cache?.delete(request);
  }
  /** @type {Map<string, Blob>} */
  const blobs = new Map();
  let downloaded = 0;
  for (const piece of allPieces(data)) {
    const name = nameOf(piece);
    let blob = await (await cache?.match(name))?.blob();
    if (!(blob && (await isIntact(blob, piece)))) {
      blob = await download(data.address + name, (bytes) => onBytes(downloaded + bytes));
      if (!(await isIntact(blob, piece)))
        throw new Refusal("A part of the model was damaged on its way here. Try again.");
      downloaded += piece.bytes;
      await cache?.put(name, new Response(blob)).catch(() => {}); // With no room, it works for this visit.
    }
    blobs.set(piece.sha256, blob);
  }
  /** @param {string} name */
  return async (name) => {
    const packed = new Blob(data.files[name].flatMap((piece) => blobs.get(piece.sha256) ?? []));
    const unpacked = new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
    return new Uint8Array(await unpacked.arrayBuffer());
  };
}

/**
 * @param {Blob} blob
 * @param {Piece} piece
 */
async function isIntact(blob, { sha256 }) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await blob.arrayBuffer()));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("") === sha256;
}

/**
 * @param {string} address
 * @param {(bytes: number) => void} onBytes
 */
async function download(address, onBytes) {
  const chunks = [];
  let bytes = 0;
  try {
    const response = await fetch(address, { cache: "no-store", referrerPolicy: "no-referrer" });
    if (!response.ok || !response.body) throw new Error(String(response.status));
    const reader = response.body.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      chunks.push(read.value);
      bytes += read.value.length;
      onBytes(bytes);
    }
  } catch {
    throw new Refusal(
      "The model could not be downloaded. Check your connection, and try again: what has come is kept.",
    );
  }
  return new Blob(chunks);
}
