// The page's side of the model: asking before it is downloaded, and its worker.

/** @import { LiveData, View, Wish } from "./live-data.js" */
import { isReadyForThreads, recall, remember, removeModel } from "./device.js";
import { allPieces, bytesOf, missingPieces } from "./worker/pieces.js";

const CRASHED = "The page closed while the model was starting, most likely for lack of memory. Close other tabs first.";

export class LiveModel {
  /** @type {Worker | null} */
  worker = null;
  isLoaded = false;
  wishes = 0;

  /**
   * @param {LiveData} data
   * @param {(changes: View) => void} onChanges
   */
  constructor(data, onChanges) {
    this.data = data;
    this.onChanges = onChanges;
    // A tab that runs out of memory is loaded again with no such event, and must not start the model again unasked.
    this.hasCrashed = Boolean(recall("starting"));
    addEventListener("pagehide", () => remember("starting", false));
  }

  /** What to say beside the button "Load the model", or nothing if the visitor need not be asked. */
  async offer() {
    if (this.hasCrashed) return CRASHED;
    const missing = bytesOf(await missingPieces(this.data));
    if (this.worker || !missing || recall("agreed")) return "";
    const size = `${Math.ceil(missing / 1e6)} MB${missing < bytesOf(allPieces(this.data)) ? " more" : ""}`;
    return `This needs the model, ${this.data.title}: a download of ${size}, which this browser keeps for next time.`;
  }

  agree() {
    this.hasCrashed = false;
    remember("agreed", true);
  }

  async isStored() {
    return (await missingPieces(this.data)).length < allPieces(this.data).length;
  }

  /** @param {Wish} wish The address must hold it, since the page may be loaded again to get threads. */
  async ask(wish) {
    this.wishes += 1;
    const number = this.wishes;
    if (!this.worker && (await isReadyForThreads())) location.reload();
    else if (number === this.wishes) (this.worker ?? this.start()).postMessage({ number, wish, data: this.data });
  }

  start() {
    remember("agreed", false);
    remember("starting", true);
    this.worker = new Worker("live-worker.js");
    this.worker.onmessage = ({ data: { number, changes, loaded } }) => {
      if (loaded) {
        this.isLoaded = true;
        remember("starting", false);
      }
      if (changes?.problem && !this.isLoaded) this.close();
      if (number === this.wishes) this.onChanges(changes);
    };
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.close();
      this.onChanges({ status: "", problem: "The model could not be started. Check your connection, and try again." });
    };
    return this.worker;
  }

  /** @param {Partial<Wish>} moved */
  tell(moved) {
    this.worker?.postMessage({ moved });
  }

  stop() {
    this.wishes += 1;
    remember("agreed", false);
    if (this.isLoaded) this.worker?.postMessage({ stop: true });
    else this.close();
  }

  close() {
    this.worker?.terminate();
    this.worker = null;
    this.isLoaded = false;
    remember("starting", false);
  }

  async remove() {
    this.stop();
    this.close();
    await removeModel();
  }
}
