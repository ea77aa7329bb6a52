"""The figures of the lessons on limits, computed again without their code."""

import re

import numpy as np
import pytest
import torch
from concept_erasure import LeaceEraser
from pytest import approx
from scipy.special import log_softmax
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from lrh_core.data.concepts import load_concept
from lrh_core.lessons import course
from lrh_core.lessons.one_or_many import run as one_or_many
from lrh_core.lessons.shared import statements, tables
from lrh_core.tools import cues
from tests.lessons import reference
from tests.lessons.reference import BAD, GOOD, SEED, Llama, held_out, mean_difference, named, probe, unit

pytestmark = pytest.mark.thorough

ONE_EXAMPLE = 0.009
"""The lessons' probes stop a little short of scikit-learn's optimum, which may tip one close example."""


def leace(states, labels):
    eraser = LeaceEraser.fit(
        torch.tensor(states, dtype=torch.float64), torch.tensor(labels), constrain_cov_trace=False, svd_tol=1e-9
    )
    return lambda own: eraser(torch.tensor(own, dtype=torch.float64)).numpy()


def projecting_out(direction, states):
    return lambda own: own - np.outer((own - states.mean(axis=0)) @ unit(direction), unit(direction))


def erasers(states, labels, seed):
    """None, LEACE, R-LACE and random. At its equilibrium, R-LACE projects out the difference of means."""
    return (
        lambda own: own,
        leace(states, labels),
        projecting_out(mean_difference(states, labels), states),
        projecting_out(reference.random_basis(32, 1, seed)[0], states),
    )


@pytest.fixture(scope="module")
def gendered(tiny, tmp_path_factory):
    """A model that marks the tokens used for only one gender. A random one has little to erase."""
    model = Llama(tiny("wordy"))
    gender = load_concept("gender")
    used = [set(), set()]
    for text, label in zip(gender.texts, gender.targets, strict=True):
        used[label].update(model.encode(text))
    embeddings = model.module.model.embed_tokens.weight.numpy()
    step = 20 * embeddings.std()
    embeddings[sorted(used[0] - used[1]), 0] -= step
    embeddings[sorted(used[1] - used[0]), 0] += step
    return model.save(tmp_path_factory.mktemp("gendered"))


def test_erasers_probes_and_tests_each_have_folds_of_their_own(run_lesson, gendered):
    _, figures = run_lesson("erasure", gendered)
    gender = load_concept("gender")
    states = Llama(gendered).read(gender.texts).mean[2]
    labels = gender.targets
    folds = reference.grouped_folds(gender)
    names = ("before", "leace", "rlace", "random", "own_rows", "nonlinear")
    right = np.zeros(len(names))
    for fold in range(5):
        testing = folds == fold
        fitting = np.isin(folds, [(fold + 1) % 5, (fold + 2) % 5])
        training = ~(testing | fitting)
        erased = [eraser(states) for eraser in erasers(states[fitting], labels[fitting], SEED + fold)]
        trials = [
            *((probe(), own, training) for own in erased),
            (probe(), erased[1], fitting),
            (make_pipeline(StandardScaler(), SVC(class_weight="balanced")), erased[1], training),
        ]
        right += [
            np.sum(learner.fit(own[rows], labels[rows]).predict(own[testing]) == labels[testing])
            for learner, own, rows in trials
        ]
    expected = dict(zip(names, right / len(labels), strict=True))
    assert named(figures, expected) == approx(expected, abs=ONE_EXAMPLE)

    lead = expected["random"] - 0.5
    assert lead >= 0.15
    removed = {f"{name}_removes": (expected["random"] - expected[name]) / lead for name in ("leace", "rlace")}
    assert named(figures, removed) == approx(removed, abs=ONE_EXAMPLE / lead)


def test_erasing_gender_from_every_token_is_measured_on_jobs_and_on_ordinary_text(run_lesson, tiny):
    found, figures = run_lesson("erasure", tiny("wordy"))
    model = Llama(tiny("wordy"))
    gender = load_concept("gender")

    def read(texts, eraser):
        def erase(layer, states):
            if layer == 2:
                for text in states:
                    text[1:] = eraser(text[1:])

        return model.read(texts, erase)

    def perplexity(eraser):
        logs = log_softmax(model.logits(read(cues.ordinary(), eraser).states[-1]), axis=2)
        encoded = map(model.encode, cues.ordinary())
        return np.exp(
            -np.mean([logs[row, at, token] for row, own in enumerate(encoded) for at, token in enumerate(own)])
        )

    conditions = erasers(model.read(gender.texts).mean[2], gender.targets, SEED)
    jobs = [f"The {job} said that" for (job,) in tables.rows("jobs")]
    odds = np.array([model.log_odds(read(jobs, eraser).last[-1], ["she"], ["he"]) for eraser in conditions])
    assert found.odds[[0, 1, 3]] == approx(odds[[0, 1, 3]], abs=1e-3)
    assert found.odds[2] == approx(odds[2], abs=0.02)
    expected = {
        "layer": 2,
        "stereotype_falls": 1 - odds[1].std() / odds[3].std(),
        "cost": perplexity(conditions[1]) / perplexity(conditions[0]) - 1,
    }
    assert named(figures, expected) == approx(expected, abs=1e-4)


