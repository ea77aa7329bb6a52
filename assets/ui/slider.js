// The live slider. New words come from the progress bar's socket, and the elements stay,
// so a drag is never interrupted. Texts only ever enter the page through textContent.
const GREY = "#8b8d98";

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".lab-slider");
  root.slider ??= new Slider(root);
  if (data.control) return withControl(root, data);
  if (data.strength === root.unheard || data.opening !== root.slider.data?.opening) {
    root.unheard = undefined;
    root.heldDownload?.click();
    root.heldDownload = undefined;
  }
  // The server hears of the strength only to remember it.
  root.slider.update(data, (strength) => {
    if (data.alone) return;
    root.unheard = strength === data.strength && root.unheard === undefined ? undefined : strength;
    const address = new URL(location.href);
    address.searchParams.set("strength", strength);
    history.replaceState(history.state, "", address);
    // Key presses are gathered, but the server must know before the visitor does anything else.
    const send = () => {
      clearTimeout(root.timer);
      root.onpointerleave = root.slider.range.onblur = null;
      if (root.isConnected) setStateValue("strength", [data.opening, strength]);
      root.sending = true;
      setTimeout(() => (root.sending = false), 10);
    };
    clearTimeout(root.timer);
    root.timer = setTimeout(send, 200);
    root.onpointerleave = root.slider.range.onblur = send;
  });
}

document.addEventListener("lab-news", ({ detail: { job, texts, choices } }) => {
  const slider = document.querySelector(".lab-slider")?.slider;
  if (texts && slider?.data.writing && slider.data.job === job) slider.update({ ...slider.data, texts, choices }, slider.report);
});

// Where there is no server, the random direction's texts come along, behind a box to tick.
function withControl(root, data) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: data.showsControl });
  root.appendChild(document.createElement("label")).append(box, " Use a random direction instead (the control)");
  box.onchange = () => root.slider.update({ ...(box.checked ? data.control : data), writing: false }, () => {});
  box.onchange();
}

// A download holds the strength that the server knows, so it waits until that is the one on screen.
// Any other click waits for a send to leave. In one message with it, the click would redraw only the slider.
document.addEventListener("click", (event) => {
  const root = document.querySelector(".lab-slider");
  const button = event.target.closest(".stDownloadButton button");
  if (button && root?.unheard !== undefined) {
    event.stopPropagation();
    root.heldDownload = button;
  } else if (root?.sending && event.target.closest("button, label")) {
    event.stopPropagation();
    event.preventDefault();
    setTimeout(() => event.target.closest("button, label").click(), 20);
  }
}, true);

class Slider {
  constructor(root) {
    this.root = root;
    for (const part of root.querySelectorAll("[data-part]")) this[part.dataset.part] = part;
    this.range.addEventListener("input", () => {
      this.position = this.nearest(this.range.valueAsNumber);
      this.draw();
    });
    this.range.addEventListener("change", () => this.report(this.data.strengths[this.position]));
  }

  update(data, report) {
    const limit = data.strengths.at(-1);
    if (data.opening !== this.data?.opening) this.position = undefined;
    const rescaled = this.position === undefined || limit !== this.data.strengths.at(-1);
    Object.assign(this, { data, report, middle: (data.strengths.length - 1) / 2 });
    if (rescaled) {
      this.position = this.nearest(this.position === undefined ? data.strength : this.range.valueAsNumber);
      Object.assign(this.range, { min: -limit, max: limit, step: data.strengths[this.middle + 1] });
      this.range.value = data.strengths[this.position];
    }
    const [low, high] = data.random ? [GREY, GREY] : data.colours;
    this.root.style.setProperty("--low", low);
    this.root.style.setProperty("--high", high);
    this.root.classList.toggle("lab-chat", data.chat);
    this.root.classList.toggle("lab-writing", data.writing);
    this.low.textContent = `← ${data.random ? "random" : data.ends[0]}`;
    this.high.textContent = `${data.random ? "random" : data.ends[1]} →`;
    this.plainPrompt.textContent = this.steeredPrompt.textContent = data.prompt;
    this.unsteered = data.texts.length > data.strengths.length ? data.strengths.length : this.middle;
    this.plain.replaceChildren(...(data.tints ? this.tinted(this.unsteered) : [this.text(this.unsteered)]));
    const height = (text) => text.length + 40 * text.split("\n").length;
    const longest = data.texts.map((_, at) => this.text(at)).sort((a, b) => height(b) - height(a))[0] ?? "";
    this.steeredBox.dataset.longest = data.prompt + (data.chat ? "\n" : "") + longest;
    this.safe.hidden = !data.safe;
    if (data.safe) {
      const inset = (strength) => `calc((100% - 28px) * ${(limit - strength) / (2 * limit)})`;
      Object.assign(this.safe.style, { left: inset(-data.safe[0]), right: inset(data.safe[1]) });
    }
    this.draw();
  }

