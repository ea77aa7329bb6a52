// The one rule, as a sentence with two lists in it.

/** @import { Act, ChatData, Gauge } from "./chat-data.js" */
import { button, element, fill } from "../shared/dom.js";
import { quiet } from "./thread.js";

/**
 * @param {HTMLElement} root
 * @param {ChatData} data
 * @param {Act} act
 */
export function drawRule(root, data, act) {
  const gauges = data.gauges.filter((gauge) => gauge.ready);
  const drawn = JSON.stringify([data.rule, gauges.map((gauge) => gauge.id)]);
  if (root.dataset.drawn === drawn) return;
  root.dataset.drawn = drawn;
  if (!data.rule) {
    const set = button("Set a rule", () => act({ kind: "rule", rule: firstRule(gauges) }));
    fill(root, !data.alone && gauges.length > 0 && set);
    return;
  }
  const focused = [...root.querySelectorAll("select")].findIndex((list) => list === document.activeElement);
  const lists = [
    endList(gauges, data.rule.slice(0, 2), "When a message reads as"),
    endList(gauges, data.rule.slice(2), "Push towards"),
  ];
  for (const list of lists) {
    list.disabled = data.alone;
    list.onchange = () => act({ kind: "rule", rule: lists.flatMap((each) => JSON.parse(each.value)) });
  }
  const follows = gauges.find((gauge) => gauge.id === data.rule?.[0])?.follows;
  const remove = !data.alone && quiet("Remove the rule", () => act({ kind: "rule", rule: null }));
  const doubt = follows && element("p", { className: "lab-small" }, `That gauge is greyed: it follows ${follows}.`);
  fill(root, "When a message reads as ", lists[0], ", push towards ", lists[1], ". ", remove, doubt);
  lists[focused]?.focus();
}

/**
 * From the first gauge of who is asking that holds up, to the last gauge of all.
 * @param {Gauge[]} gauges
 */
function firstRule(gauges) {
  const when = gauges.find((gauge) => gauge.speaker && !gauge.follows) ?? gauges[0];
  return [when.id, 1, gauges[gauges.length - 1].id, 1];
}

/**
 * @param {Gauge[]} gauges
 * @param {(string | number)[]} chosen A gauge and its end.
 * @param {string} label
 */
function endList(gauges, chosen, label) {
  const groups = gauges.map((gauge) => {
    const sides = gauge.oneEnded ? [1] : [-1, 1];
    const options = sides.map((side) =>
      element("option", { value: JSON.stringify([gauge.id, side]) }, gauge.ends[Number(side > 0)]),
    );
    return element("optgroup", { label: gauge.title }, options);
  });
  const list = element("select", { ariaLabel: label }, groups);
  list.value = JSON.stringify(chosen);
  return list;
}
