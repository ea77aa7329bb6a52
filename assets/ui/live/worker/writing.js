// Writing some rows after one prompt, each under its own push, as lrh_core/models/text/sampler.py does. The rolls of the
// dice are shared by all rows, but are not Python's, so the app writes other texts for the same prompt.

/** @import { Network, Push } from "./network.js" */
import { uniform } from "./vectors.js";

/** @typedef {{ tokens: number[], text: string, choices: [string, number][], ended: boolean }} Row */

export const MOST_TOKENS = 44;
const LEAST_TOKENS = 14;
const TEMPERATURE = 0.7;
const TOP_K = 40;
const FIRST_CHOICES = 8;
const SENTENCE_END = /(?<!\b(?:Mrs?|Ms|Dr|Prof|St|Mt|No|vs|[A-HJ-Z]|\d{1,2}))[.!?…]+["'”’)]*$/;

/** @returns {Row} */
export function emptyRow() {
  return { tokens: [], text: "", choices: [], ended: false };
}

/**
 * Fill the `rows`, in place. The push begins at the prompt's last token.
 * @param {Network} network
 * @param {number[]} prompt
 * @param {Row[]} rows
 * @param {Push[]} pushes
 * @param {() => void} onToken
 */
export async function write(network, prompt, rows, pushes, onToken) {
  const seed = Math.floor(2 ** 31 * uniform(...prompt));
  let { past } = await network.forward([prompt.slice(0, -1)], { keeps: true });
  let active = rows.map((row, at) => ({ row: Object.assign(row, emptyRow()), push: pushes[at], place: 0 }));
  for (let step = 0; active.length; step += 1) {
    if (!step || active.length < past.tensors["keys.1"].dims[0]) {
      past = network.select(
        past,
        active.map(({ place }) => place),
      );
    }
    const newest = active.map(({ row }) => [row.tokens.at(-1) ?? prompt[prompt.length - 1]]);
    const pass = await network.forward(newest, { past, pushes: active.map(({ push }) => push), keeps: true });
    const logits = await network.logits(active.map((_, at) => pass.stateAt(network.settings.blocks, at, 0)));
    active.forEach(({ row }, at) => {
      const candidates = likeliest(logits[at], TOP_K);
      if (!step) row.choices = firstChoices(network, prompt, logits[at], candidates);
      extend(network, prompt, row, sample(logits[at], candidates, seed, step));
    });
    past = pass.past;
    active = active.map((each, place) => ({ ...each, place })).filter(({ row }) => !row.ended);
    onToken();
  }
}

/**
 * By the Gumbel-max rule. The noise belongs to the token, so two rows agree until a push gives them a reason to differ.
 * @param {Float32Array} logits
 * @param {number[]} candidates
 * @param {number} seed
 * @param {number} step
 */
export function sample(logits, candidates, seed, step) {
  const noisy = candidates.map(
    (token) => logits[token] / TEMPERATURE - Math.log(-Math.log(uniform(seed, step, token))),
  );
  return candidates[noisy.indexOf(Math.max(...noisy))];
}

/**
 * The places of the highest values, the highest first.
 * @param {ArrayLike<number>} values
 * @param {number} count
 */
export function likeliest(values, count) {
  /** @type {number[]} */
  const best = [];
  let least = -Infinity;
  for (let token = 0; token < values.length; token += 1) {
    if (values[token] <= least) continue;
    const place = best.findIndex((other) => values[other] < values[token]);
    best.splice(place < 0 ? best.length : place, 0, token);
    if (best.length > count) best.pop();
    if (best.length === count) least = values[best[count - 1]];
  }
  return best;
}

/** @param {Float32Array} logits */
export function softmax(logits) {
  const highest = logits.reduce((most, logit) => Math.max(most, logit));
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const sum = weights.reduce((total, weight) => total + weight);
  return weights.map((weight) => weight / sum);
}

/**
 * @param {Network} network
 * @param {number[]} prompt
 * @param {Float32Array} logits
 * @param {number[]} candidates
 * @returns {[string, number][]}
 */
function firstChoices(network, prompt, logits, candidates) {
  const probabilities = softmax(logits);
  const label = (/** @type {number} */ token) =>
    network.settings.stops.includes(token) ? "(end)" : network.continuation(prompt, [token]) || "(part of a character)";
  return candidates.slice(0, FIRST_CHOICES).map((token) => [label(token), probabilities[token]]);
}

/**
 * A text ends with a sentence, which is over once the next token has begun another.
 * @param {Network} network
 * @param {number[]} prompt
 * @param {Row} row
 * @param {number} token
 */
function extend(network, prompt, row, token) {
  const text = network.continuation(prompt, [...row.tokens, token]);
  const beginsAnother = /^(?:\n|\s+[^\p{Ll}]|\s+$)/u.test(text.slice(row.text.length));
  const isOver = row.tokens.length >= LEAST_TOKENS && SENTENCE_END.test(row.text) && beginsAnother;
  row.ended = isOver || network.settings.stops.includes(token);
  if (row.ended) return;
  row.tokens.push(token);
  row.ended = row.tokens.length === MOST_TOKENS;
  row.text = row.ended && !SENTENCE_END.test(text) ? `${text.trimEnd()}…` : text;
}
