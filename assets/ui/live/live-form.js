// The live part's boxes: what they hold, and the file that can fill them.

/** @import { Asked } from "./live-link.js" */
/** @import { List } from "./own-examples.js" */
import { element, fill, find, inputPart, part } from "../shared/dom.js";
import { recall, remember } from "./device.js";
import { Refusal } from "./live-data.js";
import { fromTable, MOST_BYTES } from "./own-examples.js";

export class LiveForm {
  /** @type {string[]} What was left out of the file that filled the lists, or assumed about it. */
  notes = [];

  /**
   * @param {HTMLElement} root
   * @param {string[]} concepts
   * @param {{ onAsk: (own: boolean | null) => void, onProblem: (problem: string) => void }} listeners `own` says
   *   whether the lists are to be used, and is null where that stays as it is.
   */
  constructor(root, concepts, { onAsk, onProblem }) {
    this.root = root;
    this.concept = inputPart(root, "ownConcept");
    this.prompt = inputPart(root, "ownPrompt");
    this.sentence = inputPart(root, "ownSentence");
    this.boxes = [0, 1].map((side) => ({
      name: inputPart(root, `listName${side}`),
      lines: find(root, `[data-part=list${side}]`, HTMLTextAreaElement),
    }));
    this.lists = recall("lists") ?? this.lists;
    fill(
      part(root, "concepts"),
      concepts.map((value) => element("option", { value })),
    );

    /** @type {Record<string, () => boolean | null>} */
    const forms = {
      promptForm: () => (this.concept.value.trim() ? false : null),
      sentenceForm: () => null,
      listsForm: () => true,
    };
    for (const [name, own] of Object.entries(forms)) {
      part(root, name).addEventListener("submit", (event) => {
        event.preventDefault();
        onAsk(own());
      });
    }
    part(root, "listsForm").addEventListener("input", ({ target }) => {
      if (target instanceof HTMLTextAreaElement) this.notes = [];
      remember("lists", this.lists);
    });

    /** @param {File | undefined} file */
    const take = (file) =>
      file &&
      this.read(file).then(
        () => onAsk(true),
        (error) => onProblem(error instanceof Refusal ? error.message : "That file could not be read."),
      );
    const picker = inputPart(root, "file");
    picker.addEventListener("change", () => {
      take(picker.files?.[0]);
      picker.value = "";
    });
    root.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    root.addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      take(event.dataTransfer.files[0]);
    });
  }

  /** @returns {List[]} */
  get lists() {
    return this.boxes.map(({ name, lines }) => ({ name: name.value, lines: lines.value }));
  }

  set lists(lists) {
    this.boxes.forEach(({ name, lines }, side) => {
      name.value = lists[side].name;
      lines.value = lists[side].lines;
    });
    remember("lists", lists);
  }

  /** @param {Asked} asked */
  show({ concept, prompt, sentence, own, lists }) {
    this.concept.value = own ? "" : concept;
    this.prompt.value = prompt;
    this.sentence.value = sentence;
    if (lists) this.lists = lists;
    if (sentence) find(this.root, "details", HTMLDetailsElement).open = true;
  }

  /** @param {File} file */
  async read(file) {
    if (file.size > MOST_BYTES)
      throw new Refusal(`This page takes files of up to ${MOST_BYTES / 1e6} MB. Give a part of it, or use the app.`);
    const { lists, notes } = fromTable(new Uint8Array(await file.arrayBuffer()));
    this.lists = lists;
    this.notes = notes;
  }
}
