// A slider over pictures, and their sounds, that are all here at once. Sharper ones may arrive in mid-drag, so the
// elements stay. Texts only enter through textContent.
const BLANK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='1' height='1'/%3E";

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".lab-strip");
  root.strip ??= new Strip(root);
  root.strip.update(data, (position) => {
    if (!data.strengths) return;
    const address = new URL(location.href);
    address.searchParams.set("strength", data.strengths[position]);
    history.replaceState(history.state, "", address);
    setStateValue("position", [data.opening, position]);
  });
}

class Strip {
  constructor(root) {
    Object.assign(this, { root, chosen: 0, player: new Audio() });
    for (const part of root.querySelectorAll("[data-part]")) this[part.dataset.part] = part;
    this.range.addEventListener("input", () => this.move(this.range.valueAsNumber));
    this.range.addEventListener("change", () => this.report(this.position));
    this.listen.addEventListener("click", () => this.play());
    this.film.addEventListener("click", ({ target }) => {
      if (target === this.film) return;
      this.move([...this.film.children].indexOf(target));
      this.report(this.position);
    });
  }

  update(data, report) {
    const placed = (own) => (own.strengths ? own.opening : own.start);
    if (!this.data || placed(data) !== placed(this.data) || data.labels.length !== this.data.labels.length) this.position = data.start;
    Object.assign(this, { data, report, chosen: Math.min(this.chosen, data.sets.length - 1) });
    const last = data.labels.length - 1;
    Object.assign(this.range, { max: last, ariaLabel: data.name });
    this.low.textContent = `← ${data.ends[0]}`;
    this.high.textContent = `${data.ends[1]} →`;
    this.root.style.setProperty("--track", data.colours ? `linear-gradient(to right, ${data.colours[0]}, #a3a5ad, ${data.colours[1]})` : "");
    this.safe.hidden = !data.safe;
    if (data.safe) {
      const inset = (positions) => `calc((100% - 28px) * ${positions / last})`;
      Object.assign(this.safe.style, { left: inset(data.safe[0]), right: inset(last - data.safe[1]) });
    }
    fill(this.chips, data.sets.length > 1 ? data.sets.length : 0, (at) => {
      const choose = () => ((this.chosen = at), this.move(this.position));
      return Object.assign(document.createElement("button"), { type: "button", className: "lab-button", onclick: choose });
    });
    this.draw();
  }

  move(position) {
    this.position = position;
    this.draw();
    if (this.data.sets[this.chosen].sounds.length > 1) this.play();
  }

  play() {
    this.player.src = this.here(this.data.sets[this.chosen].sounds);
    this.root.dataset.played = this.position;
    this.player.play().catch(() => {}); // The next position's sound may have cut it short.
  }

  here(frames) {
    return frames[Math.min(this.position, frames.length - 1)] ?? BLANK;
  }

  draw() {
    const { data, position } = this;
    const { cards, sounds } = data.sets[this.chosen];
    const beyond = data.safe && (position < data.safe[0] || position > data.safe[1]);
    this.range.value = position;
    this.reading.textContent = this.range.ariaValueText = data.labels[position];
    this.hint.textContent = (beyond ? data.beyond : data.hint) ?? "";
    this.listen.hidden = !sounds.length;
    const side = Math.sign(2 * position + 1 - data.labels.length);
    this.root.style.setProperty("--thumb", data.colours ? (side ? data.colours[Number(side > 0)] : "#8b8d98") : "");
    [...this.chips.children].forEach((chip, at) => Object.assign(chip, { textContent: data.sets[at].name, ariaPressed: at === this.chosen }));
    fill(this.cards, cards.length, card);
    cards.forEach(({ title, frames }, at) => {
      const [picture, caption] = this.cards.children[at].children;
      show(picture, this.here(frames));
      picture.alt = caption.textContent = title;
    });
    const film = data.film ? cards.at(-1).frames : [];
    fill(this.film, data.film ? data.labels.length : 0, () => Object.assign(new Image(), { alt: "" }));
    [...this.film.children].forEach((picture, at) => {
      show(picture, film[at] ?? BLANK);
      picture.classList.toggle("lab-current", at === position);
    });
  }
}

function fill(parent, count, make) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) parent.append(make(parent.children.length));
}

function card() {
  const [figure, picture, caption] = ["figure", "img", "figcaption"].map((tag) => document.createElement(tag));
  picture.onload = () => figure.style.setProperty("--shape", picture.naturalWidth / picture.naturalHeight);
  figure.append(picture, caption);
  return figure;
}

function show(picture, address) {
  if (picture.getAttribute("src") !== address) picture.src = address;
}
