"""For each lesson, a result with its main effect planted in the measurements (1) or removed from them (0)."""

from dataclasses import replace

import numpy as np

from lrh_core.methods.probing.scores import Estimate


def directions(found, effect):
    return replace(found, scores=np.full(3, 0.5 + 0.45 * effect))


def sentiment(found, effect):
    leanings = np.tile(found.study.sides - 0.5, (5, 1))
    leanings[1] *= 1 - effect
    return replace(found, study=replace(found.study, leanings=leanings))


def truth(found, effect):
    return replace(found, probe=replace(found.probe, score=0.5 + 0.4 * effect))


def space_time(found, effect):
    own = found.cities
    return replace(found, cities=replace(own, predicted=0 * own.predicted + (own.real if effect else own.shuffled)))


def circles(found, effect):
    def ring(own):
        angles = 2 * np.pi * np.arange(len(own.words)) / len(own.words) * (1 if effect else 5)
        return replace(own, points=0 * own.points + np.stack([np.cos(angles), np.sin(angles)], axis=1))

    return replace(found, rings=tuple(map(ring, found.rings)))


def inner_product(found, effect):
    return replace(found, causal=found.ordinary * (0.01 if effect else 1))


def relations(found, effect):
    return replace(
        found, scores=[replace(one, faithful=0.1 + 0.7 * effect, no_map=0.1, wrong_subject=0.1) for one in found.scores]
    )


def shortcuts(found, effect):
    right = np.zeros_like(found.jumps.right)
    right[1] = effect
    return replace(found, jumps=replace(found.jumps, right=right))


def alignment(found, effect):
    ranks = found.words.ranks[[2, 1, 2]] * [[1 - effect], [1], [1]]
    return replace(found, words=replace(found.words, ranks=ranks))


def erasure(found, effect):
    scores = tuple(Estimate(score, score, score) for score in (0.95, 0.95 - 0.45 * effect, 0.95))
    return replace(found, erasures=tuple(replace(one, linear=scores) for one in found.erasures))


def conversation(found, effect):
    margins = np.ones_like(found.margins)
    margins[3:, : found.at_stake] -= 2 * effect
    return replace(found, margins=margins)


def one_or_many(found, effect):
    return replace(found, transfer=replace(found.transfer, scores=np.maximum(np.eye(4), 0.5 + 0.3 * effect)))


def cylinder(found, effect):
    tilted = found.tilted[:, [1, 1, 1, 1]]
    tilted[:, 0] *= 1 + 4 * effect
    return replace(found, tilted=tilted)


def othello(found, effect):
    read = np.full_like(found.read, 0.75)
    read[0] += 0.2 * effect
    return replace(found, read=read)


def origins(found, effect):
    return replace(found, softmax=_ending(found.softmax, 0, effect))


def truth_toy(found, effect):
    return replace(found, together=_ending(found.together, 1, 0.5 + 0.5 * effect))


def frequency(found, effect):
    return replace(found, uneven=_ending(found.uneven, slice(-6, None), np.linspace(1 - 0.7 * effect, 1, 6)))


def onion(found, effect):
    edits = found.edits.copy()
    edits[0, :, 1:3] = 0.9 - 0.8 * effect, 0.9
    return replace(found, edits=edits)


def _ending(training, measure, value):
    scores = training.scores.copy()
    scores[-1, :, measure] = value
    return replace(training, scores=scores)


def composition(found, effect):
    return replace(found, found=0 * found.found + 0.02 + 0.9 * effect)


def diffusion(found, effect):
    return replace(found, measured=replace(found.measured, overlap=found.measured.other + 0.4 * effect))


def dissection(found, effect):
    overlaps = np.full(found.overlaps.shape, 0.3)
    overlaps[:, 0] += 0.2 * effect
    return replace(found, overlaps=overlaps)


def sounds(found, effect):
    noise = np.random.default_rng(0).random(found.likeness.shape)
    return replace(found, likeness=0 * found.likeness + noise + effect * np.eye(len(noise))[:, None])


def fakes(found, effect):
    return replace(found, same=0 * found.same + 0.5 + 0.45 * effect)


def lidar(found, effect):
    accuracy = np.linspace(0.2, 0.9, len(found.layers))
    return replace(found, accuracy=accuracy, lidar=accuracy if effect else abs(accuracy - 0.55))
