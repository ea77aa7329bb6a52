"""A text's readings, a file's guesses, and what a direction is made of, as blocks."""

from collections import Counter

import numpy as np

from lrh_core.data.cells import counted, listed, quoted
from lrh_core.data.contrasts import contrast
from lrh_core.data.media.examples import duplicate_key
from lrh_core.data.media.sounds import Clip
from lrh_core.methods.probing.probes import Reliability
from lrh_core.tools.read import attribution, charts, heat, predictions, run
from lrh_core.views import media, sentences, strip
from lrh_core.views.blocks import (
    Block,
    Chart,
    ColouredTokens,
    Columns,
    Download,
    Heading,
    More,
    Note,
    Table,
    Verdict,
    located,
)

_ROWS_SHOWN = 8
_LEANING = 0.5
"""A reading is nearer to the middle than to an end's average, unless it is this large."""


def view(request: run.Request, result: run.Result) -> list[Block]:
    reading = result.reading
    layer = result.probe.layer
    shuffled = request.options.shuffled
    whole = float(reading.turns[0].mean[layer])
    blocks: list[Block] = [
        sentences.reliability(result.probe)
        if request.options.conversation
        else verdict(result.probe, "text", whole, reading.ends, shuffled),
        tokens(reading, layer),
        Note(scale(reading.ends, shuffled)),
        More(),
        Note(
            "A token's reading takes in other words of the text, so a colour can linger. Single tokens are noisier "
            "than whole texts, and the probe's score is for whole texts."
        ),
    ]
    first = request.options.first_token if request.options.first_token in charts.windows(reading) else 0
    return [*blocks, Chart("readings", charts.heatmap(reading, first))]


def verdict(probe: Reliability, kind: str, reading: float, ends: tuple[str, str], shuffled: bool) -> Verdict:
    """Where the whole example lies at the probe's layer, and how far that can be believed."""
    trust = sentences.reliability(probe).text
    reads = f"{reading:+.2f}".replace("-", "−")
    if shuffled:
        return Verdict(
            "note", f"By luck alone, the whole {kind} reads {reads}.", "Switch the control off to see the real probe."
        )
    if probe.could_be_luck:
        return Verdict("warning", "These colours could be luck.", trust)
    place = f"towards {quoted(ends[reading > 0])}" if abs(reading) >= _LEANING else "between the two ends"
    return Verdict("note", f"The whole {kind} reads {reads}, {place}.", trust)


def scale(ends: tuple[str, str], shuffled: bool) -> str:
    """What a reading means. The control's probe parts no ends, so it has only the real one's scale."""
    low, high = ends
    if shuffled:
        return "This is the control: the probe learned from shuffled labels, so its readings show what luck gives."
    return f"Examples average about −1 for “{low}”, and +1 for “{high}”."


def tokens(reading: run.Reading, layer: int) -> ColouredTokens:
    turns = []
    for turn in reading.turns:
        label = turn.speaker and f"{turn.speaker} ({turn.mean[layer]:+.2f})"
        turns.append((label, list(zip(turn.pieces, turn.readings[layer].tolist(), strict=True))))
    return ColouredTokens(turns, reading.ends)


def heat_view(request: heat.Request, result: heat.Result) -> list[Block]:
    example = request.example
    shuffled = request.options.shuffled
    low, high = result.ends
    backdrop = media.portrait(example) if result.pixels is None else result.pixels
    maps = [media.image_url(media.tinted(backdrop, readings)) for readings in result.readings]
    cards = [strip.Panel(example.name, [media.image_url(backdrop)]), strip.Panel(f"Blue: {low}. Orange: {high}", maps)]
    labels = [
        f"Layer {layer} · reads {readings.mean():+.2f}".replace("-", "−")
        for layer, readings in enumerate(result.readings)
    ]
    listen = [media.sound_url(example)] if isinstance(example, Clip) else []
    drawn = strip.widget("Layer", ("input", "output"), labels, [strip.PanelSet("", cards, listen)], result.probe.layer)
    places = "moments" if listen else "patches"
    known = example.fingerprint in map(duplicate_key, request.study.dataset.examples)
    layer = result.probe.layer
    numbers = [(row + 1, column + 1, value) for (row, column), value in np.ndenumerate(result.readings[layer])]
    return [
        verdict(result.probe, example.kind.name, float(result.readings[layer].mean()), result.ends, shuffled),
        drawn,
        Note(
            f"{scale(result.ends, shuffled)} The reading is the average of all {places}. "
            "Each takes in its surroundings, so in late layers the colour spreads."
            + " The probe has learned from this very example, so try a new one too."
            * known
        ),
        More(),
        Download(f"readings-layer-{layer}", Table("The readings", ("row", "column", "reading"), numbers)),
    ]


