// A Vega-Lite chart in the page's own ink, as wide as its place.
const TEXT = { labelColor: "currentColor", titleColor: "currentColor", labelFontSize: 12, titleFontSize: 14, titleFontWeight: "normal" };
const FAINT = "#96969f40";
const CONFIG = {
  font: "system-ui, sans-serif",
  view: { stroke: null },
  legend: TEXT,
  axis: { ...TEXT, gridColor: FAINT, domainColor: FAINT, tickColor: FAINT },
};

export default async function ({ data, parentElement }) {
  const place = parentElement.appendChild(document.createElement("div"));
  const width = () => parentElement.clientWidth;
  const spec = { ...data.spec, width: width(), background: null, description: data.title, autosize: { type: "fit", contains: "padding" } };
  const { view } = await vegaEmbed(place, spec, { actions: false, renderer: "svg", config: CONFIG });
  new ResizeObserver(() => view.signal("width") === width() || view.width(width()).runAsync()).observe(parentElement);
}
