// What Python gives the chat, from lrh_core/tools/chat/view.py and lrh_core/ui/chat/talk.py.

/**
 * @typedef {object} Turn
 * @property {string[]} pieces
 * @property {Record<string, (number | null)[]>} readings By gauge, for each piece. A gauge may not have read it yet.
 * @property {Record<string, number | null>} means
 */

/** @typedef {Turn & { note: string, pushed: boolean, fired: boolean }} Answer */

/**
 * @typedef {object} Exchange
 * @property {Turn} message
 * @property {Answer | null} answer
 * @property {Answer | null} [other] The version that stands beside the last answer.
 */

/**
 * @typedef {object} Gauge Until it is `ready`, it has only a title, and its job or its problem.
 * @property {string} id
 * @property {string} title
 * @property {boolean} ready
 * @property {[string, string]} ends
 * @property {boolean} oneEnded
 * @property {boolean} speaker Whether it reads only the user's turns.
 * @property {string} follows What it follows instead, if it does not hold up.
 * @property {string} evidence
 * @property {string} [problem]
 * @property {number} [job]
 */

/** @typedef {[string, number, string, number]} Rule A gauge and its end, and then a gauge and the end to push to. */

/**
 * @typedef {object} ChatData
 * @property {Exchange[]} exchanges
 * @property {Gauge[]} gauges
 * @property {string} caution
 * @property {number} high The reading from which a turn counts as at an end.
 * @property {[string, string]} colours
 * @property {Rule | null} [rule]
 * @property {boolean} alone Whether there is no server. The fields below are for when there is one.
 * @property {number} [handled] The number of the last action that the server has heard of.
 * @property {number | null} [writing] The number of the job that is writing the last answer.
 * @property {[string, number] | null} [lever] The gauge that is pushed, and how far.
 * @property {string} [problem]
 * @property {boolean} [refused] Whether the problem is that the last action was refused.
 * @property {boolean} [canBringBack]
 * @property {string[]} [offered]
 * @property {string[]} [suggestions]
 */

/** @typedef {(action: { kind: string } & Record<string, unknown>) => void} Act Tells the server. */

/** @param {Turn} turn */
export function textOf(turn) {
  return turn.pieces.join("");
}

/**
 * The mean of each turn that the gauge has read, in order.
 * @param {Exchange[]} exchanges
 * @param {Gauge} gauge
 */
export function byTurn(exchanges, gauge) {
  const turns = exchanges.flatMap(({ message, answer }) => [
    { mean: message.means[gauge.id], byUser: true },
    { mean: gauge.speaker ? null : answer?.means[gauge.id], byUser: false },
  ]);
  return turns.flatMap(({ mean, byUser }) => (typeof mean === "number" ? [{ mean, byUser }] : []));
}

/** @param {number} reading */
export function signed(reading) {
  return `${reading < 0 ? "−" : "+"}${Math.abs(reading).toFixed(2)}`;
}
