"""Hernandez et al. 2023: some relations are one affine map, which can be read off the model's slope and inverted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lrh_core.lessons.relations import linked_scores
from lrh_core.lessons.relations.linked_scores import Link
from lrh_core.lessons.shared import asking, tables
from lrh_core.lessons.shared.versions import lesson_task
from lrh_core.methods import relations
from lrh_core.methods.edits import Edit
from lrh_core.methods.maps import AffineMap
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Case, Outcome
from lrh_core.runtime.steps import Steps, part

if TYPE_CHECKING:
    from lrh_core.models.text.transformer import Transformer

TEMPLATES = {
    "capital": "The capital of {} is",
    "language": "People in {} speak",
    "country": "The city of {} is in",
    "continent": "The continent of {} is",
    "opposite": "The opposite of {} is",
    "past tense": "The past tense of {} is",
    "comparative": "The comparative of {} is",
    "plural": "The plural of {} is",
    "sport": "The sport of {} is",
    "first name": "The first name of {} is",
}
FAITHFUL = 0.6
_SHARES = ("knows", "faithful", "no_map", "wrong_subject")
_EXAMPLES = 5
_RANK_SHARE = 6
"""The inverse keeps one direction in this many."""


@dataclass(frozen=True)
class Relation:
    name: str
    template: str
    pairs: tables.Pairs
    """The first few are the examples: in the prompt, and for the slope. The rest are the test."""

    def case(self, transformer: "Transformer", subject: str) -> Case:
        """Read at the subject's last token and at the end."""
        shown = [pair for pair in self.pairs[:_EXAMPLES] if pair[0] != subject][: _EXAMPLES - 1]
        before, after = self.template.split("{}")
        start = "".join(f"{before}{subject}{after} {other}\n" for subject, other in shown) + before + subject
        return Case(asking.tokens(transformer, start + after), at=(len(asking.tokens(transformer, start)) - 1, -1))


@dataclass(frozen=True)
class Scores:
    """Shares of the test subjects. All but `knows` are of those that the model gets right."""

    name: str
    knows: float
    faithful: float
    no_map: float
    wrong_subject: float


@dataclass(frozen=True, eq=False)
class Edits:
    map: AffineMap
    rows: tuple[tuple[str, str, str, str], ...]
    """A subject, the answer aimed at, the answer after the edit, and after a random one."""


@dataclass(frozen=True, eq=False)
class Result:
    layer: int
    scores: tuple[Scores, ...]
    edits: Edits
    asked: str
    answers: tuple[tuple[str, ...], ...]
    """The likeliest words by the whole model, and by the map."""
    link: Link


def run(model: LanguageModel, seed: int, relation: str, subject: str) -> Steps[Result]:
    every = {name: Relation(name, TEMPLATES[name], pairs) for name, pairs in tables.grouped("relations").items()}
    transformer = yield from model.load_writer()
    scored = list[Scores]()
    for at, each_relation in enumerate(every.values()):
        scored.append((yield from part(score(model, each_relation), "Testing each relation", at / 20, (at + 1) / 20)))
    chosen = every[relation]
    edits = yield from part(_edits(model, chosen, seed), "Inverting one map", 0.5, 0.85)
    link = yield from part(linked_scores.measure(model, every["country"].pairs, seed), "Linking scores", 0.85, 1)
    read = yield from _read(transformer, [chosen.case(transformer, subject)])
    by_map = transformer.experiments.logits(relations.steepened(edits.map)(read.states[0, :1]))[0]
    answers = asking.spelt(transformer, read.best[1, :3]), asking.spelt(transformer, np.argsort(-by_map)[:3])
    return Result(_layer(transformer), tuple(scored), edits, chosen.template.format(subject), answers, link)


@lesson_task
def score(model: LanguageModel, relation: Relation) -> Steps[Scores]:
    transformer = yield from model.load_writer()
    cases, read, known = yield from _asked(transformer, relation)
    subjects = read.states[0, ::2]
    said = read.best[1::2, 0]
    fitted = relations.steepened((yield from _map(transformer, cases, subjects, subjects[_EXAMPLES:])))
    knows = len(known) / (len(cases) - _EXAMPLES)
    if len(known) < 2:
        return Scores(relation.name, knows, 0.0, 0.0, 0.0)
    mapped, direct = (
        transformer.experiments.logits(x).argmax(axis=1) for x in (fitted(subjects[known]), subjects[known])
    )
    same = mapped[:, None] == said[known]
    diagonal = np.eye(len(known), dtype=bool)
    return Scores(relation.name, knows, same[diagonal].mean(), (direct == said[known]).mean(), same[~diagonal].mean())


