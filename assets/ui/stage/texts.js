// The steered text beside the unsteered one, and the likeliest first words.

/** @import { StageData } from "./data.js" */
import { element, fill, part } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { sharedLength, tallest, tokensWithoutBlankLines, unsteeredOf, withoutBlankLines } from "./rows.js";

/**
 * All that stays the same while the handle moves.
 * @param {HTMLElement} root
 * @param {StageData} data
 */
export function drawUnsteeredText(root, data) {
  const prompt = data.prompt ?? "";
  const row = unsteeredOf(data);
  part(root, "plainPrompt").textContent = prompt;
  part(root, "steeredPrompt").textContent = prompt;
  fill(part(root, "plain"), tinted(data, row) ?? text(data, row));
  const texts = [...(data.texts ?? []), ...(data.control?.texts ?? [])];
  part(root, "steeredBox").dataset.longest = prompt + tallest(texts.map(withoutBlankLines));
}

/**
 * The words from which it differs from the unsteered text are marked.
 * @param {HTMLElement} root
 * @param {StageData} data
 * @param {number} row
 */
export function drawSteeredText(root, data, row) {
  const steered = text(data, row);
  const tokens = tinted(data, row);
  const shared = sharedLength(steered, text(data, unsteeredOf(data)));
  const silent = !data.writing && !steered.trim();
  fill(part(root, "same"), silent ? " (The model wrote nothing.)" : (tokens ?? steered.slice(0, shared)));
  part(root, "changed").textContent = silent || tokens ? "" : steered.slice(shared);
  drawFirstTokens(root, data, row);
}

/**
 * @param {HTMLElement} root
 * @param {StageData} data
 * @param {number} row
 */
function drawFirstTokens(root, data, row) {
  const choices = data.choices ?? [];
  const unsteered = new Map(choices[unsteeredOf(data)]);
  const highest = Math.max(...choices.map((each) => each[0]?.[1] ?? 0));
  const lines = (choices[row] ?? []).map(([token, probability]) => {
    const bar = element("i", { className: unsteered.has(token) ? "" : "lab-new" });
    bar.style.setProperty("--now", `${(100 * probability) / highest}%`);
    bar.style.setProperty("--before", `${(100 * (unsteered.get(token) ?? 0)) / highest}%`);
    const word = token.replaceAll("\n", "↵").trim() || "(space)";
    const figure = probability < 0.01 ? "<1%" : percent(probability);
    return element("li", {}, element("span", {}, word), bar, element("span", {}, figure));
  });
  fill(part(root, "choices"), lines);
}

/**
 * @param {StageData} data
 * @param {number} row
 */
function text(data, row) {
  return withoutBlankLines(data.texts?.[row] ?? "");
}

/**
 * The row's tokens, each on the colour of its reading; or nothing, if the readings were not asked for.
 * @param {StageData} data
 * @param {number} row
 */
function tinted(data, row) {
  const tints = data.tints?.[row];
  if (!tints) return undefined;
  return tokensWithoutBlankLines(tints.map(([token]) => token)).map((token, at) => {
    const reading = tints[at][1];
    const span = element("span", { className: "lab-token" }, token);
    span.style.cssText = `--tint: ${data.colours[Number(reading > 0)]}; --depth: ${Math.abs(reading)}`;
    return span;
  });
}
