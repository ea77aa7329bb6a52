// The little algebra and chance that the live part needs.

/** @typedef {Float32Array<ArrayBuffer>} Vector */

/**
 * @param {ArrayLike<number>} one
 * @param {ArrayLike<number>} other
 */
export function dot(one, other) {
  let sum = 0;
  for (let at = 0; at < one.length; at += 1) sum += one[at] * other[at];
  return sum;
}

/** @param {Vector} vector */
export function norm(vector) {
  return Math.sqrt(dot(vector, vector));
}

/**
 * Add a multiple of `step` to `target`, in place.
 * @param {Vector} target
 * @param {ArrayLike<number>} step
 * @param {number} times
 */
export function addTo(target, step, times = 1) {
  for (let at = 0; at < target.length; at += 1) target[at] += times * step[at];
  return target;
}

/**
 * @param {Vector} one
 * @param {Vector} other
 */
export function minus(one, other) {
  return addTo(one.slice(), other, -1);
}

/**
 * Zero stays zero.
 * @param {Vector} vector
 */
export function unit(vector) {
  return addTo(new Float32Array(vector.length), vector, 1 / (norm(vector) || 1));
}

/** @param {Vector[]} vectors */
export function meanOf(vectors) {
  return vectors.reduce((sum, vector) => addTo(sum, vector, 1 / vectors.length), new Float32Array(vectors[0].length));
}

/** @param {number[]} values */
export function average(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/**
 * @param {number[]} values
 * @param {number} share
 */
export function quantile(values, share) {
  const sorted = Float64Array.from(values).sort();
  const place = share * (sorted.length - 1);
  const below = Math.floor(place);
  return sorted[below] + (place - below) * (sorted[Math.ceil(place)] - sorted[below]);
}

/** @param {number} count */
export function range(count) {
  return Array.from({ length: count }, (_, at) => at);
}

/**
 * A number between 0 and 1 that depends on these whole numbers alone. Each is mixed in by MurmurHash3's finaliser.
 * @param {...number} numbers
 */
export function uniform(...numbers) {
  let state = 0x9e3779b9;
  for (const number of numbers) {
    state = Math.imul(state ^ number, 0x9e3779b1) + 1;
    state = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    state = Math.imul(state ^ (state >>> 13), 0xc2b2ae35);
    state ^= state >>> 16;
  }
  return ((state >>> 0) + 0.5) / 2 ** 32;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} seed
 */
export function shuffled(items, seed) {
  return range(items.length)
    .sort((one, other) => uniform(seed, one) - uniform(seed, other))
    .map((at) => items[at]);
}

/**
 * A unit vector that is equally likely to point anywhere, by the Box-Muller transform.
 * @param {number} width
 * @param {number} seed
 */
export function randomDirection(width, seed) {
  const normal = (/** @type {number} */ at) =>
    Math.sqrt(-2 * Math.log(uniform(seed, at, 0))) * Math.cos(2 * Math.PI * uniform(seed, at, 1));
  return unit(Float32Array.from(range(width), normal));
}
