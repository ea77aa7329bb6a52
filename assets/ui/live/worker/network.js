// The model: its tokenizer, and forward passes through the graphs of lrh_core/models/text/browser.

/** @import { Vector } from "./vectors.js" */
import { Refusal } from "../live-data.js";
import { Table } from "./table.js";
import { range } from "./vectors.js";

/** @typedef {(name: string) => Promise<Uint8Array<ArrayBuffer>>} Files */
/** @typedef {Map<number, Vector>} Push What is added at each layer that has one. */
/** @typedef {{ length: number, tensors: Record<string, any> }} Past The keys and values of some equally long rows. */

/**
 * @typedef {object} Settings
 * @property {number} width
 * @property {number} blocks
 * @property {number} context
 * @property {number[][]} groups The layers that each graph gives out.
 * @property {number} keyValueHeads
 * @property {number[]} frequencies RoPE's.
 * @property {number} start
 * @property {number[]} stops
 * @property {{ texts: string[], tokens: number[][], token: number, logit: number }} check
 */

const MOST_THREADS = 4;
const LOGIT_TOLERANCE = 0.05;

/**
 * @param {Files} files
 * @param {string} name
 */
export async function readJson(files, name) {
  return JSON.parse(new TextDecoder().decode(await files(name)));
}

/**
 * @param {Files} files
 * @param {boolean} isTied Whether the head's table is the embedding's too.
 * @param {(fraction: number) => void} onProgress
 */
export async function loadNetwork(files, isTied, onProgress) {
  const script = async (/** @type {string} */ name) =>
    URL.createObjectURL(new Blob([await files(name)], { type: "text/javascript" }));
  // eslint-disable-next-line no-restricted-syntax -- These come from the download, and are not joined with our modules.
  const library = async (/** @type {string} */ name) => import(await script(name));
  const ort = await library("runtime.js");
  ort.env.logLevel = "error";
  ort.env.wasm.wasmPaths = { mjs: await script("runtime-loader.js"), wasm: "runtime.wasm" };
  ort.env.wasm.wasmBinary = await files("runtime.wasm");
  ort.env.wasm.numThreads = crossOriginIsolated ? Math.min(MOST_THREADS, navigator.hardwareConcurrency) : 1;

  /** @type {Settings} */
  const settings = await readJson(files, "model.json");
  const { Tokenizer } = await library("tokenizers.js");
  const tokenizer = new Tokenizer(await readJson(files, "tokenizer.json"), {});
  const options = { logSeverityLevel: 3, enableCpuMemArena: false, enableMemPattern: false };
  const headBytes = await files("head.table");
  const externalData = [{ path: "head.table", data: headBytes }];
  const head = await ort.InferenceSession.create(await files("head.onnx"), { ...options, externalData });
  const blocks = [];
  for (const number of settings.groups.keys()) {
    onProgress((number + 1) / (settings.groups.length + 1));
    blocks.push(await ort.InferenceSession.create(await files(`blocks-${number}.onnx`), options));
  }
  const unembedding = new Table(headBytes, settings.width);
  const embedding = isTied ? unembedding : new Table(await files("embedding.table"), settings.width);
  const network = new Network({ ort, settings, tokenizer, head, blocks, embedding, unembedding });
  await network.check();
  return network;
}

export class Network {
  /** @type {() => Promise<void>} Awaited before every pass. It may throw, to drop work that nobody wants any more. */
  pause = async () => {};

  /**
   * @param {{ ort: any, settings: Settings, tokenizer: any, head: any, blocks: any[], embedding: Table,
   *   unembedding: Table }} parts
   */
  constructor({ ort, settings, tokenizer, head, blocks, embedding, unembedding }) {
    this.ort = ort;
    this.settings = settings;
    this.tokenizer = tokenizer;
    this.head = head;
    this.blocks = blocks;
    this.embedding = embedding;
    this.unembedding = unembedding;
  }

  /** This browser must give the tokens and the numbers that the website's builder got. */
  async check() {
    const { texts, tokens, token, logit } = this.settings.check;
    const sameTokens = texts.every((text, at) => String(this.encode(text)) === String(tokens[at]));
    const [logits] = await this.nextLogits([tokens[0]]);
    if (!(sameTokens && Math.abs(logits[token] - logit) < LOGIT_TOLERANCE)) {
      throw new Refusal("In this browser the model gives wrong numbers, so it is not used. Try another browser.");
    }
  }

  /**
   * The start token, and then the text's own.
   * @param {string} text
   * @returns {number[]}
   */
  encode(text) {
    return [this.settings.start, ...this.tokenizer.encode(text.toWellFormed(), { add_special_tokens: false }).ids];
  }

  /**
   * The text that `added` adds to `before`, less any character whose bytes have not all come yet.
   * @param {number[]} before
   * @param {number[]} added
   * @returns {string}
   */
  continuation(before, added) {
    const decode = (/** @type {number[]} */ tokens) =>
      tokens.length ? this.tokenizer.decode(tokens, { clean_up_tokenization_spaces: false }) : "";
    const context = before.slice(1).slice(-4);
    const whole = decode([...context, ...added]);
    const opening = decode(context);
    return (whole.startsWith(opening) ? whole.slice(opening.length) : decode(added)).replace(/\ufffd+$/, "");
  }

