// A visitor's own examples, from two lists or a table of two columns. Anything less plain is left to the app.

/** @import { OwnExamples } from "./live-data.js" */
import { counted } from "../shared/format.js";
import { Refusal } from "./live-data.js";

/** @typedef {{ name: string, lines: string }} List */

const MOST_EXAMPLES = 1000;
export const MOST_BYTES = 2_000_000;
/** Texts that share this much of their words are near copies, and are never tested on each other. */
const NEARLY_THE_SAME = 0.6;
const SEPARATORS = ["\t", ";", ","];
const NEEDS_THE_APP = "The app reads many more kinds of file.";

/**
 * @param {List[]} lists The low end's first.
 * @param {number} fewest At each end.
 * @returns {OwnExamples}
 */
export function fromLists(lists, fewest) {
  const ends = lists.map(({ name }, side) => name.trim() || ["first list", "second list"][side]);
  if (ends[0].toLowerCase() === ends[1].toLowerCase())
    throw new Refusal("The two lists have the same name. Change one.");
  const byEnd = lists.map(({ lines }) =>
    lines
      .split(/\r\n|[\r\n]/)
      .map((line) => line.trim())
      .filter(Boolean),
  );
  const texts = byEnd.flat();
  if (texts.length > MOST_EXAMPLES) {
    throw new Refusal(
      `That is ${texts.length} examples, and this page takes ${MOST_EXAMPLES}. Give fewer, or use the app.`,
    );
  }
  const sides = byEnd.flatMap((own, side) => own.map(() => side));
  const groups = groupsOf(texts);
  ends.forEach((end, side) => {
    const distinct = new Set(groups.filter((_, row) => sides[row] === side)).size;
    if (distinct >= fewest) return;
    const has = counted(distinct, distinct < byEnd[side].length ? "clearly different example" : "example");
    throw new Refusal(`“${end}” has ${has}. Give at least ${fewest}, one on each line.`);
  });
  return { texts, sides, groups, ends, notes: [] };
}

/**
 * A number for each text, which near copies share.
 * @param {string[]} texts
 */
function groupsOf(texts) {
  const words = texts.map((text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [text]));
  let groups = texts.map((_, row) => row);
  words.forEach((own, row) => {
    for (let earlier = 0; earlier < row; earlier += 1) {
      let shared = 0;
      for (const word of own) shared += Number(words[earlier].has(word));
      if (shared < NEARLY_THE_SAME * (own.size + words[earlier].size - shared)) continue;
      const [from, to] = [groups[row], groups[earlier]];
      groups = groups.map((group) => (group === from ? to : group));
    }
  });
  return groups;
}

/**
 * A column of texts beside one of two labels, or two columns of texts under their names.
 * @param {Uint8Array} bytes
 * @returns {{ lists: List[], notes: string[] }}
 */
export function fromTable(bytes) {
  const text = decoded(bytes).replace(/^sep=.\r?\n/i, "");
  const tables = SEPARATORS.map((separator) => rowsOf(text, separator));
  const rows = tables.find((table) => table?.length && table.every((row) => row.length <= 2) && table[0].length === 2);
  if (!rows)
    throw new Refusal(
      `This page takes a CSV file with two columns in every row: the texts and their labels. ${NEEDS_THE_APP}`,
    );
  const [first, ...rest] = rows.map(([one, other = ""]) =>
    [one, other].map((cell) => cell.replace(/\s+/g, " ").trim()),
  );
  const labelsIn = (/** @type {number} */ column) =>
    new Set(rest.map((row) => row[column].toLowerCase()).filter(Boolean));
  const column = [1, 0].find((each) => labelsIn(each).size === 2);
  if (column === undefined) {
    const count = Math.min(labelsIn(0).size, labelsIn(1).size);
    const areSentences = [0, 1].every(
      (each) => labelsIn(each).size > rest.length / 2 && rest.some((row) => row[each].includes(" ")),
    );
    if (!areSentences) throw new Refusal(`This page takes two labels, and that file has ${count}. ${NEEDS_THE_APP}`);
    const lists = first.map((name, each) => ({ name, lines: rest.map((row) => row[each]).join("\n") }));
    return { lists, notes: ["Each column was taken as one list, with its name in the first row."] };
  }
  const labels = [...labelsIn(column)].sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
  const labelled = labels.includes(first[column].toLowerCase()) ? [first, ...rest] : rest;
  const lists = labels.map((label) => {
    const own = labelled.filter((row) => row[column].toLowerCase() === label);
    return { name: own[0][column], lines: own.map((row) => row[1 - column]).join("\n") };
  });
  const incomplete = labelled.filter((row) => !row.every(Boolean)).length;
  return { lists, notes: incomplete ? [`Left out for lack of a text or a label: ${counted(incomplete, "row")}.`] : [] };
}

/** @param {Uint8Array} bytes */
function decoded(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[String(bytes.slice(0, 2))] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal(
      `This page reads only plain text in Unicode. In Excel, save the file as “CSV UTF-8”. ${NEEDS_THE_APP}`,
    );
  }
}

/**
 * The rows that are not blank, less any empty cells at their ends. A quotation mark that opens no whole cell is text.
 * @param {string} text
 * @param {string} separator
 */
function rowsOf(text, separator) {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${separator}\\r\\n]*))(${separator}|\\r\\n|\\r|\\n|$)`, "y");
  /** @type {string[][]} */
  const rows = [[]];
  while (cell.lastIndex < text.length) {
    const [, quoted, bare, end] = cell.exec(text) ?? [];
    rows[rows.length - 1].push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== separator) rows.push([]);
  }
  return rows.map((row) => row.slice(0, row.findLastIndex((each) => each.trim()) + 1)).filter((row) => row.length);
}
