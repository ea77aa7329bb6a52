// From a visitor's wish to what the stage draws, in the order in which they will look. What is finished is kept.

/** @import { Geometry, Place } from "../../stage/data.js" */
/** @import { Concept, Direction, Examples, LiveData, OwnExamples, View, Wish } from "../live-data.js" */
/** @import { Network, Push } from "./network.js" */
/** @import { Plane } from "./planes.js" */
/** @import { Row } from "./writing.js" */
import { Refusal } from "../live-data.js";
import { arrowOf, foldsOf, probeLayers } from "./means-probe.js";
import { angleAt, cloud, fitPlanes, placeIn } from "./planes.js";
import { byPiece, pooled } from "./reading.js";
import { addTo, dot, minus, norm, randomDirection, range, unit } from "./vectors.js";
import { emptyRow, MOST_TOKENS, write } from "./writing.js";

/**
 * @typedef {object} Sweep One prompt's texts under the concept's push, or under the control's.
 * @property {Direction[]} directions
 * @property {Push[]} pushes
 * @property {Row[]} rows
 * @property {{ states: Place[], landings: (Place | null)[] }[]} [marks] By layer.
 */

/** @typedef {{ planes: Plane[], geometry: Geometry, scores: NonNullable<View["scores"]> }} Picture */
/** @typedef {{ key: string, concept: Concept, control: Direction[], picture?: Picture }} Subject */

/** Rows of one batch. The next batch is chosen by where the handle then stands. */
const ROWS_AT_ONCE = 7;
const MOST_PROMPT_TOKENS = 100;
const OWN_STRENGTHS = range(21).map((step) => (step - 10) / 10);
const OWN_STRENGTH = 0.4;

export class Views {
  /** @type {Subject | null} */
  subject = null;
  /** @type {{ key: string, sweeps: Sweep[] } | null} */
  written = null;
  /** @type {(changes: View) => void} */
  tell = () => {};

  /**
   * @param {LiveData} data
   * @param {Network} network
   * @param {(typed: string) => Promise<Concept>} findConcept
   */
  constructor(data, network, findConcept) {
    this.data = data;
    this.network = network;
    this.findConcept = findConcept;
  }

  /** @param {Wish} wish Its strength and its switch may change meanwhile. */
  async show(wish) {
    const prompt = this.tokensOf(
      wish.prompt,
      Math.min(MOST_PROMPT_TOKENS, this.network.settings.context - MOST_TOKENS),
    );
    const sentence = this.tokensOf(wish.sentence, this.data.mostTokens);
    const subject = await this.subjectOf(wish);
    const { concept } = subject;
    if (sentence && !concept.examples)
      throw new Refusal(
        "This concept has no examples here, so no cloud for your sentence to land in. Choose a listed one.",
      );
    const sweeps = prompt ? this.sweepsOf(subject, wish.prompt) : [];
    this.tell({ concept, scores: subject.picture?.scores, ...textsOf(sweeps) });

    /** @type {Place[] | null} */
    let landed = null;
    const draw = () => subject.picture && this.tell(geometries(subject.picture, sweeps, landed, wish.sentence));
    const picture = async () => {
      if (!concept.examples) return;
      subject.picture ??= this.pictureOf(subject, await this.study(concept.examples));
      if (sentence && !landed) landed = await this.read(sentence, subject.picture.planes);
      this.tell({ scores: subject.picture.scores });
      draw();
    };
    if (subject.picture) await picture();
    while (prompt) {
      const [shown, hidden] = wish.random ? sweeps.toReversed() : sweeps;
      if (await this.writeSome(prompt, shown, concept, wish, sweeps)) continue;
      if (concept.examples && !subject.picture) await picture();
      else if (subject.picture && !shown.marks) await this.mark(prompt, shown, concept, subject.picture.planes);
      else if (await this.writeSome(prompt, hidden, concept, wish, sweeps)) continue;
      else if (subject.picture && !hidden.marks) await this.mark(prompt, hidden, concept, subject.picture.planes);
      else break;
      draw();
    }
    if (!subject.picture) await picture();
  }

