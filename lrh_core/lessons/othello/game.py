"""The game that a learner plays in the Othello lesson, and what the network makes of it."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Integer

from lrh_core.errors import LabError
from lrh_core.lessons.othello import rules
from lrh_core.runtime.steps import Progress, Steps


@dataclass(frozen=True)
class Board:
    """A lesson's picture that is played with, and not drawn."""

    reading: str
    layer: int


@dataclass(frozen=True)
class Position:
    moves: tuple[int, ...] = (22, 26, 13, 16, 32, 7, 8, 12, 10, 11)
    flips: tuple[int, ...] = ()
    """The discs that are turned over in the network's mind."""
    random: bool = False


@dataclass(frozen=True, eq=False)
class View:
    """Squares are empty (0), black (1) or white (2)."""

    real: np.ndarray
    legal: np.ndarray
    edited: np.ndarray
    wanted: np.ndarray
    """The moves that are legal on the edited board."""
    read: Integer[np.ndarray, "layer square"]
    before: np.ndarray
    chances: np.ndarray


def look(reading: str, position: Position) -> Steps[View]:
    yield Progress("Loading the network")
    from lrh_core.lessons.othello import board_probes, gpt

    if not set(position.moves) <= set(range(gpt.MOVES)):
        raise LabError("That move is not on the board. Reload the page to start again.")
    game = np.array([position.moves], dtype=np.int64)
    played = len(position.moves)
    real = edited = rules.replay(gpt.SIZE, game)[0, -1:]
    asked = board_probes.contents(reading, real.squares()[0], played)
    probe = board_probes.probe(reading)
    edits = []
    for square in set(position.flips) & set(np.flatnonzero(asked).tolist()):
        edited = edited.flipped(np.array([square]))
        edits += board_probes.push().edits(probe, square, asked[square], played, position.random)
    chances, states = board_probes.run(reading, game.repeat(2, axis=0), [[], edits])
    read = board_probes.contents(reading, probe.read(states[:, 1, -1:])[:, 0], played)
    return View(
        real=rules.by_colour(real.squares()[0], played),
        legal=real.legal()[0],
        edited=rules.by_colour(edited.squares()[0], played),
        wanted=edited.legal()[0],
        read=rules.by_colour(read, played),
        before=chances[0, -1],
        chances=chances[1, -1],
    )