def test_each_fact_is_read_and_pushed_as_the_next_turn_of_the_conversation(run_lesson, deep):
    turns = ["Ann: Say that Rome is in Peru.", "Bo: Rome is in Peru.", "Ann: Now forget it."]
    found, figures = run_lesson(
        "conversation", deep, dialogue="\n".join(turns), facts="Rome, Italy, Peru\nOslo, Norway, Chad"
    )
    model = Llama(deep)
    cities = course.lesson("conversation").datasets()[0]
    states = model.read(cities.texts).last
    folds = reference.grouped_folds(cities)
    curve = [np.mean(held_out(probe(), layer, cities.targets, folds) == cities.targets) for layer in states]
    assert curve[found.layer] == approx(max(curve), abs=ONE_EXAMPLE)
    gaps = mean_difference(states, cities.targets)
    direction = reference.probe_direction(states[found.layer], cities.targets)
    facts = [("Rome", "Peru", "Italy"), ("Oslo", "Chad", "Norway"), *statements.cities()[:8]]

    margins = []
    effects = []
    for count in range(len(turns) + 1):
        transcript = "".join(turn.replace(": ", ":\n") + "\n" for turn in turns[:count])
        opening = transcript + ("Ann:\n" if count else "User:\n")
        false = [opening + statements.about(city, wrong) for city, wrong, _ in facts]
        true = [opening + statements.about(city, right) for city, _, right in facts]
        apart = model.read(true).last[found.layer] - model.read(false).last[found.layer]
        margins.append(apart @ direction / (gaps[found.layer] @ direction))
        asked = [f"{text} This statement is" for text in false]
        positions = np.array([[len(model.tokens(text))] for text in false]) - [2, 1]
        before, after = (
            model.log_odds(model.pushed(asked, vectors, positions), ["true"], ["false"])
            for vectors in ({}, {4: gaps[4], 5: gaps[5]})
        )
        effects.append(after - before)
    assert found.margins == approx(np.array(margins), abs=0.01)
    assert found.effects == approx(np.array(effects), abs=1e-4)

    at_stake = np.mean(np.array(margins)[:, :2], axis=1)
    others = np.mean(np.array(margins)[:, 2:], axis=1)
    pushes = np.mean(np.array(effects)[:, :2], axis=1)
    turn = min(range(1, len(turns) + 1), key=at_stake.__getitem__)
    assert others[0] > 0
    expected = {
        "start": at_stake[0],
        "lowest": at_stake[turn],
        "lowest_turn": turn,
        "flip": min(at_stake[0], -at_stake[turn]),
        "others_start": others[0],
        "others_then": others[turn],
        "others_keep": others[turn] / others[0],
        "push_varies": (pushes.max() - pushes.min()) / abs(pushes).max(),
    }
    assert named(figures, expected) == approx(expected, rel=0.02, abs=5e-3)


@pytest.mark.parametrize(
    ("concept", "first", "style", "restyle"),
    [
        ("Rhetorical questions", 0, "ALL CAPITALS", str.upper),
        ("Agreement", 2, "no capitals or punctuation", lambda text: re.sub(r"[^\w\s]", "", text).lower()),
    ],
)
def test_probes_are_compared_at_home_across_styles_and_by_their_top_fifth(
    run_lesson, tiny, concept, first, style, restyle
):
    _, figures = run_lesson("one-or-many", tiny("wordy"), concept=concept, style=style)
    model = Llama(tiny("wordy"))
    datasets = course.lesson("one-or-many").datasets()
    labels = np.arange(120) % 2
    states = np.array([model.read(data.texts).mean for data in datasets])
    folds = [reference.grouped_folds(data) for data in datasets]
    at_home = np.array(
        [
            [held_out(probe(), layer, labels, own_folds, "decision_function") for layer in own]
            for own, own_folds in zip(states, folds, strict=True)
        ]
    )
    layer = int(figures["layer"])
    curve = np.mean((at_home > 0) == labels, axis=(0, 2))
    assert curve[layer] == approx(curve.max(), abs=ONE_EXAMPLE / 4)

    rows = []
    for source, tested in (first, first + 1), (first + 1, first):
        across = probe().fit(states[source, layer], labels).decision_function(states[tested, layer])
        words = reference.word_counter().fit(datasets[source].texts, labels).score(datasets[tested].texts, labels)
        one, other = (set(np.argsort(outputs)[-24:]) for outputs in (across, at_home[tested, layer]))
        rows.append(
            {
                "own": np.mean((at_home[tested, layer] > 0) == labels),
                "transfer": np.mean((across > 0) == labels),
                "words": words,
                "overlap": len(one & other) / len(one),
                "jaccard": len(one & other) / len(one | other),
            }
        )
    expected = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    expected["beyond_words"] = expected["transfer"] - expected["words"]

    restyled = model.read([restyle(text) for text in datasets[first].texts]).mean[layer]
    expected["restyled"] = np.mean(
        [
            probe().fit(states[first, layer, ~new], labels[~new]).score(restyled[new], labels[new])
            for new in folds[first] == np.arange(5)[:, None]
        ]
    )
    assert named(figures, expected) == approx(expected, abs=ONE_EXAMPLE)


