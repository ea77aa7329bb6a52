// From what a visitor typed to a concept: one that came with the website, or else a quick direction for the word.

/** @import { Concept, LiveData } from "../live-data.js" */
/** @import { Files, Network } from "./network.js" */
import { Refusal } from "../live-data.js";
import { readJson } from "./network.js";
import { QuickWords } from "./quick-word.js";
import { Table } from "./table.js";
import { unit } from "./vectors.js";

/** @typedef {Concept & { names: string[], isStyle: boolean, firstRow: number }} Listed Its directions lack vectors. */

const MOST_CHARACTERS = 120;
const STYLE = /^(?:in )?(?:the )?(?:style|voice) of |^style: ?|[ -]style$/;

/**
 * Equal for names that differ only in case, hyphens or an article.
 * @param {string} name
 */
function plain(name) {
  const folded = name.normalize("NFKC").toLowerCase().replaceAll("-", " ").replaceAll("’", "'");
  return folded
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^word:/, "")
    .replace(/^(?:an?|the) /, "");
}

/**
 * @param {LiveData} data
 * @param {Files} files
 * @param {Network} network
 * @returns {Promise<(typed: string) => Promise<Concept>>}
 */
export async function conceptFinder(data, files, network) {
  const { width } = network.settings;
  /** @type {Listed[]} */
  const listed = await readJson(files, "concepts.json");
  const vectors = new Table(await files("concepts.table"), width);
  /** @type {QuickWords | null} */
  let quick = null;

  /** @param {string} name */
  const named = (name) =>
    listed.find(({ title }) => plain(title) === name) ?? listed.find(({ names }) => names.map(plain).includes(name));

  /**
   * @param {Listed} found
   * @param {string} typed
   */
  function completed(found, typed) {
    const directions = found.directions.map((each, at) => ({
      ...each,
      vector: unit(vectors.row(found.firstRow + at)),
    }));
    const note = plain(typed) === plain(found.title) ? "" : `“${typed}” is taken as “${found.title}”.`;
    return { ...found, directions, note };
  }

  /** @param {string} word */
  async function ofWord(word) {
    if (!data.files["words.json"])
      throw new Refusal("This model knows only the listed concepts here. Choose one, or add your own examples.");
    quick ??= new QuickWords(
      network,
      await readJson(files, "words.json"),
      new Table(await files("words.table"), width),
    );
    const { directions, associates } = await quick.find(word);
    const { method, strengths, strength } = quick.settings;
    const note = `This is a quick direction for the subject “${word}”, which the model links with ${associates.join(", ")}.`;
    const untested = { safe: null, verdict: null, examples: null };
    return { title: word, ends: [data.others, word], method, strengths, strength, note, directions, ...untested };
  }

  return async (typed) => {
    const name = plain(typed);
    const found = named(name);
    if (found) return completed(found, typed);
    if (STYLE.test(name)) {
      const style = named(plain(name.replace(STYLE, "")));
      if (style?.isStyle) return completed(style, typed);
      throw new Refusal(
        `“${typed}” is not a style that this website has. Choose a listed one, or add sentences in it as your own examples.`,
      );
    }
    if (/\s(?:vs\.?|versus)\s/.test(name))
      throw new Refusal("Two opposites need the app. Type one subject, or add examples of both as your own.");
    if (typed.length > MOST_CHARACTERS || !/[\p{L}\p{N}]/u.test(typed)) {
      throw new Refusal(`A concept is a word or a few, of up to ${MOST_CHARACTERS} characters, such as “puffins”.`);
    }
    return ofWord(typed.trim().replace(/^about /i, ""));
  };
}