  /**
   * One pass over some rows. Shorter ones are padded at their ends, where no real token looks.
   * @param {number[][]} rows
   * @param {{ past?: Past, pushes?: Push[], firstPushed?: number, keeps?: boolean }} options `pushes` has one for each
   *   row, from the column `firstPushed` on. With `keeps`, the keys and values are returned.
   */
  async forward(rows, { past, pushes = [], firstPushed = 0, keeps = false } = {}) {
    await this.pause();
    const { width, groups, keyValueHeads, frequencies, start } = this.settings;
    const columns = Math.max(...rows.map((row) => row.length));
    const total = (past?.length ?? 0) + columns;
    const shape = [rows.length, columns, width];
    const embedded = new Float32Array(rows.length * columns * width);
    rows.forEach((row, number) => {
      for (const column of range(columns)) {
        embedded.set(this.embedding.row(row[column] ?? start), (number * columns + column) * width);
      }
    });
    const angles = rows.flatMap(() =>
      range(columns).flatMap((column) => frequencies.map((frequency) => (total - columns + column) * frequency)),
    );
    const shared = {
      cos: this.tensor(Float32Array.from(angles, Math.cos), [rows.length, columns, frequencies.length]),
      sin: this.tensor(Float32Array.from(angles, Math.sin), [rows.length, columns, frequencies.length]),
      last: new this.ort.Tensor("int32", new Int32Array(rows.length).fill(total - 1), [rows.length]),
      total: new this.ort.Tensor("int32", Int32Array.of(total), []),
    };
    const empty = this.tensor(new Float32Array(0), [rows.length, keyValueHeads, 0, 2 * frequencies.length]);

    const states = [this.tensor(embedded, shape)];
    /** @type {Past} */
    const present = { length: total, tensors: {} };
    for (const [number, layers] of groups.entries()) {
      const cached = layers.flatMap((layer) => [`keys.${layer}`, `values.${layer}`]);
      const given = Object.fromEntries([
        ...cached.map((name) => [`past_${name}`, past?.tensors[name] ?? empty]),
        ...layers.map((layer) => [`push.${layer}`, this.pushAt(layer, pushes, firstPushed, shape)]),
      ]);
      const wanted = [...layers.map((layer) => `state.${layer}`), ...(keeps ? cached : [])];
      const outputs = await this.blocks[number].run({ residual: states.at(-1), ...shared, ...given }, wanted);
      states.push(...layers.map((layer) => outputs[`state.${layer}`]));
      for (const name of keeps ? cached : []) present.tensors[name] = outputs[name];
    }
    /** @type {(layer: number, row: number, column: number) => Vector} */
    const stateAt = (layer, row, column) =>
      states[layer].data.subarray((row * columns + column) * width, (row * columns + column + 1) * width);
    return { past: present, stateAt };
  }

  /**
   * @param {Vector[]} states Of the last layer.
   * @returns {Promise<Vector[]>}
   */
  async logits(states) {
    const { width } = this.settings;
    const stacked = new Float32Array(states.length * width);
    states.forEach((state, row) => stacked.set(state, row * width));
    const { logits } = await this.head.run({ residual: this.tensor(stacked, [states.length, width]) });
    const vocabulary = logits.dims[1];
    return states.map((_, row) => logits.data.subarray(row * vocabulary, (row + 1) * vocabulary));
  }

  /** @param {number[][]} rows */
  async nextLogits(rows) {
    const { stateAt } = await this.forward(rows);
    return this.logits(rows.map((row, number) => stateAt(this.settings.blocks, number, row.length - 1)));
  }

  /**
   * The keys and values of these rows. A row may be named more than once.
   * @param {Past} past
   * @param {number[]} rows
   * @returns {Past}
   */
  select({ length, tensors }, rows) {
    const selected = Object.entries(tensors).map(([name, { data, dims }]) => {
      const size = data.length / dims[0];
      const copy = new Float32Array(rows.length * size);
      rows.forEach((row, at) => copy.set(data.subarray(row * size, (row + 1) * size), at * size));
      return [name, this.tensor(copy, [rows.length, ...dims.slice(1)])];
    });
    return { length, tensors: Object.fromEntries(selected) };
  }

  /**
   * @param {number} layer
   * @param {Push[]} pushes
   * @param {number} firstPushed
   * @param {number[]} shape
   */
  pushAt(layer, pushes, firstPushed, shape) {
    const [rows, columns, width] = shape;
    if (!pushes.some((push) => push.has(layer))) return this.tensor(new Float32Array(width), [1, 1, width]);
    const values = new Float32Array(rows * columns * width);
    pushes.forEach((push, row) => {
      const vector = push.get(layer);
      for (let column = firstPushed; vector && column < columns; column += 1) {
        values.set(vector, (row * columns + column) * width);
      }
    });
    return this.tensor(values, shape);
  }

  /**
   * @param {Float32Array} values
   * @param {number[]} shape
   */
  tensor(values, shape) {
    return new this.ort.Tensor("float32", values, shape);
  }
}
