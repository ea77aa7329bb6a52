// A Vega-Lite chart in the page's own ink, as wide as its place.

/** @import { Mount } from "../shared/widget.js" */
import { element } from "../shared/dom.js";

/**
 * @typedef {object} VegaView The little of it that is used here.
 * @property {(name: string) => unknown} signal
 * @property {(width: number) => VegaView} width
 * @property {() => Promise<unknown>} runAsync
 */

/** @typedef {(place: HTMLElement, spec: object, options: object) => Promise<{ view: VegaView }>} VegaEmbed */

const TEXT = {
  labelColor: "currentColor",
  titleColor: "currentColor",
  labelFontSize: 12,
  titleFontSize: 14,
  titleFontWeight: "normal",
};
const FAINT = "#96969f40";
const CONFIG = {
  font: "system-ui, sans-serif",
  view: { stroke: null },
  legend: TEXT,
  axis: { ...TEXT, gridColor: FAINT, domainColor: FAINT, tickColor: FAINT },
};

/** @param {Mount<{ title: string, spec: object }>} mount */
export default function chart({ data, parentElement }) {
  return drawChart(parentElement, data);
}

/**
 * @param {HTMLElement} parentElement
 * @param {{ title: string, spec: object }} data
 */
export async function drawChart(parentElement, data) {
  /** @type {VegaEmbed} A script of its own has put it there. */
  const vegaEmbed = Reflect.get(window, "vegaEmbed");
  const place = parentElement.appendChild(element("div"));
  const spec = {
    ...data.spec,
    width: parentElement.clientWidth,
    background: null,
    description: data.title,
    autosize: { type: "fit", contains: "padding" },
  };
  const { view } = await vegaEmbed(place, spec, { actions: false, renderer: "svg", config: CONFIG });
  const fit = () => {
    if (view.signal("width") !== parentElement.clientWidth) view.width(parentElement.clientWidth).runAsync();
  };
  new ResizeObserver(fit).observe(parentElement);
}
