// Texts as one vector at each layer: the mean over their tokens.

/** @import { Network, Push } from "./network.js" */
/** @import { Vector } from "./vectors.js" */
import { meanOf, norm, quantile, range } from "./vectors.js";

/** More make larger matrix products, and fewer let a new wish in sooner. */
const BATCH_TOKENS = 192;

/**
 * @param {Network} network
 * @param {number[][]} texts As tokens.
 * @param {{ first?: number, pushes?: Push[], onProgress?: (fraction: number) => void }} options Tokens are pushed and
 *   pooled from the position `first` on.
 * @returns {Promise<{ states: Vector[][], norms: number[] }>} By layer, each text's vector and the median token norm.
 */
export async function pooled(network, texts, { first = 1, pushes, onProgress } = {}) {
  const layers = range(network.settings.blocks + 1);
  /** @type {Vector[][]} */
  const states = layers.map(() => []);
  /** @type {number[][]} */
  const norms = layers.map(() => []);
  const waiting = range(texts.length).sort((one, other) => texts[other].length - texts[one].length);
  while (waiting.length) {
    const batch = waiting.splice(0, Math.max(1, Math.floor(BATCH_TOKENS / texts[waiting[0]].length)));
    const rows = batch.map((text) => texts[text]);
    const { stateAt } = await network.forward(rows, {
      pushes: pushes && batch.map((text) => pushes[text]),
      firstPushed: first,
    });
    for (const layer of layers) {
      batch.forEach((text, row) => {
        const tokens = range(texts[text].length - first).map((column) => stateAt(layer, row, first + column));
        states[layer][text] = meanOf(tokens);
        norms[layer].push(...tokens.map(norm));
      });
    }
    onProgress?.(1 - waiting.length / texts.length);
  }
  return { states, norms: norms.map((own) => quantile(own, 0.5)) };
}

/**
 * @param {Network} network
 * @param {number[]} tokens
 * @returns {Promise<{ pieces: string[], states: Vector[][], whole: Vector[] }>} By layer, each piece's vector and the
 *   whole text's. A piece is a token, or several where one character takes several.
 */
export async function byPiece(network, tokens) {
  const { stateAt } = await network.forward([tokens]);
  const layers = range(network.settings.blocks + 1);
  const pieces = [];
  /** @type {number[][]} */
  const columns = [];
  let shown = "";
  let waiting = [];
  for (let column = 1; column < tokens.length; column += 1) {
    const text = network.continuation([tokens[0]], tokens.slice(1, column + 1));
    waiting.push(column);
    if (text.length === shown.length) continue;
    pieces.push(text.slice(shown.length));
    columns.push(waiting);
    shown = text;
    waiting = [];
  }
  const mean = (/** @type {number} */ layer, /** @type {number[]} */ own) =>
    meanOf(own.map((column) => stateAt(layer, 0, column)));
  const every = range(tokens.length).slice(1);
  return {
    pieces,
    states: layers.map((layer) => columns.map((own) => mean(layer, own))),
    whole: layers.map((layer) => mean(layer, every)),
  };
}
