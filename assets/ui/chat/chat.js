// The chat, with its gauges. Each action is numbered, and is sent again with every later one until the server has heard
// of it, since Streamlit keeps only a widget's latest value.

/** @import { Mount } from "../shared/widget.js" */
/** @import { Act, Answer, ChatData, Turn } from "./chat-data.js" */
import { buttonPart, element, fill, find, inputPart, part } from "../shared/dom.js";
import { instanceFor } from "../shared/widget.js";
import { GaugeCard } from "./gauge.js";
import { drawRule } from "./rule.js";
import { sendOnEnter, Thread } from "./thread.js";

/** @typedef {{ job: number, stage: string, details: string, message?: Turn, answer?: Answer }} JobStatus */

/** @param {Mount<ChatData>} mount */
export default function chat({ data, parentElement, setStateValue }) {
  const root = find(parentElement, ".lab-chat", HTMLElement);
  const widget = instanceFor(root, () => new Chat(root, data));
  widget.tell = (actions) => setStateValue("actions", actions);
  widget.update(data);
}

class Chat {
  /** @type {(actions: unknown[]) => void} */
  tell = () => {};
  /** @type {({ kind: string, number: number } & Record<string, unknown>)[]} */
  unheard = [];
  /** @type {Map<string, GaugeCard>} */
  cards = new Map();
  /** @type {string | null} The gauge that colours the words. */
  colouring = null;
  /** @type {JobStatus | null} Of the answer that is being written. */
  live = null;

  /**
   * @param {HTMLElement} root
   * @param {ChatData} data
   */
  constructor(root, data) {
    this.root = root;
    this.data = data;
    this.box = find(root, "[data-part=box]", HTMLTextAreaElement);
    this.thread = new Thread(part(root, "thread"), this.act, () => this.draw());
    root.classList.toggle("lab-alone", data.alone);
    for (const name of ["composer", "foot", "add"]) part(root, name).hidden = data.alone;
    part(root, "caution").textContent = `${data.caution} Click one to colour the words.`;
    this.listenToControls();
    const removed = new AbortController();
    /** @param {Event} event */
    const hear = (event) => (root.isConnected ? this.hear(/** @type {CustomEvent} */ (event).detail) : removed.abort());
    document.addEventListener("lab-progress", hear, { signal: removed.signal });
  }

  listenToControls() {
    const { root, box } = this;
    const composer = find(root, "[data-part=composer]", HTMLFormElement);
    sendOnEnter(box, composer);
    composer.onsubmit = (event) => {
      event.preventDefault();
      if (this.isBusy || !box.value.trim()) return;
      this.act({ kind: "send", text: box.value });
      box.value = "";
      box.focus();
    };
    part(root, "add").onsubmit = (event) => {
      event.preventDefault();
      const concept = inputPart(root, "concept");
      if (concept.value.trim()) this.act({ kind: "add", text: concept.value });
      concept.value = "";
    };
    // Stop takes the place of Send, so the second click of a double one must not count.
    for (const [name, kind] of Object.entries({ stop: "stop", new: "new", back: "bring back" })) {
      buttonPart(root, name).onclick = (event) => event.detail < 2 && this.act({ kind });
    }
  }

  /** @type {Act} */
  act = (action) => {
    const number = Math.max(this.data.handled ?? 0, this.unheard.at(-1)?.number ?? 0) + 1;
    this.unheard.push({ ...action, number });
    this.tell([...this.unheard]);
    this.draw();
  };

  get isBusy() {
    return (
      Boolean(this.data.writing) || this.unheard.some(({ kind }) => ["send", "edit", "retry", "push"].includes(kind))
    );
  }

  /** @param {ChatData} data */
  update(data) {
    const heard = this.unheard.filter(({ number }) => number <= (data.handled ?? 0));
    this.unheard = this.unheard.slice(heard.length);
    const sent = heard.findLast(({ kind }) => kind === "send");
    if (sent && data.refused && !this.box.value) this.box.value = String(sent.text);
    if (data.writing !== this.live?.job) this.live = null;
    if (String(data.offered) !== part(this.root, "offered").dataset.drawn) {
      part(this.root, "offered").dataset.drawn = String(data.offered);
      fill(
        part(this.root, "offered"),
        (data.offered ?? []).map((value) => element("option", { value })),
      );
    }
    this.data = data;
    this.draw();
  }

  /** @param {JobStatus} status */
  hear(status) {
    if (status.job === this.data.writing) this.live = status;
    for (const card of this.cards.values()) {
      if (card.gauge.job === status.job) card.progress = `${status.stage}… ${status.details}`;
    }
    this.draw();
  }

  /** The server's data, with what has been sent or written since. */
  get current() {
    const data = { ...this.data, exchanges: [...this.data.exchanges] };
    const last = data.exchanges.at(-1);
    const { message, answer } = this.live ?? {};
    if (last && message && answer) data.exchanges[data.exchanges.length - 1] = { ...last, message, answer };
    for (const action of this.unheard) {
      const said = { message: { pieces: [String(action.text)], readings: {}, means: {} }, answer: null };
      if (action.kind === "send") data.exchanges.push(said);
      if (action.kind === "edit") data.exchanges.splice(Number(action.at), Infinity, said);
      if (action.kind === "push") data.lever = [String(action.gauge), Number(action.share)];
    }
    return data;
  }

  draw() {
    const { root, isBusy, live } = this;
    const data = this.current;
    const colouring = data.gauges.find((gauge) => gauge.ready && gauge.id === this.colouring);
    this.thread.draw(data, colouring, isBusy);
    this.drawGauges(data);
    drawRule(part(root, "rule"), data, this.act);
    root.classList.toggle("lab-busy", isBusy || this.unheard.length > 0);
    buttonPart(root, "send").hidden = isBusy;
    buttonPart(root, "stop").hidden = !isBusy;
    buttonPart(root, "new").hidden = !data.exchanges.length;
    buttonPart(root, "back").hidden = !data.canBringBack;
    part(root, "problem").hidden = !data.problem;
    say(part(root, "problem"), data.problem ?? "");
    const waiting = live && !live.answer ? `${live.stage}… ${live.details}` : "Writing…";
    const key = colouring
      ? `Blue words read as “${colouring.ends[0]}”, and orange ones as “${colouring.ends[1]}”.`
      : "";
    const hint = data.exchanges.length && data.gauges.length ? "Drag a gauge's ring to push the last answer." : "";
    say(part(root, "status"), isBusy ? waiting : key || hint);
  }

  /** @param {ChatData} data */
  drawGauges(data) {
    const place = part(this.root, "gauges");
    const before = this.cards;
    this.cards = new Map();
    for (const gauge of data.gauges) {
      const colourWords = () => {
        this.colouring = this.colouring === gauge.id ? null : gauge.id;
        this.draw();
      };
      // Another model gives the same gauge other evidence.
      const key = `${gauge.id} ${gauge.evidence}`;
      const card = before.get(key) ?? new GaugeCard(gauge, data.alone, this.act, colourWords);
      this.cards.set(key, card);
      card.draw(data, gauge, gauge.id === this.colouring);
    }
    const nodes = [...this.cards.values()].map((card) => card.node);
    if (nodes.length !== place.children.length || nodes.some((node, at) => node !== place.children[at]))
      fill(place, nodes);
  }
}

/**
 * A screen reader would announce even an equal text again.
 * @param {HTMLElement} node
 * @param {string} text
 */
function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