def scoring_view(request: predictions.Request, result: predictions.Result) -> list[Block]:
    added = result.scored.columns
    rows = [
        (text, *(_rounded(values[row]) for values in added.values()))
        for row, text in enumerate(request.examples[:_ROWS_SHOWN])
    ]
    return [
        sentences.reliability(result.probe),
        Verdict(
            "warning" if result.probe.could_be_luck else "good",
            f"{counted(len(request.examples), 'row')}.",
            _summary(result.scored),
        ),
        *map(Note, sentences.cut_texts(result.scored.cut)),
        Table("The first rows, scored", ("Text", *map(str.title, added)), rows),
        Note(
            "The probe must choose, even for a text that has nothing to do with the concept. It is often surer than "
            "it should be, above all on texts unlike its examples, so check a few by eye."
        ),
    ]


def attribution_view(request: attribution.Request, result: attribution.Result) -> list[Block]:
    return [
        sentences.reliability(result.probe),
        Heading("Which words does the direction favour?"),
        *_words(result.words, contrast(request.study.dataset, request.options.towards).ends),
        *(_parts(result.parts, result.probe.layer) if result.parts else ()),
    ]


def _words(words: attribution.Words | None, ends: tuple[str, str]) -> list[Block]:
    if words is None:
        return [Note("This model is not built to write, so it favours no next word.")]
    low, high = ends
    rows = [
        (f"Promoted (“{high}”)", ", ".join(words.promoted)),
        (f"Suppressed (“{low}”)", ", ".join(words.suppressed)),
        ("A random direction", ", ".join(words.random)),
    ]
    return [
        Table("Words", ("Words", "Strongest first"), rows),
        Note(
            f"The model is nudged each way along the step from the average “{low}” example to the average “{high}” "
            "one, after a few openings. These are the next words whose chances change most."
        ),
    ]


def _parts(parts: attribution.Components, layer: int) -> list[Block]:
    embedding, heads, neurons = parts.totals
    head_chart = Chart("heads", charts.writers(parts.heads, "attention head", parts.head_luck))
    neuron_chart = Chart("neurons", charts.writers(parts.neurons, "neuron", parts.neuron_luck))
    return [
        Heading("Which parts write it?"),
        Note(
            "Each layer has attention heads, which fetch from earlier tokens, and neurons, which work on one token. "
            "The direction is the sum of what they all write."
        ),
        *located([Columns([head_chart, neuron_chart])], f"up to layer {layer}"),
        Note(
            f"Up to layer {layer}, all heads together write {heads:.0%} of the gap, all neurons {neurons:.0%}, and the "
            f"tokens themselves {embedding:.0%}. The dashed line is the most that any one gets with shuffled labels. "
            "A part can also write against the gap, so a share can be below 0% or above 100%."
        ),
    ]


def _summary(scored: predictions.Scored) -> str:
    guesses = [guess for guess in scored.guesses if guess is not None]
    empty = len(scored.guesses) - len(guesses)
    blank = f" No guess for {counted(empty, 'row')} without a text." if empty else ""
    if isinstance(guesses[0], str):
        return f"{listed([f'{name}: {count:,}' for name, count in Counter(guesses).most_common()])}.{blank}"
    return f"The guesses run from {min(guesses):.3g} to {max(guesses):.3g}.{blank}"


def _rounded(value: object) -> object:
    return f"{value:.3g}" if isinstance(value, float) else value or ""
