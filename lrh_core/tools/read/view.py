"""A text's readings, and what a direction is made of, as blocks."""

from lrh_core.tools.read import charts
from lrh_core.tools.read.attribution import Parts, Words
from lrh_core.tools.read.run import Reading
from lrh_core.views.blocks import Block, Chart, Columns, Note, Table


def reading(result: Reading, layer: int, conversation: bool, shuffled: bool) -> list[Block]:
    low, high = result.ends
    whole = "" if conversation else f" The whole text reads {result.turns[0].mean[layer]:+.2f}."
    blocks: list[Block] = [Note("This is the control: the probe learned from shuffled labels.")] if shuffled else []
    blocks.append(
        Note(
            f"A “{low}” example averages about −1, and a “{high}” one about +1.{whole} A token's reading takes in "
            "the words before it, so a colour can linger. Single tokens are noisier than whole texts."
        )
    )
    if conversation:
        blocks.append(Chart("turns", charts.turns(result, layer)))
        blocks.append(Note("Where the two lines part, the earlier turns have changed how the model reads this one."))
    return blocks


def words(result: Words, ends: tuple[str, str]) -> list[Block]:
    low, high = ends
    rows = [
        (f"Promoted (“{high}”)", ", ".join(result.promoted)),
        (f"Suppressed (“{low}”)", ", ".join(result.suppressed)),
        ("A random direction", ", ".join(result.random)),
    ]
    return [
        Table("Words", ("Words", "Strongest first"), rows),
        Note(
            f"The model is nudged each way along the step from the average “{low}” example to the average “{high}” "
            "one, after a few openings. These are the next words whose chances change most."
        ),
    ]


def parts(result: Parts, layer: int) -> list[Block]:
    embedding, heads, neurons = result.totals
    head_chart = Chart("heads", charts.writers(result.heads, "attention head", result.head_luck))
    neuron_chart = Chart("neurons", charts.writers(result.neurons, "neuron", result.neuron_luck))
    return [
        Columns([head_chart, neuron_chart]),
        Note(
            f"Up to layer {layer}, all heads together write {heads:.0%} of the gap, all neurons {neurons:.0%}, and the "
            f"tokens themselves {embedding:.0%}. The dashed line is the most that any one gets with shuffled labels."
        ),
    ]