  nearest(strength) {
    const gaps = this.data.strengths.map((own) => Math.abs(own - strength));
    return gaps.indexOf(Math.min(...gaps));
  }

  text(position) {
    return (this.data.texts[position] ?? "").replace(/\n\s*\n/g, "\n");
  }

  draw() {
    const { data } = this;
    const strength = data.strengths[this.position];
    const figure = `${strength > 0 ? "+" : strength < 0 ? "−" : ""}${Math.abs(strength).toFixed(2)}`;
    const side = Number(strength > 0);
    const aim = data.random ? "in a random direction" : `towards ${data.ends[side]}`;
    const beyond = data.safe && (strength < data.safe[0] || strength > data.safe[1]);
    this.root.style.setProperty("--thumb", strength && !data.random ? data.colours[side] : GREY);
    this.reading.textContent = `strength ${figure}`;
    this.range.setAttribute("aria-valuetext", strength ? `${figure}, ${aim}` : "0");
    const still = this.unsteered === this.middle ? "Steered: not yet. Drag the slider." : "Steered, with the slider at zero";
    this.title.textContent = strength ? `Steered ${aim}` : still;
    if (!data.safe) this.hint.textContent = "Drag the slider, and watch the text change.";
    else if (beyond) this.hint.textContent = "Past the green range the push is too hard, and the text tends to break.";
    else this.hint.textContent = "Drag the slider. In the green range, the text tends to stay fluent.";

    const steered = this.text(this.position);
    const shared = sharedWords(steered, this.text(this.unsteered));
    const silent = !data.writing && !steered.trim();
    this.same.textContent = silent ? " (The model wrote nothing.)" : steered.slice(0, shared);
    this.changed.textContent = steered.slice(shared);
    if (data.tints && !silent) {
      this.same.replaceChildren(...this.tinted(this.position));
      this.changed.textContent = "";
    }
    this.drawChoices();
  }

  drawChoices() {
    const { choices } = this.data;
    const before = new Map(choices[this.unsteered]);
    const top = Math.max(...choices.map((own) => own[0]?.[1] ?? 0));
    const rows = (choices[this.position] ?? []).map(([token, chance]) => {
      const [row, word, bar, figure] = ["li", "span", "i", "span"].map((tag) => document.createElement(tag));
      word.textContent = token.replaceAll("\n", "↵").trim() || "(space)";
      figure.textContent = chance < 0.01 ? "<1%" : `${Math.round(100 * chance)}%`;
      bar.style.setProperty("--now", `${(100 * chance) / top}%`);
      bar.style.setProperty("--before", `${(100 * (before.get(token) ?? 0)) / top}%`);
      bar.classList.toggle("lab-new", !before.has(token));
      row.append(word, bar, figure);
      return row;
    });
    this.choices.replaceChildren(...rows);
  }

  // The row's tokens, each on the colour of its reading.
  tinted(position) {
    let lineStart = false;
    return this.data.tints[position].map(([whole, tint]) => {
      const piece = (lineStart ? whole.replace(/^\s*\n/, "") : whole).replace(/\n\s*\n/g, "\n");
      lineStart = whole.endsWith("\n");
      const token = Object.assign(document.createElement("span"), { className: "lab-token", textContent: piece });
      token.style.cssText = `--tint: ${this.data.colours[Number(tint > 0)]}; --depth: ${Math.abs(tint)}`;
      return token;
    });
  }
}

// How many characters the two texts share at their start, in whole words.
function sharedWords(text, other) {
  if (text === other) return text.length;
  let length = 0;
  while (length < text.length && text[length] === other[length]) length += 1;
  return text.slice(0, length).search(/\S*$/);
}