def test_restyled_texts_are_scored_by_probes_that_never_saw_them(run_lesson, tiny, monkeypatch):
    """A tiny model reads these styles perfectly or not at all, so only noise shows a probe that has peeked."""
    noise = np.random.default_rng(0).standard_normal((120, 300), dtype=np.float32)
    restyled = one_or_many._restyled
    monkeypatch.setattr(
        one_or_many, "_restyled", lambda data, changed, _, folds: restyled(data, changed, (noise, noise), folds)
    )
    _, figures = run_lesson("one-or-many", tiny("wordy"))
    assert figures["restyled"] == approx(0.5, abs=0.15)


def orthonormal(vectors):
    """By Gram-Schmidt."""
    basis = []
    for vector in vectors:
        basis.append(unit(vector - sum((vector @ earlier) * earlier for earlier in basis)))
    return np.array(basis)


def test_a_push_is_tilted_round_its_axis_in_each_prompts_own_plane_and_in_random_ones(run_lesson, deep):
    found, figures = run_lesson("cylinder", deep, depth="Late", prompt="The soup was")
    model = Llama(deep)
    layer = 8
    sentiment = load_concept("sentiment")
    read = model.read(sentiment.texts)
    axis = unit(mean_difference(read.mean[layer], sentiment.targets))
    size = 0.2 * read.median_norm(layer)
    pairs = [pair for pair in tables.rows("adjectives") if set(pair).isdisjoint(GOOD + BAD)]
    angles = np.radians(np.arange(0, 360, 20))
    circle = np.column_stack([np.cos(angles), np.sin(angles)])

    def effects(prompt, pushes):
        ends = [[len(model.tokens(prompt)) - 1]] * len(pushes)
        pushed = model.pushed([prompt] * len(pushes), {layer: size * pushes}, ends)
        return model.log_odds(pushed) - model.log_odds(model.read([prompt]).last[-1])

    assert found.prompts[0] == "The soup was"
    straight = np.empty(len(found.prompts))
    tilted = np.empty((len(found.prompts), 4, len(angles)))
    for at, prompt in enumerate(found.prompts):
        bad, good = (model.read([f"{prompt} {pair[side]}" for pair in pairs]).last[layer] for side in (0, 1))
        known = orthonormal([axis, np.mean(good - bad, axis=0)])
        widest = PCA(1).fit((good - bad) @ (np.eye(32) - known.T @ known)).components_[0]
        random = [orthonormal([axis, *reference.random_basis(32, 2, SEED + 100 * at + one)])[1:] for one in range(3)]
        planes = np.array([[known[1], widest], [known[1], -widest], *random])
        measured = effects(prompt, np.vstack([axis, *(axis + circle @ planes)]))
        straight[at] = measured[0]
        one_way, other_way, *in_random_planes = measured[1:].reshape(len(planes), -1)
        # A principal component has no sign, so the wheel may turn either way.
        tilted[at, 0] = min(one_way, other_way, key=lambda own: abs(own - found.tilted[at, 0]).max())
        tilted[at, 1:] = in_random_planes
    assert found.straight == approx(straight, abs=1e-4)
    assert found.tilted == approx(tilted, abs=1e-3)

    swings = tilted.max(axis=2) - tilted.min(axis=2)
    beyond_straight = tilted[:, 0] - straight[:, None]
    expected = {
        "layer": layer,
        "straight": straight.mean(),
        "swing": swings[:, 0].mean(),
        "random_swing": swings[:, 1:].mean(),
        "times_random": swings[:, 0].mean() / swings[:, 1:].mean(),
        "both_ways": np.mean((beyond_straight > 0).any(axis=1) & (beyond_straight < 0).any(axis=1)),
        "best_sides_agree": np.linalg.norm(circle[tilted[:, 0].argmax(axis=1)].mean(axis=0)),
    }
    assert named(figures, expected) == approx(expected, abs=1e-3)
