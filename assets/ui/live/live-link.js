// The live view in the address's fragment, which a browser never sends to the host.

/** @import { List } from "./own-examples.js" */

/**
 * @typedef {object} Asked What the visitor has typed and chosen.
 * @property {string} concept
 * @property {string} prompt
 * @property {string} sentence
 * @property {boolean} own Whether their own lists stand in the concept's place.
 * @property {number | null} strength
 * @property {number | null} layer
 * @property {boolean} random
 * @property {List[] | null} [lists] Only in a link that was copied.
 */

/** @param {Asked} asked */
export function linkTo(asked) {
  const chosen = Object.entries(asked).filter(([, value]) => value || value === 0);
  const written = chosen.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  const address = new URL(location.href);
  address.hash = new URLSearchParams(written).toString();
  return address.href;
}

/** @returns {Asked | null} */
export function askedInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("prompt") && !given.has("sentence")) return null;
  const number = (/** @type {string} */ name) =>
    Number.isFinite(parseFloat(given.get(name) ?? "")) ? parseFloat(given.get(name) ?? "") : null;
  return {
    concept: given.get("concept") ?? "",
    prompt: given.get("prompt") ?? "",
    sentence: given.get("sentence") ?? "",
    own: given.has("own"),
    strength: number("strength"),
    layer: number("layer"),
    random: given.has("random"),
    lists: listsIn(given.get("lists")),
  };
}

/**
 * Null for anything but two lists.
 * @param {string | null} text
 * @returns {List[] | null}
 */
function listsIn(text) {
  try {
    const [low, high] = JSON.parse(text ?? "");
    return [low, high].map(({ name, lines }) => ({ name: String(name), lines: String(lines) }));
  } catch {
    return null;
  }
}
