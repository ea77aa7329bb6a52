import numpy as np
import pytest

from lrh_core.errors import LabError
from lrh_core.lessons.chess import game, rules
from lrh_core.runtime.steps import finish


def position(rows, rights=0):
    board = np.zeros(67, np.int8)
    spelt = "".join("." * int(sign) if sign.isdigit() else sign for row in rows.split("/")[::-1] for sign in row)
    board[:64] = ["kqrbnp.PNBRQK".index(sign) - 6 for sign in spelt]
    board[64:] = -1, rights, 1
    return board


def paths(board, depth):
    return sum(paths(rules.after(board, move), depth - 1) for move in rules.legal(board)) if depth else 1


@pytest.mark.parametrize(
    ("board", "depth", "known"),
    [
        (rules.opening(), 3, 8902),
        (position("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R", 15), 2, 2039),
        (position("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8"), 3, 2812),
        pytest.param(
            position("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R", 15),
            3,
            97862,
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_the_numbers_of_move_sequences_are_the_published_ones(board, depth, known):
    assert paths(board, depth) == known


def test_a_pawn_becomes_a_queen_and_a_careful_player_takes_what_is_free():
    board = position("7k/P7/8/8/8/8/8/K7")
    assert rules.after(board, game.number("a7a8"))[56] == rules.QUEEN
    board = position("7k/8/2p5/3p4/8/8/3Q2r1/K7")
    assert rules.choose(board, 2, np.random.default_rng(0)) == game.number("d2g2")


def test_removing_a_piece_changes_the_plans_and_marks_its_moves_and_a_bad_move_is_refused():
    plain = finish(game.look(False, {}))
    square = plain["plans"][0][0] // 64
    edited = finish(game.look(False, {"gone": square}))
    assert (plain["real"], edited["edited"][square]) == (edited["real"], 0)
    assert edited["plans"] != plain["plans"]
    assert plain["plans"][0][2] and not any(legal for move, _, legal in edited["plans"] if move // 64 == square)
    assert np.mean(np.equal(plain["read"], plain["real"])) > 0.9
    for asked in ({"moves": [game.number("e2e5")]}, {"gone": 64}, {"skill": 9}, {"moves": ["x"]}):
        with pytest.raises(LabError, match="not on the board"):
            finish(game.look(False, asked))
