"""Erasing a study's concept, and what follows inside the model and in its writing.

Beyond the scores and `behaviour.py`, everything uses the first fold's eraser, on rows that it never saw.
Triples follow `CONDITIONS`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Float

from lrh_core.methods import projections
from lrh_core.methods.edits import Edit
from lrh_core.methods.erasure.erasers import Eraser
from lrh_core.methods.erasure.evaluation import CONDITIONS, Erasure, three_way_split, with_control
from lrh_core.methods.probing import linear, scores
from lrh_core.methods.projections import Projection
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime.steps import Progress, Steps, part, with_partial
from lrh_core.runtime.tasks import task
from lrh_core.tools import cues, likelihoods
from lrh_core.tools.erase import behaviour
from lrh_core.tools.erase.behaviour import Use
from lrh_core.tools.erase.options import Options
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.study import Study, describe
from lrh_core.tools.sweeps import measure_erasure

_ROWS = 300
"""The most examples that the model reads again, once for each eraser."""
_PERPLEXITY_ROWS = 24
"""Of those, how many have their perplexity measured, on at most `_PERPLEXITY_TOKENS` each."""
_PERPLEXITY_TOKENS = 32
_GREEDY = Sampling(tokens=20, temperature=0)
"""With no randomness, any difference between the continuations comes from the eraser."""


@dataclass(frozen=True)
class Perplexities:
    """Under each condition."""

    ordinary: tuple[float, ...]
    """Of sentences about no concept in particular."""
    examples: tuple[float, ...]


@dataclass(frozen=True)
class Request(ToolRequest[Options]):
    options: Options
    openings: tuple[str, ...] = field(init=False)
    """For the model to continue: those that were given, or else the concept's own."""

    def __post_init__(self) -> None:
        continued = self.options.downstream and self.dataset.kind.can_be_written
        openings = cues.pair(self.dataset, self.options.first, self.options.second) if continued else ()
        object.__setattr__(self, "openings", openings)

    def briefly(self) -> "Request":
        """The same, as far as whether the model uses the concept."""
        return replace(self, options=self.options.model_copy(update={"brief": True}))


@dataclass(frozen=True, eq=False)
class Result:
    """It grows field by field. A model that does not write gets neither of the last two."""

    scores: Erasure
    use: Use | None = None
    """None without `downstream`."""
    pictures: Projection | None = None
    recovery: np.ndarray | None = None
    texts: tuple[tuple[str, ...], ...] | None = None
    perplexities: Perplexities | None = None


@task("erase.run", version=2)
def run(request: Request) -> Steps[Result]:
    study = request.study.uncorrected
    options = request.options
    erased = ErasedLayer(study=study, layer=(yield from study.layer(options.layer)), method=options.method)
    result = Result((yield from erased.scores()))
    if not options.downstream:
        return result
    writes = study.dataset.kind.can_be_written and (yield from describe(study.model)).writes
    result = replace(result, use=(yield from erased.use(options.cue)) if writes else behaviour.WITHOUT_WRITING)
    if options.brief:
        return result
    result = replace(result, pictures=(yield from with_partial(result, erased.pictures())))
    if study.model.blocks == 0:
        return result
    result = replace(result, recovery=(yield from with_partial(result, erased.recovery())))
    if not writes:
        return result
    result = replace(result, texts=(yield from with_partial(result, erased.texts(request.openings))))
    return replace(result, perplexities=(yield from with_partial(result, erased.perplexities())))


