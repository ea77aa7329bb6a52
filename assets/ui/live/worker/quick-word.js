// A typed word's quick direction, as lrh_core/tools/steer/words.py and prior.py find it. A stored Jacobian for each layer
// stands in for the backward pass.

/** @import { Direction } from "../live-data.js" */
/** @import { Network } from "./network.js" */
/** @import { Table } from "./table.js" */
import { addTo, dot, meanOf, minus, range, unit } from "./vectors.js";
import { likeliest, softmax } from "./writing.js";

/**
 * @typedef {object} WordSettings From lrh_core/tools/steer/word_tables.py.
 * @property {string[]} questions
 * @property {number[]} usualLogs
 * @property {number} associates
 * @property {number} ownShare
 * @property {number[]} ownLengths
 * @property {string} method
 * @property {number[]} strengths
 * @property {number} strength
 * @property {Omit<Direction, "vector">[]} directions
 */

const CANDIDATES = 400;
const OWN_FORMS = 3;

export class QuickWords {
  /**
   * @param {Network} network
   * @param {WordSettings} settings
   * @param {Table} table
   */
  constructor(network, settings, table) {
    this.network = network;
    this.settings = settings;
    this.table = table;
    const { unembedding } = network;
    this.meanOutput = range(unembedding.rows).reduce(
      (sum, token) => addTo(sum, unembedding.row(token), 1 / unembedding.rows),
      new Float32Array(table.width),
    );
  }

  /**
   * @param {string} word
   * @returns {Promise<{ directions: Direction[], associates: string[] }>}
   */
  async find(word) {
    const { settings, table } = this;
    const { aim, associates } = await this.lexicon(word);
    const { width } = table;
    const wanted = addTo(new Float32Array(width), this.meanOutput, -1);
    for (const [token, weight] of aim) addTo(wanted, this.network.unembedding.row(token), weight);
    const layers = settings.directions.length;
    const directions = settings.directions.map((direction, at) => {
      const gradient = Float32Array.from(range(width), (row) => dot(table.row(at * width + row), wanted));
      const own = unit(minus(unit(gradient), table.row(layers * width + layers + at)));
      return { ...direction, vector: unit(addTo(table.row(layers * width + at), own, settings.ownLengths[at])) };
    });
    return { directions, associates };
  }

  /**
   * The tokens that the model expects after questions about the word, and not after vague ones.
   * @param {string} word
   */
  async lexicon(word) {
    const { network, settings } = this;
    const questions = settings.questions.map((question) => network.encode(question.replace("{}", () => word)));
    const probabilities = meanOf((await network.nextLogits(questions)).map(softmax));
    const lifts = probabilities.map((probability, token) => Math.log(probability + 1e-30) - settings.usualLogs[token]);
    const least = Math.min(2, lifts.reduce((most, lift) => Math.max(most, lift)) - 0.5);
    const scores = probabilities.map(
      (probability, token) => Math.sqrt(probability) * Math.max(0, lifts[token] - least),
    );
    const candidates = likeliest(scores, CANDIDATES).filter((token) => scores[token] > 0);
    const before = network.encode("a");
    const spelt = candidates.map((token) => ({ token, text: network.continuation(before, [token]) }));
    const whole = spelt.filter(({ text }) => /^ \p{L}{3,}$/u.test(text));
    const words = whole.length ? whole : spelt;
    const stems = word
      .split(/\s+/)
      .filter((piece) => piece.length > 3 || piece === word)
      .map((piece) => piece.toLowerCase().slice(0, 5).replace(/s$/, ""));
    const typed = words.filter(({ text }) => stems.some((stem) => text.trim().toLowerCase().startsWith(stem)));
    const linked = words.filter((each) => !typed.includes(each)).slice(0, settings.associates);
    const parts = [
      { tokens: typed.slice(0, OWN_FORMS), share: settings.ownShare },
      { tokens: linked, share: 1 - settings.ownShare },
    ].filter(({ tokens }) => tokens.length);
    const shares = parts.reduce((sum, { share }) => sum + share, 0);
    const aim = parts.flatMap(({ tokens, share }) => {
      const total = tokens.reduce((sum, { token }) => sum + scores[token], 0);
      return tokens.map(({ token }) => [token, ((share / shares) * scores[token]) / total]);
    });
    return { aim, associates: [...new Set(linked.map(({ text }) => text.trim().toLowerCase()))].slice(0, 6) };
  }
}
