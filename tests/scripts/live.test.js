import assert from "node:assert/strict";
import { test } from "node:test";
import { fromLists, fromTable } from "../../assets/ui/live/own-examples.js";
import { foldsOf, probeLayers } from "../../assets/ui/live/worker/means-probe.js";
import { range, uniform } from "../../assets/ui/live/worker/vectors.js";

// Node 20 lacks this.
Map.groupBy ??= (items, keyOf) =>
  items.reduce((groups, item) => groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]), new Map());

const ROWS = [
  ["Bad, sadly", "no"],
  ["Café was good", "yes"],
  ["Awful", "no"],
  ["Fine", "yes"],
];
const LISTS = [
  { name: "no", lines: "Bad, sadly\nAwful" },
  { name: "yes", lines: "Café was good\nFine" },
];
const lines = (rows, separator) => rows.map((row) => row.map((cell) => `"${cell}"`).join(separator));
const FILES = {
  "with a header": Buffer.from(["text,label", ...lines(ROWS, ",")].join("\n")),
  "with none": Buffer.from(ROWS.map((row) => row.join("\t")).join("\n")),
  "from a German Excel": Buffer.from(`\ufeffsep=;\r\nText;Klasse\r\n${lines(ROWS, ";").join(";\r\n")}\r\n;\r\n`),
  "in UTF-16": Buffer.from(`\ufeff${lines(ROWS, "\t").join("\r\n")}`, "utf16le"),
  "with the labels first": Buffer.from(
    lines(
      ROWS.map((row) => row.toReversed()),
      ",",
    ).join("\r"),
  ),
};

for (const [name, bytes] of Object.entries(FILES)) {
  test(`a table ${name} gives the same two lists`, () =>
    assert.deepEqual(fromTable(new Uint8Array(bytes)), { lists: LISTS, notes: [] }));
}

test("a table that this page cannot read is refused with the cause", () => {
  assert.throws(() => fromTable(Buffer.from("Café,yes\nBad,no", "latin1")), /CSV UTF-8/);
  assert.throws(() => fromTable(Buffer.from("a,b,c\nd,e,f")), /two columns/);
  assert.throws(() => fromTable(Buffer.from("t,l\na,1\nb,2\nc,3")), /that file has 3/);
});

test("a row with no label is counted", () => {
  assert.match(fromTable(Buffer.from("t,l\na,1\nb,2\nc,\nd,1")).notes[0], /1 row/);
});

test("near copies share a fold", () => {
  const low = { name: "", lines: "The soup was very cold today\nRain\nthe soup was very cold!" };
  const { sides, groups } = fromLists([low, { name: "", lines: "Sun\nCake" }], 2);
  const folds = foldsOf(sides, groups);
  assert.equal(folds[0], folds[2]);
  assert.equal(new Set(groups).size, 4);
});

/** Eight layers of noise. The fifth has the two sides this far apart. */
function probed(seed, gap) {
  const sides = range(40).map((row) => row % 2);
  const point = (layer, row) =>
    Float32Array.from(
      range(16),
      (at) => uniform(seed * 8 + layer, row * 16 + at) + (layer === 4 && !at ? gap * sides[row] : 0),
    );
  const states = range(8).map((layer) => range(40).map((row) => point(layer, row)));
  return probeLayers(states, sides, range(40), foldsOf(sides, range(40)));
}

test("a planted direction is found at its layer, and shuffled labels are near chance", () => {
  const { found, best, layers, headline } = probed(0, 3);
  assert.deepEqual([found, best, headline.score], [true, 4, 1]);
  assert.ok(headline.low < 1 && layers[4].shuffled < 0.7);
});

test("noise is found at most one time in ten, though the best of eight layers is taken", () => {
  assert.ok(range(100).filter((seed) => probed(seed, 0).found).length <= 10);
});
