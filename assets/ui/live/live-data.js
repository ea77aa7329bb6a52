// What Python gives the live part, from lrh_core/export/site/live.py, and what its page and its worker tell each other.

/** @import { Geometry, Rows } from "../stage/data.js" */

/**
 * @typedef {object} LiveData
 * @property {string} title The model's, to show.
 * @property {string} model Its name, for a direction's file.
 * @property {string} revision
 * @property {string} address Of the folder that holds the pieces. Empty if they stand beside the page.
 * @property {Record<string, Piece[]>} files Each is its pieces, joined and then unzipped.
 * @property {string[]} concepts Their titles.
 * @property {number[]} ownLayers Those at which a visitor's own examples steer.
 * @property {number} mostTokens Of one text.
 * @property {number} fewestExamples At each end.
 * @property {string} others The name of the low end of a concept that has only a high one.
 * @property {string[]} colours
 * @property {object} format The header of a direction's file.
 * @property {string} stage The stage's HTML.
 * @property {string | null} only In a lesson: the concept along which a sentence is read. Nothing is written there.
 */

/** @typedef {{ sha256: string, bytes: number }} Piece */

/**
 * @typedef {object} Examples
 * @property {string[]} texts
 * @property {number[]} sides 0 or 1.
 * @property {number[]} groups Examples of one group share a fold.
 */

/** @typedef {Examples & { ends: string[], notes: string[] }} OwnExamples */

/**
 * @typedef {object} Wish What the visitor wants to see.
 * @property {string} concept As typed.
 * @property {OwnExamples | null} own In its place.
 * @property {string} prompt
 * @property {string} sentence
 * @property {number | null} strength Null leaves it to the concept.
 * @property {boolean} random Whether the control is on screen, and so is written first.
 */

/** @typedef {{ layer: number, scale: number, offset: number, vector: Float32Array<ArrayBuffer> }} Direction */

/**
 * @typedef {object} Concept
 * @property {string} title
 * @property {string[]} ends
 * @property {string} method
 * @property {number[]} strengths
 * @property {number} strength Where the handle opens.
 * @property {number[] | null} safe
 * @property {string | null} verdict If the app has measured one.
 * @property {string} note How it was taken or made.
 * @property {Direction[]} directions
 * @property {Examples | null} examples
 */

/** @typedef {{ score: number, low: number, high: number }} Estimate */

/**
 * @typedef {object} Scores
 * @property {(Estimate & { shuffled: number })[]} layers
 * @property {Estimate} headline Each fold at the layer that the other folds chose.
 * @property {boolean} found Whether that beats luck.
 * @property {number} best
 * @property {number} cut How many examples were too long to read whole.
 */

/**
 * @typedef {object} View It grows as the worker works. Each of its messages holds the fields that have changed.
 * @property {Concept} [concept]
 * @property {Rows} [rows]
 * @property {Rows} [control]
 * @property {Geometry} [geometry]
 * @property {Geometry} [controlGeometry] Only what differs.
 * @property {Scores} [scores]
 * @property {{ pieces: string[], readings: number[][] }} [sentence] The readings are by layer, and then by piece.
 * @property {string} [status] What the worker is doing. Empty once it has finished.
 * @property {number} [fraction] Of the download.
 * @property {string} [problem]
 */

export class Refusal extends Error {}
