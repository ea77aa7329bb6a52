// The chess boards. The rules and the network are on the server. A page with no server holds a few recorded answers.
const PIECES = ["empty", "pawn", "knight", "bishop", "rook", "queen", "king"];
const SIGNS = " ♟♞♝♜♛♚";
const AS_TEXT = "\ufe0e"; // Or some systems draw the pawn as an emoji.

const name = (square) => "abcdefgh"[square % 8] + ((square >> 3) + 1);
const centre = (square) => [(square % 8) + 0.5, 7.5 - (square >> 3)];

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".lab-chess");
  const game = (root.game ??= new Game(root));
  const replay = ({ moves, gone, skill }) => {
    const view = data.recorded[`[${moves}] ${gone} ${gone < 0 ? skill : 0}`];
    game.update(view ?? game.data, replay);
    if (!view) game.report.textContent = "This page holds only a few of its own moves. In the app, you can play any.";
  };
  game.update(data, data.recorded ? replay : (position) => setTriggerValue("play", position));
}

class Game {
  constructor(root) {
    for (const part of root.querySelectorAll("[data-part]")) this[part.dataset.part] = part;
    this.realCells = cells(this.real, (square) => this.touch(square));
    this.mindCells = cells(this.mind, (square) => this.remove(square));
    this.auto.onclick = () => this.play(this.data.legal[0]);
    this.undo.onclick = () => this.ask({ moves: this.data.position.moves.slice(0, -1), gone: -1 });
    this.restart.onclick = () => this.ask({ moves: [], gone: -1 });
    this.skill.oninput = () => this.ask({ skill: this.skill.valueAsNumber });
  }

  update(data, send) {
    Object.assign(this, { data, send, held: null });
    this.skill.value = data.position.skill;
    this.draw();
  }

  // A click means the board that is on screen, even if the answer to an earlier one is still on its way.
  ask(change) {
    this.send({ ...this.data.position, ...change });
  }

  play(move) {
    this.ask({ moves: [...this.data.position.moves, move], gone: -1 });
  }

  touch(square) {
    if (this.held !== null && this.data.legal.includes(64 * this.held + square)) return this.play(64 * this.held + square);
    this.held = this.data.legal.some((move) => move >> 6 === square) ? square : null;
    this.draw();
  }

  remove(square) {
    if (this.data.real[square]) this.ask({ gone: square === this.data.position.gone ? -1 : square });
  }

  draw() {
    const { real, edited, read, legal, plans, position } = this.data;
    const begun = position.moves.length > 0;
    const mind = begun ? read : edited;
    this.realCells.forEach((cell, square) =>
      paint(cell, square, real[square], { held: square === this.held, target: this.held !== null && legal.includes(64 * this.held + square) }),
    );
    this.mindCells.forEach((cell, square) => paint(cell, square, mind[square], { held: square === position.gone, misread: mind[square] !== edited[square] }));
    this.arrows.innerHTML = legal.length ? plans.map(([move, chance]) => arrow(centre(move >> 6), centre(move % 64), chance / plans[0][1])).join("") : "";
    this.turn.textContent = legal.length ? `${position.moves.length % 2 ? "Black" : "White"} to play. Click a piece, then a square.` : "The game is over. It ends at mate, or after 24 moves each.";
    this.auto.disabled = !legal.length;
    this.undo.disabled = this.restart.disabled = !begun;
    const right = read.filter((piece, square) => piece === edited[square]).length;
    const bets = plans.map(([move, chance, allowed]) => `${name(move >> 6)}–${name(move % 64)} ${Math.round(100 * chance)}%${allowed ? "" : " (illegal)"}`);
    const reading = begun ? `The probe reads ${right} of 64 squares right.` : "It has been told no move yet, so there is no board to read.";
    this.report.textContent = legal.length ? `${reading} Its likeliest moves: ${bets.join(", ")}.` : reading;
  }
}

function cells(board, clicked) {
  const made = Array.from({ length: 64 }, (_, square) => Object.assign(document.createElement("button"), { type: "button", onclick: () => clicked(square) }));
  board.append(...made.map((_, at) => made[at ^ 56]));
  return made;
}

function paint(cell, square, piece, marks) {
  const on = Object.keys(marks).filter((mark) => marks[mark]);
  cell.textContent = piece ? SIGNS[Math.abs(piece)] + AS_TEXT : "";
  cell.className = [...on, (square + (square >> 3)) % 2 ? "light" : "dark", piece > 0 ? "white" : "black"].map((mark) => `lab-${mark}`).join(" ");
  cell.tabIndex = piece || marks.target ? 0 : -1;
  cell.ariaLabel = [name(square), (piece > 0 ? "white " : piece ? "black " : "") + PIECES[Math.abs(piece)], ...on].join(", ");
}

function arrow([x1, y1], [x2, y2], weight) {
  const width = 0.03 + 0.12 * weight;
  return `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke-width="${width}"/><circle cx="${x2}" cy="${y2}" r="${1.3 * width}" stroke-width="0"/>`;
}
