// The website's live part: a visitor's own prompt, word, sentence or examples, on the same stage as the recordings. Those
// stay on screen until the model has something to show, and come back whenever it cannot.

/** @import { Mount } from "../shared/widget.js" */
/** @import { StageData } from "../stage/data.js" */
/** @import { LiveData, View } from "./live-data.js" */
/** @import { Asked } from "./live-link.js" */
import { toClipboard } from "../copy.js";
import { buttonPart, element, fill, find, part } from "../shared/dom.js";
import { Stage } from "../stage/stage.js";
import { whyNot } from "./device.js";
import { directionFile } from "./direction-file.js";
import { drawRemarks, drawScores, drawSentence } from "./findings.js";
import { Refusal } from "./live-data.js";
import { LiveForm } from "./live-form.js";
import { askedInAddress, linkTo } from "./live-link.js";
import { LiveModel } from "./live-model.js";
import { fromLists } from "./own-examples.js";

const USUAL_PROMPT = "When I got home yesterday,";
const LONGEST_LINK = 30_000;

/** @param {Mount<LiveData>} mount */
export default function live({ data, parentElement }) {
  const widget = new Live(find(parentElement, ".lab-live", HTMLElement), data);
  const follow = () => {
    const asked = askedInAddress();
    if (!asked) return;
    widget.follow(asked);
    // In a lesson this is far down the page, and the reload for threads loses the place.
    if (data.only) parentElement.scrollIntoView();
  };
  addEventListener("hashchange", follow);
  // The recordings are mounted after this, and say which concept is chosen.
  queueMicrotask(follow);
}

class Live {
  /** @type {Asked | null} */
  asked = null;
  /** @type {View} */
  view = {};
  /** @type {Stage | null} */
  stage = null;
  /** @type {Element | null} The recordings, while they are out of the page. */
  recordings = null;
  openings = 0;
  frame = 0;

  /**
   * @param {HTMLElement} root
   * @param {LiveData} data
   */
  constructor(root, data) {
    this.root = root;
    this.data = data;
    this.model = new LiveModel(data, (changes) => this.hear(changes));
    this.form = new LiveForm(root, data.concepts, {
      onAsk: (own) => this.submit(own),
      onProblem: (problem) => this.drawStatus({ problem }),
    });
    root.classList.toggle("lab-only-reads", Boolean(data.only));
    if (data.only) find(root, "details", HTMLDetailsElement).open = true;
    const actions = {
      load: () => this.load(),
      stop: () => this.stop(),
      leave: () => this.leave(),
      link: () => this.copyLink(),
      direction: () => this.downloadDirection(),
      remove: () => this.removeModel(),
    };
    // One button can take another's place, so the second click of a double one must not count.
    for (const [name, action] of Object.entries(actions)) {
      buttonPart(root, name).onclick = (event) => event.detail < 2 && action();
    }
    this.offerRemoval();
  }

  /** @param {boolean | null} own */
  submit(own) {
    const { form, data, asked } = this;
    const chip = document.querySelector("[data-name=concept] [aria-pressed=true]")?.textContent ?? "";
    const chosen = asked?.concept || (data.concepts.includes(chip) ? chip : data.concepts[0]) || "";
    const recorded = document.querySelector("[data-part=plainPrompt]")?.textContent;
    const wanted = {
      concept: data.only ?? (form.concept.value.trim() || chosen),
      own: own ?? asked?.own ?? false,
      prompt: data.only ? "" : form.prompt.value.trim() || recorded || USUAL_PROMPT,
      sentence: form.sentence.value.trim(),
    };
    if (data.only && !wanted.sentence) return;
    const isSameSubject = asked?.concept === wanted.concept && asked.own === wanted.own;
    const opening = { strength: null, layer: null, random: false };
    this.follow({ ...(isSameSubject ? asked : opening), ...wanted });
  }

  /** @param {Asked} asked */
  async follow({ lists, ...asked }) {
    this.asked = asked;
    this.form.show({ ...asked, lists });
    const wish = this.wish();
    if (!wish) return;
    const impossible = whyNot();
    if (impossible) {
      this.drawStatus({ problem: `${impossible} The recordings still work.` });
      return;
    }
    this.keepInAddress();
    const offer = await this.model.offer();
    if (offer) this.drawStatus({ offer });
    else this.load();
  }

  /** Null, with the reason on screen, if the visitor's lists will not do. */
  wish() {
    if (!this.asked) return null;
    try {
      const own = this.asked.own
        ? { ...fromLists(this.form.lists, this.data.fewestExamples), notes: this.form.notes }
        : null;
      return { ...this.asked, own };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      find(this.root, "details", HTMLDetailsElement).open = true;
      this.drawStatus({ problem: error.message });
      return null;
    }
  }

  load() {
    const wish = this.wish();
    if (!wish) return;
    if (!this.model.worker) this.model.agree();
    this.view = { status: this.model.isLoaded ? "Starting…" : "Getting the model…" };
    this.drawStatus(this.view);
    this.model.ask(wish);
  }

