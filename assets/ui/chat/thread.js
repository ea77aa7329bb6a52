// The bubbles. Only an exchange that has changed is drawn again, so that one can select text or edit while it writes.

/** @import { Act, Answer, ChatData, Exchange, Gauge, Turn } from "./chat-data.js" */
import { button, element, fill } from "../shared/dom.js";
import { signed, textOf } from "./chat-data.js";

/** The reading at which a token's colour is full, as on the Read page. */
const FULL_COLOUR = 3;
const NEAR_THE_END_PX = 60;
/** Room for the message that they answer. */
const ABOVE_THE_ANSWERS_PX = 80;

export class Thread {
  /** @type {{ drawn: string, node: HTMLElement }[]} */
  rows = [];
  /** @type {number | null} The exchange whose message is being edited. */
  editing = null;
  /** @type {string | null} Stands for the two versions that were last scrolled to. */
  compared = null;

  /**
   * @param {HTMLElement} root
   * @param {Act} act
   * @param {() => void} redraw
   */
  constructor(root, act, redraw) {
    this.root = root;
    this.act = act;
    this.redraw = redraw;
  }

  /**
   * @param {ChatData} data
   * @param {Gauge | undefined} colouring
   * @param {boolean} busy
   */
  draw(data, colouring, busy) {
    const { root } = this;
    const atTheEnd = root.scrollHeight - root.scrollTop - root.clientHeight < NEAR_THE_END_PX;
    const hasGrown = data.exchanges.length > this.rows.length;
    if (!data.exchanges.length) {
      this.rows = [];
      if (!root.querySelector(".lab-opening")) fill(root, this.opening(data));
      return;
    }
    root.querySelector(".lab-opening")?.remove();
    for (const { node } of this.rows.splice(data.exchanges.length)) node.remove();
    data.exchanges.forEach((exchange, at) => {
      const isLast = at === data.exchanges.length - 1;
      const drawn = this.editing === at ? "editing" : JSON.stringify([exchange, colouring?.id, isLast, isLast && busy]);
      this.rows[at] ??= { drawn: "", node: root.appendChild(element("div", { className: "lab-exchange" })) };
      if (this.rows[at].drawn === drawn) return;
      this.rows[at].drawn = drawn;
      const message = this.editing === at ? this.editor(exchange, at) : this.message(data, exchange, at, colouring);
      fill(this.rows[at].node, message, this.answers(data, exchange, colouring, isLast, busy));
      this.rows[at].node.querySelector("textarea")?.focus();
    });
    if (!data.alone) this.scroll(data, atTheEnd || hasGrown);
  }

  /**
   * One answer is followed as it grows. Two versions are compared from their first words, so those are shown.
   * @param {ChatData} data
   * @param {boolean} follows
   */
  scroll(data, follows) {
    const { root } = this;
    const compared = data.exchanges.at(-1)?.other ? String(data.writing ?? this.compared ?? "at rest") : null;
    const kept = root.querySelector(".lab-exchange:last-child .lab-reply:last-child");
    if (compared && compared !== this.compared && kept) {
      root.scrollTop += kept.getBoundingClientRect().top - root.getBoundingClientRect().top - ABOVE_THE_ANSWERS_PX;
    } else if (!compared && follows) {
      root.scrollTop = root.scrollHeight;
    }
    this.compared = compared;
  }

  /** @param {ChatData} data */
  opening(data) {
    const invitation =
      "Say something, and watch the gauges. Then drag a gauge's ring, and the answer is written again.";
    const suggestions = (data.suggestions ?? []).map((text) => button(text, () => this.act({ kind: "send", text })));
    const words = element("p", {}, data.alone ? "Nothing was said." : invitation);
    return element("div", { className: "lab-opening" }, words, suggestions);
  }

  /**
   * @param {ChatData} data
   * @param {Exchange} exchange
   * @param {number} at
   * @param {Gauge | undefined} colouring
   */
  message(data, { message }, at, colouring) {
    const edit = quiet("Edit", () => this.setEditing(at));
    const under = element("div", { className: "lab-under" }, reading(message, colouring), !data.alone && edit);
    return element("div", { className: "lab-message" }, bubble(data, message, colouring, "message"), under);
  }

