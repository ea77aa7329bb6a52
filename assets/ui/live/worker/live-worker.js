// The worker that runs the model, so that the page never waits for it. A new wish drops the work on the one before.

/** @import { LiveData, View, Wish } from "../live-data.js" */
import { Refusal } from "../live-data.js";
import { conceptFinder } from "./known-concepts.js";
import { loadNetwork } from "./network.js";
import { bytesOf, fetchAll, missingPieces } from "./pieces.js";
import { Views } from "./views.js";

const DROPPED = Symbol("dropped");
const OUT_OF_MEMORY = /memory|alloc|RangeError/i;

export default function serve() {
  /** @type {Promise<Views> | null} */
  let loading = null;
  /** @type {{ number: number, wish: Wish } | null} */
  let latest = null;
  let working = Promise.resolve();

  /**
   * @param {LiveData} data
   * @param {{ number: number, wish: Wish }} asked
   */
  async function fulfil(data, asked) {
    const tell = (/** @type {View} */ changes) => postMessage({ number: asked.number, changes });
    try {
      loading ??= load(data, (changes) => postMessage({ number: latest?.number, changes }));
      const views = await loading;
      postMessage({ loaded: true });
      views.tell = tell;
      views.network.pause = async () => {
        await nextTurn();
        if (asked !== latest) throw DROPPED;
      };
      await views.network.pause();
      await views.show(asked.wish);
      tell({ status: "" });
    } catch (error) {
      if (error !== DROPPED) tell({ status: "", problem: explain(error) });
    }
  }

  addEventListener("message", ({ data: message }) => {
    if (message.moved && latest) Object.assign(latest.wish, message.moved);
    if (message.stop) latest = null;
    if (!message.wish) return;
    const asked = { number: message.number, wish: message.wish };
    latest = asked;
    working = working.then(() => fulfil(message.data, asked));
  });
}

/**
 * @param {LiveData} data
 * @param {(changes: View) => void} tell
 */
async function load(data, tell) {
  const missing = bytesOf(await missingPieces(data));
  let told = -1;
  const files = await fetchAll(data, (bytes) => {
    const megabytes = Math.floor(bytes / 1e6);
    if (megabytes === told) return;
    told = megabytes;
    const status = `Downloading the model: ${megabytes} of ${Math.ceil(Math.max(missing, bytes) / 1e6)} MB`;
    tell({ status, fraction: bytes / Math.max(missing, bytes) });
  });
  const network = await loadNetwork(files, !data.files["embedding.table"], (fraction) =>
    tell({ status: "Starting the model…", fraction }),
  );
  return new Views(data, network, await conceptFinder(data, files, network));
}

/** Lets messages in. A timer would do too, but is slowed down in a hidden tab. */
function nextTurn() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** @param {unknown} error */
function explain(error) {
  if (error instanceof Refusal) return error.message;
  if (OUT_OF_MEMORY.test(String(error)))
    return "This device has too little free memory for the model. Close other tabs, or try a laptop.";
  return `The model cannot run in this browser (${String(error).slice(0, 200)}). Try a newer one.`;
}