  /** @param {View} changes */
  hear(changes) {
    Object.assign(this.view, { fraction: undefined }, changes);
    if (changes.concept) this.open();
    if (changes.scores && this.asked?.own && !part(this.root, "scores").hasChildNodes()) {
      drawScores(part(this.root, "scores"), changes.scores);
    }
    if (!this.view.status) this.offerRemoval();
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.drawStatus(this.view);
      this.drawStage();
    });
  }

  /** The stage takes the recordings' place. */
  open() {
    const { root, data, view, asked } = this;
    if (!view.concept || !asked) return;
    this.recordings ??= data.only ? null : document.querySelector("main > [data-widget=switch]");
    this.recordings?.remove();
    this.openings += 1;
    part(root, "view").hidden = false;
    fill(part(root, "scores"));
    fill(part(root, "sentence"));
    this.form.concept.placeholder = asked.own ? "Your own examples" : view.concept.title;
    drawRemarks(part(root, "remarks"), data, view.concept, asked.own);
    part(root, "stage").innerHTML = data.stage; // Our own markup, with no visitor's text in it.
    const stageRoot = find(root, ".lab-stage", HTMLElement);
    this.stage = new Stage(stageRoot, this.stageData());
    this.stage.layer = asked.layer;
    this.stage.onRelease = (strength) => this.move({ strength });
    this.stage.onChoose = ({ layer, random }) => this.move({ layer, random });
    part(stageRoot, "layer").addEventListener("input", () => this.drawSentence());
    this.drawStage();
  }

  /** @returns {StageData} */
  stageData() {
    const { concept, rows, control, geometry, controlGeometry, status } = this.view;
    return {
      ends: concept?.ends ?? [],
      strengths: concept?.strengths ?? [],
      safe: concept?.safe ?? null,
      strength: this.asked?.strength ?? concept?.strength ?? 0,
      opening: this.openings,
      colours: this.data.colours,
      prompt: this.asked?.prompt,
      random: false,
      showsControl: Boolean(this.asked?.random),
      alone: true,
      writing: Boolean(status) || this.view.problem !== undefined,
      measuring: Boolean(concept?.examples && status),
      geometry,
      ...rows,
      control: control && { ...control, geometry: controlGeometry },
    };
  }

  drawStage() {
    if (!this.stage || !this.view.concept) return;
    this.stage.update(this.stageData());
    this.drawSentence();
  }

  drawSentence() {
    const { sentence, concept, geometry } = this.view;
    if (!(sentence && concept && geometry)) return;
    const layer = Math.min(this.stage?.layer ?? geometry.layer, geometry.frames.length - 1);
    drawSentence(
      part(this.root, "sentence"),
      sentence,
      Math.max(0, Math.round(layer)),
      concept.ends,
      this.data.colours,
    );
  }

  /** @param {{ status?: string, fraction?: number, problem?: string, offer?: string }} state */
  drawStatus({ status = "", fraction, problem = "", offer = "" }) {
    const { root } = this;
    part(root, "offer").hidden = !offer;
    part(root, "offerText").textContent = offer;
    part(root, "problem").hidden = !problem;
    part(root, "problem").textContent = problem;
    part(root, "working").hidden = !status;
    part(root, "status").textContent = status;
    const bar = find(root, "progress", HTMLProgressElement);
    bar.hidden = fraction === undefined;
    bar.value = fraction ?? 0;
    if (offer) buttonPart(root, "load").focus();
  }

  /** @param {Partial<Asked>} moved */
  move(moved) {
    if (!this.asked) return;
    Object.assign(this.asked, moved);
    this.model.tell({ strength: this.asked.strength, random: this.asked.random });
    this.keepInAddress();
  }

  keepInAddress() {
    history.replaceState(history.state, "", this.asked ? linkTo(this.asked) : location.href.split("#")[0]);
  }

  stop() {
    this.model.stop();
    this.hear({ status: "", problem: "Stopped. Press Go to carry on: whatever was finished is kept." });
  }

  leave() {
    this.model.stop();
    this.asked = null;
    this.stage = null;
    this.view = {};
    this.keepInAddress();
    this.drawStatus({});
    this.form.concept.value = "";
    this.form.concept.placeholder = "Concept, or any word";
    part(this.root, "view").hidden = true;
    fill(part(this.root, "stage"));
    if (this.recordings) this.root.parentElement?.after(this.recordings);
    this.recordings = null;
  }

  copyLink() {
    if (!this.asked) return;
    const link = linkTo({ ...this.asked, lists: this.asked.own ? this.form.lists : null });
    const button = buttonPart(this.root, "link");
    if (link.length > LONGEST_LINK) {
      this.drawStatus({
        problem: "Your examples are too many for a link. Send them as a file, with this page's address.",
      });
    } else if (toClipboard(link)) {
      button.textContent = this.asked.own ? "Copied, with your examples" : "Copied";
      setTimeout(() => (button.textContent = "Copy link"), 2000);
    } else {
      window.prompt("Copy this:", link);
    }
  }

  downloadDirection() {
    if (!this.view.concept) return;
    const href = URL.createObjectURL(directionFile(this.data, this.view.concept));
    element("a", { href, download: "direction.safetensors" }).click();
  }

  async offerRemoval() {
    buttonPart(this.root, "remove").hidden = Boolean(whyNot()) || !(await this.model.isStored());
  }

  async removeModel() {
    this.leave();
    await this.model.remove();
    await this.offerRemoval();
  }
}
