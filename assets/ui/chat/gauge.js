// One gauge. Its bar is the reading, and the ring on it is the handle.

/** @import { Act, ChatData, Gauge } from "./chat-data.js" */
import { element, fill } from "../shared/dom.js";
import { byTurn, signed } from "./chat-data.js";
import { quiet } from "./thread.js";

/** The reading at each end of the bar. The ends' examples average 1. */
const FULL_BAR = 1.5;
/** The handle's positions on each side. */
const STEPS = 3;
/** Arrow keys move the handle one step at a time, and only where it comes to rest is an answer written. */
const SETTLE_MS = 300;
const GREY = "#8b8d98";
const CHART = { width: 70, height: 36 };

export class GaugeCard {
  settling = 0;
  isHeld = false;
  progress = "";

  /**
   * @param {Gauge} gauge
   * @param {boolean} alone
   * @param {Act} act
   * @param {() => void} colourWords
   */
  constructor(gauge, alone, act, colourWords) {
    this.gauge = gauge;
    this.title = element("button", { type: "button", className: "lab-gauge-title", onclick: colourWords }, gauge.title);
    this.title.title = "Colour the words that moved it";
    this.value = element("output", { ariaLive: "off" });
    const remove = quiet("×", () => act({ kind: "remove", gauge: gauge.id }));
    remove.ariaLabel = `Remove the gauge ${gauge.title}`;
    const header = element("header", {}, this.title, this.value, !alone && remove);
    this.bar = element("i");
    this.handle = this.makeHandle(act);
    this.chart = svg("svg", { viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img" });
    this.chart.addEventListener("click", colourWords);
    this.waiting = element("p");
    this.node = element("div", { className: "lab-gauge" }, header, gauge.ready ? this.body() : this.waiting);
    this.node.dataset.testid = "gauge";
    this.node.classList.toggle("lab-greyed", !gauge.ready || Boolean(gauge.follows));
  }

  body() {
    const { ends, follows, evidence, speaker } = this.gauge;
    const holds = speaker ? "Passed its tests on messages and decoys" : "Passed its test on chat turns";
    const summary = element("summary", {}, follows ? `No reading: it follows ${follows}` : holds);
    return [
      element("div", { className: "lab-meter" }, this.bar, this.handle),
      element(
        "div",
        { className: "lab-gauge-ends" },
        ends.map((end) => element("span", {}, end)),
      ),
      this.chart,
      element("details", {}, summary, evidence),
    ];
  }

  /** @param {Act} act */
  makeHandle(act) {
    const { id, title, oneEnded } = this.gauge;
    const handle = element("input", { type: "range", className: "lab-range", ariaLabel: `Push ${title}` });
    Object.assign(handle, { min: -STEPS, max: STEPS, value: 0 });
    handle.oninput = () => {
      this.isHeld = true;
      if (oneEnded) handle.valueAsNumber = Math.max(0, handle.valueAsNumber); // Away from it is only junk.
    };
    // A drag that ends where it began changes nothing, and so is never told of.
    handle.onpointerup = () => setTimeout(() => (this.isHeld &&= Boolean(this.settling)));
    handle.onchange = () => {
      clearTimeout(this.settling);
      this.settling = setTimeout(() => {
        this.settling = 0;
        this.isHeld = false;
        act({ kind: "push", gauge: id, share: handle.valueAsNumber / STEPS });
      }, SETTLE_MS);
    };
    return handle;
  }

  /**
   * @param {ChatData} data
   * @param {Gauge} gauge
   * @param {boolean} coloursWords
   */
  draw(data, gauge, coloursWords) {
    this.gauge = gauge;
    this.title.ariaPressed = String(coloursWords);
    if (!gauge.ready) {
      this.waiting.textContent = gauge.problem || this.progress || "Getting ready…";
      return;
    }
    const turns = byTurn(data.exchanges, gauge);
    const latest = turns.at(-1)?.mean;
    /** @param {number} reading */
    const tint = (reading) => (gauge.follows ? GREY : data.colours[Number(reading > 0)]);
    const where = Math.abs(latest ?? 0) < data.high ? "in between" : gauge.ends[Number((latest ?? 0) > 0)];
    this.value.textContent = latest === undefined || gauge.follows ? "" : `${signed(latest)} ${where}`;
    this.node.dataset.reading = String(latest ?? "");
    this.bar.style.setProperty("--along", String(along(latest ?? 0)));
    this.bar.style.setProperty("--tint", tint(latest ?? 0));
    this.drawChart(turns, tint);

    this.handle.disabled = data.alone || !data.exchanges.length;
    if (!this.isHeld) this.handle.valueAsNumber = data.lever?.[0] === gauge.id ? Math.round(STEPS * data.lever[1]) : 0;
    const steps = this.handle.valueAsNumber;
    this.handle.ariaValueText = steps
      ? `${Math.abs(steps)} of ${STEPS} towards ${gauge.ends[Number(steps > 0)]}`
      : "no push";
  }

  /**
   * The user's turns are solid dots, and the answers hollow ones.
   * @param {{ mean: number, byUser: boolean }[]} turns
   * @param {(reading: number) => string} tint
   */
  drawChart(turns, tint) {
    const middle = CHART.height / 2;
    const points = turns.map(({ mean }, at) => [((at + 0.5) / turns.length) * CHART.width, middle * (1 - along(mean))]);
    const dots = turns.map(({ mean, byUser }, at) => {
      const [cx, cy] = points[at];
      const dot = svg("circle", { cx, cy, r: 2.6, stroke: tint(mean), fill: byUser ? tint(mean) : "transparent" });
      dot.append(svg("title", {}));
      dot.children[0].textContent = `${byUser ? "You" : "The answer"}: ${signed(mean)}`;
      return dot;
    });
    const zero = svg("path", { d: `M0 ${middle}H${CHART.width}`, stroke: GREY, "stroke-dasharray": "2 2" });
    fill(this.chart, zero, svg("polyline", { points: points.join(" "), fill: "none", stroke: GREY }), dots);
    this.chart.ariaLabel = `${this.gauge.title} by turn: ${turns.map(({ mean }) => signed(mean)).join(", ") || "none yet"}`;
  }
}

/** @param {number} reading */
function along(reading) {
  return Math.max(-1, Math.min(1, reading / FULL_BAR));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function svg(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}
