import re

import numpy as np
import pytest

from lrh_core.errors import LabError
from lrh_core.lessons.othello import rules


def trapped(squares, size, square):
    """The rule as a person would check it, one line at a time."""
    found = []
    for down, right in np.ndindex(3, 3):
        row, column, run = *divmod(square, size), []
        while 0 <= (row := row + down - 1) < size and 0 <= (column := column + right - 1) < size:
            if squares[row * size + column] != rules.THEIRS:
                found += run * int(squares[row * size + column] == rules.MINE)
                break
            run.append(row * size + column)
    return found


def test_every_tournament_game_replays_legally_and_ends_on_its_recorded_score(shared):
    texts = (shared / "othello" / "WTH_2024.pgn").read_text("utf-8").split("[Event ")[1:]
    games = rules.with_passes(8, [re.findall(r"\b[A-H][1-8]\b", text.rpartition("]")[2]) for text in texts])
    lengths = (games != rules.END).sum(axis=1)
    last = rules.replay(8, games)[np.arange(len(games)), lengths]
    squares = rules.by_colour(last.squares(), lengths[:, None])
    black, white = ((squares == colour).sum(axis=1) for colour in (1, 2))
    awarded = black + (64 - black - white) * (1 + np.sign(black - white)) // 2  # Empty squares go to the winner.
    assert len(games) == 2833
    assert (games == 64).any(axis=1).sum() > 1000
    assert not last.legal().any()
    assert awarded.tolist() == [int(re.search(r'Result "(\d+)-', text)[1]) for text in texts]


@pytest.mark.parametrize("size", [4, 6, 8])
def test_random_games_follow_the_rule_square_by_square(size):
    games = rules.random_games(size, 6, np.random.default_rng(size))
    boards = rules.replay(size, games)
    squares = boards.squares()
    legal = boards.legal()
    for (game, played), move in np.ndenumerate(games):
        before = squares[game, played].copy()
        allowed = [not before[at] and bool(trapped(before, size, at)) for at in range(size**2)]
        assert legal[game, played, :-1].tolist() == allowed
        assert (move in (size**2, rules.END)) == (not any(allowed))
        if any(allowed):
            before[[move, *trapped(before, size, move)]] = rules.MINE
        assert squares[game, played + 1].tolist() == (-before % 3).tolist()


def test_an_illegal_move_is_named():
    with pytest.raises(LabError, match="Move 2, A1, is not legal"):
        rules.replay(6, np.array([[8, 0]]))
    with pytest.raises(LabError, match="Move 1, pass, is not legal"):
        rules.replay(6, np.array([[36]]))