@dataclass(frozen=True)
class ErasedLayer:
    """One layer with the concept erased. Each measurement is a task of its own, so a page shows each as it ends."""

    study: Study
    layer: int
    method: str

    @task("erase.scores", version=1)
    def scores(self) -> Steps[Erasure]:
        study = self.study
        data = self.study.dataset
        x = (yield from study.activations()).values[self.layer]
        folds = yield from study.folds()
        steps = measure_erasure(self.layer, self.method, x, data.targets, folds, data.split_groups, study.seed)
        return (yield from steps)

    def use(self, cue: str | None) -> Steps[Use]:
        tested = yield from behaviour.next_words(self.study, self.layer, self.method, cue)
        before = yield from self._ordinary_perplexity(condition=0)
        after = yield from self._ordinary_perplexity(condition=1)
        return behaviour.judged(tested, erasure_verdict=(yield from self.scores()).verdict, damage=after / before)

    @task("erase.pictures", version=1)
    def pictures(self) -> Steps[Projection]:
        """A frame for each condition, along what a newly trained probe finds."""
        rows, (eraser, control) = yield from self._prepare()
        x = (yield from self.study.activations()).values[self.layer][rows]
        targets = self.study.dataset.targets[rows]
        folds = (yield from self.study.folds())[rows]
        many = len(self.study.dataset.classes) > 2
        shown = folds == folds.min() if many else np.ones(len(rows), dtype=bool)
        frames: list[projections.Frame] = []
        for seen in (x, eraser(x), control(x)):
            if many:
                frame = projections.lda_plane(self.layer, seen, targets, shown, np.flatnonzero(shown))
            else:
                frame = projections.along_direction(self.layer, seen, targets, folds, "logistic")
            frame = projections.align(frame, frames[0], keep_first_axis=not many) if frames else frame
            frames.append(replace(frame, basis=None, origin=None))
            yield Progress("Drawing", len(frames) / len(CONDITIONS))
        return Projection(method="direction", rows=rows[shown], frames=tuple(frames))

    @task("erase.recovery", version=1)
    def recovery(self) -> Steps[Float[np.ndarray, "condition later_layer"]]:
        """Held-out scores from the erased layer on, when the model goes on from erased states."""
        study = self.study
        data = self.study.dataset
        rows, both = yield from self._prepare()
        stage = "Running the model with the concept erased"
        folds = np.unique((yield from study.folds())[rows], return_inverse=True)[1]
        train = folds != np.arange(folds.max() + 1)[:, None]
        targets = data.targets[rows]
        values = (yield from study.activations()).values[self.layer :, rows]
        curves = []
        for done, eraser in enumerate((None, *both)):
            if eraser:
                steps = study.reader.encode(data.examples_at(rows), ["mean"], [eraser.edit(self.layer)])
                values = (yield from part(steps, stage, (done - 1) / 2, done / 2))[0].values[self.layer :]
            for x in values:
                outputs = linear.fit(linear.default_probe_type(targets), x, targets[None], train).held_out(x, folds)[0]
                curves.append(scores.score(linear.predict(outputs, targets), targets))
                yield Progress(stage, done / 2)
        return np.reshape(curves, (len(CONDITIONS), -1))

    @task("erase.perplexities", version=1)
    def perplexities(self) -> Steps[Perplexities]:
        rows, _ = yield from self._prepare()
        examples = [self.study.dataset.texts[row][:2000] for row in rows[:_PERPLEXITY_ROWS]]
        of_ordinary = []
        of_examples = []
        for condition in range(len(CONDITIONS)):
            of_ordinary.append((yield from self._ordinary_perplexity(condition)))
            of_examples.append((yield from self._perplexity(examples, condition)))
        return Perplexities(ordinary=tuple(of_ordinary), examples=tuple(of_examples))

    @task("erase.ordinary_perplexity", version=1)
    def _ordinary_perplexity(self, condition: int) -> Steps[float]:
        return self._perplexity(cues.ordinary(), condition)

    def _perplexity(self, texts: Sequence[str], condition: int) -> Steps[float]:
        """Over all the texts' tokens."""
        model = self.study.language_model
        tokenizer = yield from model.tokenizer()
        endings = [tokens[:_PERPLEXITY_TOKENS] for tokens in tokenizer.encode(texts)]
        lengths = np.array([len(ending) for ending in endings])
        steps = likelihoods.nll(model, endings, edits=(yield from self._edits())[condition])
        nll = yield from part(
            steps, "Measuring the cost", condition / len(CONDITIONS), (condition + 1) / len(CONDITIONS)
        )
        return float(np.exp(np.nansum(nll * lengths) / max(lengths.sum(), 1)))

    @task("erase.texts", version=1)
    def texts(self, openings: tuple[str, ...]) -> Steps[tuple[tuple[str, ...], ...]]:
        """`[opening][condition]`: the likeliest continuation."""
        prompts = [Prompt(text) for text in openings for _ in CONDITIONS]
        edits = yield from self._edits()
        steps = self.study.language_model.generate(prompts, edits * len(openings), _GREEDY)
        rows = yield from part(steps, "Writing")
        texts = tuple(row.text for row in rows)
        return tuple(texts[first : first + len(CONDITIONS)] for first in range(0, len(texts), len(CONDITIONS)))

    def _edits(self) -> Steps[list[list[Edit]]]:
        _, both = yield from self._prepare()
        return [[], *([eraser.edit(self.layer)] for eraser in both)]

    @task("erase.prepare", version=1)
    def _prepare(self) -> Steps[tuple[np.ndarray, tuple[Eraser, Eraser]]]:
        """Rows that the eraser never saw, of every class, and the eraser with its control."""
        study = self.study
        data = self.study.dataset
        x = (yield from study.activations()).values[self.layer]
        fitting = three_way_split((yield from study.folds()), 0)[0]
        rows = np.random.default_rng(study.seed).permutation(np.flatnonzero(~fitting))
        if not data.numeric:  # Classes take turns, so that a rare one is not left out.
            labels = data.targets[rows]
            turn = (labels[:, None] == np.arange(len(data.classes))).cumsum(axis=0)[np.arange(len(rows)), labels]
            rows = rows[np.argsort(turn, kind="stable")]
        return rows[:_ROWS], with_control(self.method, x[fitting], data.targets[fitting], study.seed)
