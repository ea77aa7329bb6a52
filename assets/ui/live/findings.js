// What stands around the live stage: the probe's scores, the verdicts, and the visitor's sentence in colour.

/** @import { Concept, LiveData, Scores, View } from "./live-data.js" */
import { element, fill } from "../shared/dom.js";
import { counted, percent } from "../shared/format.js";
import { drawChart } from "../standalone/chart.js";

const FULL_COLOUR = 3;
const LINES = { "The probe": "#6f67e8", "Shuffled labels": "#8b8d98" };

/** @type {Promise<unknown> | undefined} */
let charts;

/**
 * @param {HTMLElement} place
 * @param {Scores} scores
 */
export async function drawScores(place, { headline, found, layers, cut }) {
  const { score, low, high } = headline;
  const figures = `By difference of means, ${percent(score)} of held-out examples are sorted rightly (between ${percent(low)} and ${percent(high)}).`;
  const verdict = element(
    "p",
    { className: `lab-box lab-${found ? "good" : "warning"}` },
    element("strong", {}, found ? "The model tells your lists apart." : "Not found: that could be luck."),
    ` ${figures} Whether their words or their length would do as well is not tested here.`,
    cut > 0 && ` Only the start was read of ${counted(cut, "long example")}.`,
  );
  verdict.dataset.testid = "verdict";
  const chart = element("div");
  const title = "Right on held-out examples, at each layer";
  fill(place, verdict, element("p", { className: "lab-chart-title" }, title), chart);
  place.dataset.scores = JSON.stringify(layers.map((layer) => layer.score));
  // The chart library would not fit in the first page.
  charts ??= Reflect.has(window, "vegaEmbed")
    ? Promise.resolve()
    : new Promise((onload) => document.head.append(element("script", { src: "vega.js", onload })));
  await charts;
  await drawChart(chart, { title, spec: scoreChart(layers) });
}

/** @param {Scores["layers"]} layers */
function scoreChart(layers) {
  const x = { field: "layer", type: "quantitative", title: "Layer", axis: { tickMinStep: 1 }, scale: { nice: false } };
  const y = { type: "quantitative", title: null, axis: { format: "%" }, scale: { domain: [0, 1] } };
  const scale = { domain: Object.keys(LINES), range: Object.values(LINES) };
  const line = (/** @type {string} */ field, /** @type {string} */ datum, /** @type {number[]} */ strokeDash) => ({
    mark: { type: "line", strokeWidth: 2.5, strokeDash },
    encoding: { x, y: { ...y, field }, color: { datum, scale, legend: { orient: "top", title: null } } },
  });
  const band = {
    mark: { type: "area", opacity: 0.2, color: scale.range[0] },
    encoding: { x, y: { ...y, field: "low" }, y2: { field: "high" } },
  };
  const values = layers.map((each, layer) => ({ ...each, layer }));
  return {
    data: { values },
    height: 220,
    layer: [band, line("shuffled", scale.domain[1], [5, 4]), line("score", scale.domain[0], [1, 0])],
  };
}

/**
 * @param {HTMLElement} place
 * @param {LiveData} data
 * @param {Concept} concept
 * @param {boolean} isOwn
 */
export function drawRemarks(place, { title, only }, { note, verdict, examples }, isOwn) {
  const app = element("a", { href: "#get-the-app", onclick: scrollToTheApp }, "The app");
  const untested = ["Whether this direction steers is not tested here. ", app, " tests it against a random one. "];
  const steering = verdict ? [`Measured beforehand, on other prompts: ${verdict} `] : untested;
  const scores =
    examples &&
    !isOwn &&
    `The layers' scores are by difference of means, on ${examples.texts.length} of its examples. `;
  fill(place, note && `${note} `, only ? [] : steering, scores, `${title} ran in your browser.`);
}

/**
 * The address's fragment holds the view, so it must not change.
 * @param {Event} event
 */
function scrollToTheApp(event) {
  event.preventDefault();
  document.getElementById("get-the-app")?.scrollIntoView();
}

/**
 * @param {HTMLElement} place
 * @param {NonNullable<View["sentence"]>} sentence
 * @param {number} layer
 * @param {string[]} ends
 * @param {string[]} colours
 */
export function drawSentence(place, { pieces, readings }, layer, ends, colours) {
  const tokens = pieces.map((piece, at) => {
    const reading = readings[layer][at];
    const token = element("span", { className: "lab-token", title: reading.toFixed(2) }, piece);
    token.style.cssText = `--tint: ${colours[Number(reading > 0)]}; --depth: ${Math.min(1, Math.abs(reading) / FULL_COLOUR)}`;
    return token;
  });
  const coloured = element("div", { className: "lab-tokens" }, element("p", { dir: "auto" }, tokens));
  coloured.dataset.testid = "tokens";
  const key = `Your sentence is the ringed violet point. At layer ${layer}, blue tokens lie towards “${ends[0]}”, and orange ones towards “${ends[1]}”.`;
  fill(place, coloured, element("p", { className: "lab-small" }, key));
}