def figures(result: Result) -> dict[str, float]:
    rows = result.edits.rows
    means = {name: float(np.mean([getattr(scores, name) for scores in result.scores])) for name in _SHARES}
    edited, random = (sum(row[at] == row[1] for row in rows) / max(len(rows), 1) for at in (2, 3))
    return means | {
        "layer": result.layer,
        "linear": sum(scores.faithful >= FAITHFUL for scores in result.scores),
        "beyond_controls": means["faithful"] - max(means["no_map"], means["wrong_subject"]),
        "edited": edited,
        "random_edit": random,
        "edit_beyond_random": edited - random,
        "link_hits": result.link.hits,
        "link_explained": result.link.held_out,
        "link_luck": result.link.luck,
    }


def _layer(transformer: "Transformer") -> int:
    return asking.layer_at(transformer, "Middle")


def _read(transformer: "Transformer", cases: Sequence[Case]) -> Steps[Outcome]:
    return transformer.experiments.run_steps(cases, [_layer(transformer), transformer.info.blocks], wanted=())


def _asked(transformer: "Transformer", relation: Relation) -> Steps[tuple[list[Case], Outcome, np.ndarray]]:
    """Every subject's prompt, what the model does with them, and which of the test subjects it gets right."""
    cases = [relation.case(transformer, subject) for subject, _ in relation.pairs]
    read = yield from part(_read(transformer, cases), "Asking", 0, 0)
    right = read.best[1::2, 0] == asking.first_tokens(transformer, [answer for _, answer in relation.pairs])
    return cases, read, _EXAMPLES + np.flatnonzero(right[_EXAMPLES:])


def _with(transformer: "Transformer", case: Case, state: np.ndarray) -> Case:
    return Case(case.tokens, (Edit(_layer(transformer), state, case.at[0], case.at[0] + 1, replaces=True),))


def _map(
    transformer: "Transformer", cases: Sequence[Case], subjects: np.ndarray, span: np.ndarray | None
) -> Steps[AffineMap]:
    def responder(case: Case) -> relations.Respond:
        def respond(states: np.ndarray) -> Steps[np.ndarray]:
            swapped = [_with(transformer, case, state) for state in states]
            return (yield from transformer.experiments.run_steps(swapped, [transformer.info.blocks])).states[0]

        return respond

    return relations.relation_map_steps(list(map(responder, cases[:_EXAMPLES])), subjects[:_EXAMPLES], span)


@lesson_task
def _edits(model: LanguageModel, relation: Relation, seed: int) -> Steps[Edits]:
    """Move each known subject so that, by the map, its answer becomes that of the next one with another answer."""
    transformer = yield from model.load_writer()
    cases, read, known = yield from _asked(transformer, relation)
    subjects = read.states[0, ::2]
    finals = read.states[1, 1::2]
    said = read.best[1::2, 0]
    fitted = yield from _map(transformer, cases, subjects, None)
    draws = np.random.default_rng(seed)
    undo = relations.inverse(relations.steepened(fitted), transformer.info.width // _RANK_SHARE)
    others = [
        [other for other in np.roll(known, -at) if said[other] != said[subject]] for at, subject in enumerate(known)
    ]
    aims = [(subject, rivals[0]) for subject, rivals in zip(known, others, strict=True) if rivals]
    if not aims:
        return Edits(fitted, ())
    edited = []
    for subject, other in aims:
        step = (finals[other] - finals[subject]) @ undo
        edited += [
            _with(transformer, cases[subject], subjects[subject] + push)
            for push in (step, asking.random_like(step, draws))
        ]
    answers = (yield from part(_read(transformer, edited), "Editing", 1, 1)).best[:, 0]
    whole = {said[subject]: relation.pairs[subject][1] for subject in known}  # The model has said only a first token.
    before = [whole.get(token, "") for token in said]
    after = [
        whole.get(token, f"{word.strip()}…")
        for token, word in zip(answers, asking.spelt(transformer, answers), strict=True)
    ]
    rows = (
        (relation.pairs[subject][0], before[other], after[2 * at], after[2 * at + 1])
        for at, (subject, other) in enumerate(aims)
    )
    return Edits(fitted, tuple(rows))
