// Each layer's plane and the cloud in it, as lrh_core/methods/plane.py and lrh_core/tools/steer/geometry.py have them.

/** @import { Frame, Geometry, Place } from "../../stage/data.js" */
/** @import { Direction, Examples, Scores } from "../live-data.js" */
/** @import { Vector } from "./vectors.js" */
import { arrowOf, heldOut } from "./means-probe.js";
import {
  addTo,
  average,
  dot,
  meanOf,
  minus,
  norm,
  quantile,
  randomDirection,
  range,
  shuffled,
  unit,
} from "./vectors.js";

/** @typedef {{ origin: Vector, along: Vector, across: Vector, length: number }} Plane */

const ALONG_THE_ARROW = 0.01;
const MOST_HEIGHT = 0.4;
const MOST_POINTS = 200;
const POWER_STEPS = 20;
const STEPS_TO_AN_ARROW = 100;
const FEW_LAYERS = 4;
const NEARLY_AS_CLEAR = 0.05;

/**
 * What is left of a vector at right angles to some orthonormal ones.
 * @param {Vector} vector
 * @param {Vector[]} basis
 */
function rejection(vector, basis) {
  return basis.reduce((rest, axis) => addTo(rest, axis, -dot(rest, axis)), vector.slice());
}

/** @param {number[]} values */
function spread(values) {
  return quantile(values, 0.9) - quantile(values, 0.1);
}

/**
 * The plane of the arrow and of the largest thing that is left, tilted so that each push shows at its true angle.
 * @param {Vector[]} x
 * @param {number[]} sides
 * @param {Vector[]} pushes
 * @param {number[] | null} like The examples' heights at the layer before, with which the new ones are to agree.
 * @returns {Plane}
 */
export function fitPlane(x, sides, pushes, like) {
  const { arrow, origin } = /** @type {NonNullable<ReturnType<typeof arrowOf>>} */ (arrowOf(x, sides));
  const basis = [unit(arrow)];
  const across = new Float32Array(arrow.length);
  for (const push of pushes) {
    const sideways = rejection(unit(push), basis.slice(0, 1));
    const fresh = rejection(unit(sideways), basis);
    if (norm(sideways) <= ALONG_THE_ARROW || norm(fresh) <= ALONG_THE_ARROW) continue;
    basis.push(unit(fresh));
    addTo(across, unit(fresh), (1 - dot(across, unit(sideways))) / norm(fresh));
  }
  const centred = x.map((vector) => minus(vector, origin));
  const component = leadingComponent(centred.slice(0, MOST_POINTS).map((vector) => unit(rejection(vector, basis))));
  const heights = centred.map((vector) => dot(vector, component));
  const agreement = average(heights.map((height, row) => (like ? Math.sign(height * like[row]) : height ** 3)));
  const room = MOST_HEIGHT * spread(centred.map((vector) => dot(vector, basis[0])));
  const shrink = room > 0 && room < spread(heights) ? room / spread(heights) : 1;
  addTo(across, component, agreement < 0 ? -shrink : shrink);
  return { origin, along: basis[0], across, length: norm(arrow) || 1 };
}

/**
 * By power iteration.
 * @param {Vector[]} rows
 */
function leadingComponent(rows) {
  const mean = meanOf(rows);
  const centred = rows.map((row) => minus(row, mean));
  let component = randomDirection(mean.length, 0);
  for (let step = 0; step < POWER_STEPS; step += 1) {
    const before = component;
    component = unit(centred.reduce((sum, row) => addTo(sum, row, dot(row, before)), new Float32Array(mean.length)));
  }
  return component;
}

/**
 * In hundredths of the arrow.
 * @param {Plane} plane
 * @param {Vector} state
 * @returns {Place}
 */
export function placeIn({ origin, along, across, length }, state) {
  const centred = minus(state, origin);
  return [(STEPS_TO_AN_ARROW * dot(centred, along)) / length, (STEPS_TO_AN_ARROW * dot(centred, across)) / length];
}

/**
 * In degrees. Null at a layer that is not pushed.
 * @param {Plane} plane
 * @param {Direction[]} directions
 * @param {number} layer
 */
export function angleAt(plane, directions, layer) {
  const pushed = directions.find((direction) => direction.layer === layer);
  return pushed
    ? Math.round((180 / Math.PI) * Math.acos(Math.max(-1, Math.min(1, dot(pushed.vector, plane.along)))))
    : null;
}

/**
 * A push is carried on to the later layers, so their planes keep its tilt.
 * @param {Vector[][]} states
 * @param {number[]} sides
 * @param {Direction[][]} pushed The concept's directions, and the control's.
 */
export function fitPlanes(states, sides, pushed) {
  /** @type {Vector[]} */
  let sideways = [];
  /** @type {number[] | null} */
  let heights = null;
  return states.map((x, layer) => {
    const here = pushed.flat().filter((direction) => direction.layer === layer);
    const arrow = here.length ? arrowOf(x, sides)?.arrow : null;
    if (arrow) {
      sideways = here
        .map(({ vector }) => rejection(vector, [unit(arrow)]))
        .filter((rest) => norm(rest) > ALONG_THE_ARROW);
    }
    const plane = fitPlane(x, sides, sideways, heights);
    heights = x.map((state) => placeIn(plane, state)[1]);
    return plane;
  });
}

/**
 * Along the arrow, each example is placed by the folds that do not hold it.
 * @param {{ states: Vector[][], planes: Plane[], folds: number[], scores: Scores }} study
 * @param {Examples} examples
 * @param {Direction[]} directions
 * @returns {Geometry}
 */
export function cloud({ states, planes, folds, scores }, { texts, sides }, directions) {
  const drawn = shuffled(range(texts.length), 0).slice(0, MOST_POINTS);
  /** @type {Frame[]} */
  const frames = planes.map((plane, layer) => {
    const along = heldOut(states[layer], sides, folds);
    /** @type {Place[]} */
    const places = states[layer].map((state, row) => [
      (STEPS_TO_AN_ARROW * along[row]) / plane.length,
      placeIn(plane, state)[1],
    ]);
    const ends = [0, 1].map((side) => places.filter((_, row) => sides[row] === side));
    const angle = angleAt(plane, directions, layer);
    return {
      layer,
      score: scores.layers[layer].score,
      found: scores.found && scores.layers[layer].low > 0.5,
      pushed: angle !== null,
      points: drawn.map((row) => places[row]),
      means: ends.map((end) => [average(end.map(([x]) => x)), average(end.map(([, y]) => y))]),
      angle,
      states: null,
      landings: null,
    };
  });
  const pushed = frames.filter((frame) => frame.pushed);
  const clearest = Math.max(...pushed.map((frame) => frame.score ?? 0));
  const clear = pushed.filter((frame) => (frame.score ?? 0) >= clearest - NEARLY_AS_CLEAR);
  const first = clear.at(pushed.length > Math.max(FEW_LAYERS, frames.length / 2) ? -1 : 0);
  const shown = { sides: drawn.map((row) => sides[row]), texts: drawn.map((row) => texts[row].slice(0, 160)) };
  return { examples: shown, frames, layer: first?.layer ?? scores.best, chance: 0.5 };
}