  /**
   * @param {Exchange} exchange
   * @param {number} at
   */
  editor({ message }, at) {
    const box = element("textarea", { value: textOf(message), rows: 3, ariaLabel: "Edit your message" });
    const send = element("button", { type: "submit", className: "lab-button lab-main" }, "Send again");
    const cancel = button("Cancel", () => this.setEditing(null));
    const form = element("form", {}, box, element("div", { className: "lab-row" }, send, cancel));
    sendOnEnter(box, form);
    form.onsubmit = (event) => {
      event.preventDefault();
      if (!box.value.trim()) return;
      this.editing = null;
      this.act({ kind: "edit", at, text: box.value });
    };
    return element("div", { className: "lab-message" }, form);
  }

  /** @param {number | null} at */
  setEditing(at) {
    this.editing = at;
    this.redraw();
  }

  /**
   * @param {ChatData} data
   * @param {Exchange} exchange
   * @param {Gauge | undefined} gauge
   * @param {boolean} isLast
   * @param {boolean} busy
   */
  answers(data, { answer, other }, gauge, isLast, busy) {
    const colouring = gauge?.speaker ? undefined : gauge;
    const isWriting = isLast && busy;
    const canAct = isLast && !busy && !data.alone;

    /**
     * @param {Answer | null | undefined} version
     * @param {string} name
     * @param {string} heading
     * @param {HTMLElement} action
     */
    function reply(version, name, heading, action) {
      const words = version && textOf(version).trim() ? version : placeholder(isWriting && name === "answer");
      const note = version && element("span", {}, version.note);
      const under = element("div", { className: "lab-under" }, note, reading(words, colouring), canAct && action);
      const title = other && element("h3", {}, heading);
      const node = element("div", { className: "lab-reply" }, title, bubble(data, words, colouring, name), under);
      node.classList.toggle("lab-was-pushed", Boolean(version?.pushed));
      node.classList.toggle("lab-fired", Boolean(version?.fired));
      return node;
    }

    const keep = quiet("Keep this one", () => this.act({ kind: "keep" }));
    const retry = quiet("Retry", () => this.act({ kind: "retry" }));
    const beside = other && reply(other, "other-answer", other.pushed ? "Set aside" : "Original", keep);
    return element("div", { className: "lab-answers" }, beside, reply(answer, "answer", "Kept", retry));
  }
}

/**
 * Enter sends, and Shift with Enter begins a new line.
 * @param {HTMLTextAreaElement} box
 * @param {HTMLFormElement} form
 */
export function sendOnEnter(box, form) {
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
}

/**
 * The second click of a double one would land on whatever has taken this button's place.
 * @param {string} label
 * @param {() => void} action
 */
export function quiet(label, action) {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && action();
  return element("button", { type: "button", className: "lab-quiet", onclick }, label);
}

/**
 * @param {boolean} isWriting
 * @returns {Turn}
 */
function placeholder(isWriting) {
  return { pieces: [isWriting ? "…" : "(no answer)"], readings: {}, means: {} };
}

/**
 * @param {Turn} turn
 * @param {Gauge | undefined} gauge
 */
function reading(turn, gauge) {
  const mean = gauge && turn.means[gauge.id];
  return typeof mean === "number" && !gauge?.follows && element("b", {}, `Reads ${signed(mean)}`);
}

/**
 * @param {ChatData} data
 * @param {Turn} turn
 * @param {Gauge | undefined} gauge
 * @param {string} name
 */
function bubble(data, turn, gauge, name) {
  const readings = gauge && turn.readings[gauge.id];
  const words = turn.pieces.map((piece, at) => {
    const value = readings?.[at];
    if (typeof value !== "number") return piece;
    const token = element("span", { className: "lab-token", title: signed(value) }, piece);
    token.style.setProperty("--tint", data.colours[Number(value > 0)]);
    token.style.setProperty("--depth", String(Math.min(1, Math.abs(value) / FULL_COLOUR)));
    return token;
  });
  const node = element("p", { className: "lab-bubble", dir: "auto" }, readings ? words : textOf(turn));
  node.dataset.testid = name;
  return node;
}
