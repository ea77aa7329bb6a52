// The probe by difference of means, held out, beside shuffled labels. It follows lrh_core/methods/probing/probes.py.

/** @import { Estimate, Scores } from "../live-data.js" */
/** @import { Vector } from "./vectors.js" */
import { average, dot, meanOf, minus, quantile, range, shuffled, uniform } from "./vectors.js";

const FOLDS = 5;
const SHUFFLES = 3;
const RESAMPLES = 500;
const PERMUTATIONS = 1000;
const SIGNIFICANCE = 0.01;
const CHANCE = 0.5;

/**
 * Each example's fold. A group stays together, and goes to the fold that has fewest of its kind.
 * @param {number[]} sides
 * @param {number[]} groups
 */
export function foldsOf(sides, groups) {
  const counts = range(FOLDS).map(() => [0, 0]);
  const members = shuffled([...Map.groupBy(range(sides.length), (row) => groups[row]).values()], 0);
  const folds = sides.map(() => 0);
  for (const rows of members.sort((one, other) => other.length - one.length)) {
    const crowding = counts.map((own) => average(rows.map((row) => own[sides[row]])));
    const fold = crowding.indexOf(Math.min(...crowding));
    for (const row of rows) {
      folds[row] = fold;
      counts[fold][sides[row]] += 1;
    }
  }
  return folds;
}

/**
 * From the low end's mean to the high end's, and the point midway. Null if the rows lack an end.
 * @param {Vector[]} x
 * @param {number[]} sides
 * @param {number[]} rows
 */
export function arrowOf(x, sides, rows = range(x.length)) {
  const ends = [0, 1].map((side) => rows.filter((row) => sides[row] === side).map((row) => x[row]));
  if (!ends.every((end) => end.length)) return null;
  const [low, high] = ends.map(meanOf);
  return { arrow: minus(high, low), origin: meanOf([low, high]) };
}

/**
 * How far each of the `rows` lies along the arrow of the other folds' rows, from their middle.
 * @param {Vector[]} x
 * @param {number[]} sides
 * @param {number[]} folds
 * @param {number[]} rows
 */
export function heldOut(x, sides, folds, rows = range(x.length)) {
  const along = x.map(() => 0);
  for (const [fold, tested] of Map.groupBy(rows, (row) => folds[row])) {
    const found = arrowOf(
      x,
      sides,
      rows.filter((row) => folds[row] !== fold),
    );
    const length = found && Math.sqrt(dot(found.arrow, found.arrow));
    if (!found || !length) continue;
    const middle = dot(found.origin, found.arrow);
    for (const row of tested) along[row] = (dot(x[row], found.arrow) - middle) / length;
  }
  return along;
}

/**
 * Balanced accuracy on these rows, which may repeat.
 * @param {number[]} along
 * @param {number[]} sides
 * @param {number[]} rows
 */
function score(along, sides, rows = range(sides.length)) {
  const right = [0, 0];
  const counts = [0, 0];
  for (const row of rows) {
    counts[sides[row]] += 1;
    right[sides[row]] += Number(Number(along[row] > 0) === sides[row]);
  }
  return average([0, 1].filter((side) => counts[side]).map((side) => right[side] / counts[side]));
}

/**
 * The highest score. Among equals, the layer nearest the middle.
 * @param {number[]} scores
 */
function bestLayer(scores) {
  const fromTheMiddle = (/** @type {number} */ layer) => Math.abs(layer - (scores.length - 1) / 2);
  const tied = range(scores.length).filter((layer) => scores[layer] > Math.max(...scores) - 1e-9);
  return tied.reduce((best, layer) => (fromTheMiddle(layer) < fromTheMiddle(best) ? layer : best));
}

/**
 * @param {Vector[][]} states By layer, each example's.
 * @param {number[]} sides
 * @param {number[]} groups
 * @param {number[]} folds
 * @returns {Omit<Scores, "cut">}
 */
export function probeLayers(states, sides, groups, folds) {
  const members = [...Map.groupBy(range(sides.length), (row) => groups[row]).values()];
  const resamples = range(RESAMPLES).map((resample) =>
    members.flatMap((_, draw) => members[Math.floor(members.length * uniform(resample, draw))]),
  );

  /**
   * Where all are right, a bootstrap would be sure of it. So the range starts at Clopper and Pearson's bound at most.
   * @param {number[]} along
   * @returns {Estimate}
   */
  function estimate(along) {
    const whole = score(along, sides);
    const resampled = resamples.map((rows) => score(along, sides, rows));
    const low = Math.min(whole, quantile(resampled, 0.025), 0.025 ** (1 / members.length));
    return { score: whole, low, high: Math.max(whole, quantile(resampled, 0.975)) };
  }

  const shuffles = range(SHUFFLES).map((seed) => shuffled(sides, seed + 1));
  const alongs = states.map((x) => heldOut(x, sides, folds));
  const layers = states.map((x, layer) => ({
    ...estimate(alongs[layer]),
    shuffled: average(shuffles.map((labels) => score(heldOut(x, labels, folds), labels))),
  }));
  const chosen = range(FOLDS).map((fold) => {
    const others = range(sides.length).filter((row) => folds[row] !== fold);
    return bestLayer(states.map((x) => score(heldOut(x, sides, folds, others), sides, others)));
  });
  const nested = folds.map((fold, row) => alongs[chosen[fold]][row]);
  const headline = estimate(nested);
  const asGood = range(PERMUTATIONS).filter((seed) => score(shuffled(nested, seed), sides) >= headline.score);
  const luck = Math.max(CHANCE, average(layers.map((layer) => layer.shuffled)));
  const found = headline.low > luck && asGood.length <= SIGNIFICANCE * PERMUTATIONS;
  return { layers, headline, found, best: bestLayer(layers.map((layer) => layer.score)) };
}
