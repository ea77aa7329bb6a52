// The Othello boards. The rules and the network are on the server, which answers each click with every layer's reading.
// A page with no server holds the answers for one recorded game.
const SIZE = 6;
const PASS = SIZE * SIZE;
const DISCS = ["empty", "black", "white"];
const SHOWN = 0.02; // Smaller chances are not written.

const name = (move) => (move === PASS ? "pass" : "ABCDEF"[move % SIZE] + (Math.floor(move / SIZE) + 1));
const percent = (chance) => `${Math.round(100 * chance)}%`;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".lab-othello");
  root.game ??= new Game(root);
  if (data.recorded) replay(root.game, data, { moves: data.recorded.moves.slice(0, data.recorded.start), flips: [], random: false });
  else root.game.update(data, (position) => setTriggerValue("play", position));
}

function replay(game, data, { moves, flips, random }) {
  const { recorded } = data;
  if (moves.some((move, at) => move !== recorded.moves[at])) {
    game.asked = game.data.position;
    game.report.textContent = "This page holds only the start of one game. In the app, you can play any move.";
    return;
  }
  const position = { moves, flips: flips.slice(-1), random };
  const view = recorded.views[flips.length ? `${moves.length} ${flips.at(-1)} ${Number(random)}` : moves.length];
  game.update({ ...data, ...view, position }, (asked) => replay(game, data, asked));
}

class Game {
  constructor(root) {
    for (const part of root.querySelectorAll("[data-part]")) this[part.dataset.part] = part;
    this.realCells = cells(this.real, (square) => this.play(square));
    this.mindCells = cells(this.mind, (square) => this.flip(square));
    this.auto.onclick = () => this.play(this.next());
    this.undo.onclick = () => this.ask({ moves: this.asked.moves.slice(0, -1), flips: [] });
    this.restart.onclick = () => this.ask({ moves: [], flips: [] });
    this.unflip.onclick = () => this.ask({ flips: [] });
    this.random.onchange = () => this.ask({ random: this.random.checked });
    this.layer.oninput = () => this.draw();
  }

  update(data, send) {
    if (data.reading !== this.data?.reading) Object.assign(this.layer, { max: data.read.length - 1, value: data.layer });
    Object.assign(this, { data, send, asked: data.position });
    this.random.checked = data.position.random;
    this.draw();
  }

  ask(change) {
    this.asked = { ...this.asked, ...change };
    this.send(this.asked);
  }

  // A click means the board that is on screen, even if the answer to an earlier one is still on its way.
  play(move) {
    if (this.data.legal[move]) this.ask({ moves: [...this.data.position.moves, move], flips: [] });
  }

  flip(square) {
    const { flips } = this.asked;
    if (this.data.real[square] && this.data.position.moves.length) this.ask({ flips: flips.includes(square) ? flips.filter((own) => own !== square) : [...flips, square] });
  }

  next() {
    const { before, legal, recorded, position } = this.data;
    if (recorded) return recorded.moves[position.moves.length];
    return [...before.keys()].sort((one, other) => before[other] - before[one]).find((move) => legal[move]);
  }

  draw() {
    const { real, legal, edited, wanted, before, chances, position, recorded } = this.data;
    const begun = position.moves.length > 0;
    const read = this.data.read[this.layer.valueAsNumber];
    const over = !legal.includes(true);
    const top = Math.max(...before, ...chances);
    this.realCells.forEach((cell, square) => {
      paint(cell, square, real[square], legal[square], legal[square] ? ["legal"] : []);
      cell.classList.toggle("lab-legal", legal[square]);
    });
    this.mindCells.forEach((cell, square) => {
      const [, circle, figure, earlier] = cell.children;
      const chance = !over && chances[square] >= SHOWN ? chances[square] : 0;
      const moved = !over && Math.abs(chances[square] - before[square]) > Math.max(0.05, 0.6 * Math.max(chance, before[square]));
      const marks = { legal: wanted[square], flipped: position.flips.includes(square), misread: begun && read[square] !== edited[square] };
      for (const [mark, on] of Object.entries(marks)) cell.classList.toggle(`lab-${mark}`, on);
      circle.style.setProperty("--chance", Math.sqrt(chance / top));
      figure.textContent = chance ? percent(chance) : "";
      earlier.textContent = moved ? `was ${percent(before[square])}` : "";
      const said = [figure.textContent, earlier.textContent, ...Object.keys(marks).filter((mark) => marks[mark])];
      paint(cell, square, read[square], begun && real[square] > 0, said.filter(Boolean));
    });

    const player = position.moves.length % 2 ? "White" : "Black";
    const [black, white] = [1, 2].map((disc) => real.filter((own) => own === disc).length);
    if (over) this.turn.textContent = `The game is over: Black ${black}, White ${white}.`;
    else this.turn.textContent = legal[PASS] ? `${player} cannot move, and must pass.` : `${player} to play. ${recorded ? "Step through this recorded game." : "Click a framed square."}`;
    this.auto.textContent = legal[PASS] ? "Pass" : recorded ? "Next move" : "Let it move";
    this.auto.disabled = this.next() === undefined;
    this.undo.disabled = this.restart.disabled = !position.moves.length;
    this.unflip.disabled = !position.flips.length;
    this.layerName.textContent = `Layer ${this.layer.value}`;
    const right = read.filter((disc, square) => disc === edited[square]).length;
    const reading = begun ? `The probe reads ${right} of ${PASS} squares right.` : "It has been told no move yet, so there is no board to read. Play one.";
    this.report.textContent = `${reading} ${over ? "" : this.describe()}`;
  }

  describe() {
    const { legal, wanted, before, chances, position } = this.data;
    const share = (own) => percent(own.reduce((sum, chance, move) => sum + chance * wanted[move], 0));
    if (!position.flips.length) return `The network puts ${share(chances)} of its bet on legal moves.`;
    const changed = [...wanted.keys()].filter((move) => wanted[move] !== legal[move]);
    if (!changed.length) return "That flip changes no legal move. Try another disc.";
    const shift = (move) => `${name(move)} becomes ${wanted[move] ? "legal" : "illegal"}, and goes from ${percent(before[move])} to ${percent(chances[move])}.`;
    return `On the flipped board, ${changed.map(shift).join(" ")}`;
  }
}

function cells(board, clicked) {
  const made = [];
  board.append(...[..." ABCDEF"].map((letter) => make("span", { textContent: letter, ariaHidden: "true" })));
  for (let square = 0; square < PASS; square += 1) {
    if (square % SIZE === 0) board.append(make("span", { textContent: square / SIZE + 1, ariaHidden: "true" }));
    made.push(board.appendChild(make("button", { type: "button", onclick: () => clicked(square) })));
    made[square].append(make("i", { className: "lab-disc" }), make("i", { className: "lab-chance" }), make("b"), make("small"));
  }
  return made;
}

function paint(cell, square, disc, enabled, notes) {
  cell.dataset.disc = disc;
  Object.assign(cell, { ariaDisabled: String(!enabled), tabIndex: enabled ? 0 : -1 });
  cell.ariaLabel = [name(square), DISCS[disc], ...notes].join(", ");
}