  /**
   * Null for an empty text.
   * @param {string} text
   * @param {number} most
   */
  tokensOf(text, most) {
    const tokens = text.length > 100 * most ? null : this.network.encode(text);
    if (!tokens || tokens.length > most + 1)
      throw new Refusal(`That text is longer than ${most} tokens, about ${Math.floor(0.75 * most)} words. Shorten it.`);
    return tokens.length > 1 ? tokens : null;
  }

  /** @param {Wish} wish */
  async subjectOf({ concept, own }) {
    const key = JSON.stringify(own ?? concept);
    if (this.subject?.key !== key) {
      this.tell({ status: "Finding the direction…" });
      const study = own && (await this.study(own));
      const found = own && study ? this.conceptOf(own, study) : await this.findConcept(concept);
      const control = found.directions.map((each) => ({
        ...each,
        vector: randomDirection(each.vector.length, each.layer),
      }));
      this.subject = { key, concept: found, control };
      if (study) this.subject.picture = this.pictureOf(this.subject, study);
    }
    return this.subject;
  }

  /** @param {Examples} examples */
  async study({ texts, sides, groups }) {
    const most = this.data.mostTokens + 1;
    const tokens = texts.map((text) => this.network.encode(text.slice(0, 100 * most)));
    const onProgress = (/** @type {number} */ done) =>
      this.tell({ status: `Reading ${texts.length} examples… ${Math.round(100 * done)}%` });
    onProgress(0);
    const { states, norms } = await pooled(
      this.network,
      tokens.map((own) => own.slice(0, most)),
      { onProgress },
    );
    const folds = foldsOf(sides, groups);
    const cut = tokens.filter((own) => own.length > most).length;
    return { states, norms, folds, scores: { ...probeLayers(states, sides, groups, folds), cut } };
  }

  /**
   * @param {OwnExamples} own
   * @param {Awaited<ReturnType<Views["study"]>>} study
   * @returns {Concept}
   */
  conceptOf(own, { states, norms }) {
    const directions = this.data.ownLayers.map((layer) => {
      const found = arrowOf(states[layer], own.sides);
      if (!found || !norm(found.arrow))
        throw new Refusal("The two lists look exactly alike to the model. Give different examples.");
      const vector = unit(found.arrow);
      return { layer, scale: norms[layer], offset: dot(vector, found.origin), vector };
    });
    const slider = { strengths: OWN_STRENGTHS, strength: OWN_STRENGTH, safe: null, verdict: null };
    const title = own.ends.join(" or ");
    return {
      title,
      ends: own.ends,
      method: "difference of means",
      note: own.notes.join(" "),
      directions,
      examples: own,
      ...slider,
    };
  }

  /**
   * @param {Subject} subject
   * @param {Awaited<ReturnType<Views["study"]>>} study
   * @returns {Picture}
   */
  pictureOf({ concept, control }, study) {
    const examples = /** @type {Examples} */ (concept.examples);
    const planes = fitPlanes(study.states, examples.sides, [concept.directions, control]);
    return { planes, scores: study.scores, geometry: cloud({ ...study, planes }, examples, concept.directions) };
  }

  /**
   * The concept's, and then the control's. They share the unsteered row.
   * @param {Subject} subject
   * @param {string} prompt
   */
  sweepsOf({ key, concept, control }, prompt) {
    if (this.written?.key !== key + prompt) {
      const unsteered = emptyRow();
      const sweeps = [concept.directions, control].map((directions) => ({
        directions,
        pushes: concept.strengths.map((strength) => pushAlong(directions, strength)),
        rows: concept.strengths.map((strength) => (strength ? emptyRow() : unsteered)),
      }));
      this.written = { key: key + prompt, sweeps };
    }
    return this.written.sweeps;
  }

  /**
   * The handle's text and the unsteered one go alone, so that they come soonest. Returns whether any were left.
   * @param {number[]} prompt
   * @param {Sweep} sweep
   * @param {Concept} concept
   * @param {Wish} wish
   * @param {Sweep[]} sweeps
   */
  async writeSome(prompt, { rows, pushes }, { strengths, strength }, wish, sweeps) {
    const distance = (/** @type {number} */ at) => Math.abs(strengths[at] - (wish.strength ?? strength));
    const nearestFirst = range(rows.length).sort((one, other) => distance(one) - distance(other));
    const unwritten = (/** @type {number[]} */ some) => [...new Set(some)].filter((at) => !rows[at].ended);
    const onScreen = unwritten([nearestFirst[0], strengths.indexOf(0)]);
    const batch = onScreen.length ? onScreen : unwritten(nearestFirst).slice(0, ROWS_AT_ONCE);
    if (!batch.length) return false;
    const onToken = () => this.tell({ status: "Writing…", ...textsOf(sweeps) });
    await write(
      this.network,
      prompt,
      batch.map((at) => rows[at]),
      batch.map((at) => pushes[at]),
      onToken,
    );
    return true;
  }

  /**
   * A state is the unsteered text under a row's push. A landing is the row's own text with no push.
   * @param {number[]} prompt
   * @param {Sweep} sweep
   * @param {Concept} concept
   * @param {Plane[]} planes
   */
  async mark(prompt, sweep, { strengths }, planes) {
    this.tell({ status: "Measuring where the texts land…" });
    const { rows, pushes } = sweep;
    const first = prompt.length - 1;
    const unsteered = [...prompt, ...rows[strengths.indexOf(0)].tokens];
    const pushed = await pooled(
      this.network,
      rows.map(() => unsteered),
      { first, pushes },
    );
    const distinct = [...new Map(rows.map((row) => [row.text, row.tokens]))];
    const afresh = await pooled(
      this.network,
      distinct.map(([, tokens]) => [...prompt, ...tokens]),
      { first },
    );
    sweep.marks = planes.map((plane, layer) => ({
      states: pushed.states[layer].map((state) => placeIn(plane, state)),
      landings: rows.map(({ text }) =>
        text.trim() ? placeIn(plane, afresh.states[layer][distinct.findIndex(([other]) => other === text)]) : null,
      ),
    }));
  }

  /**
   * Each token's reading is along the arrow, on which the two ends' means lie at −1 and +1.
   * @param {number[]} tokens
   * @param {Plane[]} planes
   */
  async read(tokens, planes) {
    const { pieces, states, whole } = await byPiece(this.network, tokens);
    const readings = planes.map(({ origin, along, length }, layer) =>
      states[layer].map((state) => (2 * dot(minus(state, origin), along)) / length),
    );
    this.tell({ sentence: { pieces, readings } });
    return planes.map((plane, layer) => placeIn(plane, whole[layer]));
  }
}

/**
 * The layers share the strength equally.
 * @param {Direction[]} directions
 * @param {number} strength
 * @returns {Push}
 */
function pushAlong(directions, strength) {
  const share = strength / directions.length;
  return new Map(
    directions.map(({ layer, vector, scale }) => [
      layer,
      addTo(new Float32Array(vector.length), vector, share * scale),
    ]),
  );
}

/** @param {Sweep[]} sweeps */
function textsOf(sweeps) {
  const [rows, control] = sweeps.map((sweep) => ({
    texts: sweep.rows.map((row) => row.text),
    choices: sweep.rows.map((row) => row.choices),
  }));
  return { rows, control };
}

/**
 * @param {Picture} picture
 * @param {Sweep[]} sweeps
 * @param {Place[] | null} landed By layer, where the visitor's sentence lies.
 * @param {string} sentence
 */
function geometries({ geometry, planes }, sweeps, landed, sentence) {
  const { sides = [], texts = [] } = geometry.examples ?? {};
  const examples = landed ? { sides: [...sides, 2], texts: [...texts, sentence] } : geometry.examples;
  const [own, control] = [sweeps.at(0), sweeps.at(1)].map((sweep) => ({
    ...geometry,
    examples,
    frames: geometry.frames.map((frame, layer) => ({
      ...frame,
      points: landed ? [...frame.points, landed[layer]] : frame.points,
      angle: sweep ? angleAt(planes[layer], sweep.directions, layer) : null,
      pushed: frame.pushed && Boolean(sweep),
      ...sweep?.marks?.[layer],
    })),
  }));
  return { geometry: own, controlGeometry: control };
}
