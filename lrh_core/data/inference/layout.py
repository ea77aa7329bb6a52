"""Which columns hold the texts, the labels and the groups."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lrh_core.data.cells import counted, listed, names, quoted
from lrh_core.data.inference import pairs
from lrh_core.data.inference.codes import count_codes, holds_codes, split_codes
from lrh_core.data.inference.columns import Profile, profile
from lrh_core.data.labels import are_quantities, label_key
from lrh_core.data.limits import MAX_CLASSES, MIN_NUMERIC
from lrh_core.data.readers.table import Table
from lrh_core.data.source import Layout
from lrh_core.data.vocabulary import GROUP, INCIDENTAL, LABEL, RESPONSE, words_of
from lrh_core.errors import LabError

Column = str | int | None
_NAMES_A_LABEL = LABEL | {"name", "names", "text", "id", "value", "code", "str", "num", "number"}


@dataclass(frozen=True)
class Guess:
    layout: Layout
    question: str | None = None
    """Set when another layout is as likely, so that the user should choose."""
    about: tuple[str, ...] = ()
    """The fields of the layout that the question is about."""


def guess_layout(
    table: Table,
    *,
    text: Column = None,
    label: Column = None,
    group: Column = None,
    pair: Column = None,
    numeric: bool | None = None,
    prompts: Sequence[str | int] | None = None,
    one_vs_rest: str | None = None,
) -> Guess:
    """Guess whatever is not given. Columns go by name or by number from 1; `group=""` means no groups.

    Prompts are guessed only along with the texts.
    """
    no_group = group == ""
    text, label, group, pair = (
        None if column in (None, "") else table.find(str(column)) for column in (text, label, group, pair)
    )
    before = tuple(table.find(column) for column in prompts or () if column != "")
    check_roles(text, label, pair, before)
    free = [profile(table, name) for name in table.columns if name not in (text, label, group, pair, *before)]
    asked: dict[str, str] = {}

    layout = _pairs(table, free, text, asked) if label is None and pair is None and not numeric else None
    layout = layout or _texts_and_labels(table, free, text, label, pair, numeric, asked)
    if prompts is not None:
        layout = replace(layout, prompts=before)
    if layout.label is not None:
        layout = _kind_of_labels(table, replace(layout, one_vs_rest=one_vs_rest), layout.label, numeric, asked)
    elif one_vs_rest is not None and not asked:
        raise LabError("One label can be told from the rest only where there is a column of labels. Choose that.")
    if group is None and not no_group:
        free = [column for column in free if column.name not in (layout.text, layout.label, layout.pair)]
        group = _group(table, free, None if layout.numeric else layout.label)
    return Guess(replace(layout, group=group), " ".join(asked.values()) or None, tuple(asked))


def guess_text(table: Table) -> str:
    """The column of texts, in a table that needs no labels."""
    return _texts([profile(table, name) for name in table.columns])[0]


def check_roles(text: str | None, label: str | None, pair: str | None, prompts: Sequence[str] = ()) -> None:
    if label is not None and pair is not None:
        raise LabError("Choose a label column or a second column of contrasting texts, not both.")
    chosen = [column for column in (text, label, pair, *prompts) if column is not None]
    if twice := [column for column in chosen if chosen.count(column) > 1]:
        raise LabError(f"The column {quoted(twice[0])} is chosen twice. Choose different columns.")


def could_be_label(column: Profile) -> bool:
    if column.bookkeeping or column.about_another or column.distinct < 2 or column.filled < 0.2:
        return False
    if column.words & GROUP and column.distinct > 2 and column.variety >= 0.25:
        return False
    return column.numeric or column.polar or (column.distinct <= MAX_CLASSES and column.variety <= 0.67)


def _pairs(table: Table, free: list[Profile], text: str | None, asked: dict[str, str]) -> Layout | None:
    """The layout of a table that has two sides, if it is one."""
    columns = [profile(table, text), *free] if text else free
    if any(column.label_rank > 1 for column in columns):
        return None
    labelled = any(
        (column.label_rank and column.length < 25) or (could_be_label(column) and column.length < 15)
        for column in columns
    )
    guesses = []
    for sides in pairs.named_sides(table, columns):
        answers = not text and pairs.prompts_of(table, columns, sides.first.name, sides.second.name)
        if text == sides.second.name or (answers and sides.low_first):
            sides = pairs.Sides(sides.second, sides.first, (sides.ends[1], sides.ends[0]))
        first = sides.first
        second = sides.second
        prompts = pairs.prompts_of(table, columns, first.name, second.name) if answers else ()
        statements = [column.name for column in columns if column.text_rank == 3 and column.name not in prompts]
        if first.polar and second.polar and len(statements) == 1 and not text:
            # Yes and No to a statement are its label and the opposite of its label.
            return Layout(statements[0], second.name if sides.ends[0].startswith("not") else first.name)
        wordy = min(first.variety, second.variety) > 0.4
        if text in (None, first.name) and (wordy or prompts) and not (prompts and labelled and sides.unordered):
            ends = () if text or sides.ends == (first.name, second.name) else sides.ends
            guesses.append(Layout(first.name, pair=second.name, prompts=prompts, ends=ends))
    if len(guesses) > 1:
        rivals = list(dict.fromkeys(str(side) for layout in guesses for side in (layout.text, layout.pair)))
        asked["pair"] = f"Which two columns hold the contrasting texts, of {names(rivals)}?"
    return guesses[0] if guesses else None if labelled else _two_alike(table, columns, text)


def _two_alike(table: Table, columns: list[Profile], text: str | None) -> Layout | None:
    """Two columns of texts of like length, and nothing else to read."""
    wordy = [column for column in columns if column.substance and column.variety > 0.4]
    if len(wordy) != 2 or any(
        holds_codes(table.column(column.name)) == "yes" for column in wordy if column.length < 40
    ):
        return None
    one, other = wordy
    alike = max(one.length, other.length) <= 2.5 * min(one.length, other.length)
    if alike and (one.text_rank == 3) == (other.text_rank == 3) and text in (None, one.name):
        return Layout(one.name, pair=other.name)
    return None


def _texts_and_labels(
    table: Table,
    free: list[Profile],
    text: str | None,
    label: str | None,
    pair: str | None,
    numeric: bool | None,
    asked: dict[str, str],
) -> Layout:
    prompts: tuple[str, ...] = ()
    if text is None:
        if not free:
            raise LabError("No column is left for the texts. The table needs texts and labels.")
        text, *rivals = _texts(free)
        answers = [column for column in free if column.words and column.words <= RESPONSE and column.variety > 0.67]
        judged = any(column.polar for column in free) or (label is not None and profile(table, label).polar)
        if len(answers) == 1 and judged and (prompts := pairs.prompts_of(table, free, answers[0].name)):
            text = answers[0].name
        elif len(free) > 2 and not any(column.text_rank == 3 or _is_free_text(column) for column in free):
            asked["text"] = (
                f"No column holds free text: each repeats a few answers over the {counted(len(table.rows), 'row')}. "
                f"Which should be read as the texts: {names([c.name for c in free if not c.bookkeeping], 'or', 20)}?"
            )
        elif rivals:
            asked["text"] = f"Which column holds the texts: {names([text, *rivals], 'or')}?"
    if label is None and pair is None:
        others = [column for column in free if column.name not in (text, *prompts)]
        label, question = _label(others, numeric, text, table.survey)
        if question:
            asked["label"] = question if "No column" not in asked.get("text", "") else "And which as the labels?"
    return Layout(text, label, pair, prompts=prompts)


def _is_free_text(column: Profile) -> bool:
    return column.distinct > MAX_CLASSES * bool(column.variety < 0.2) and not (column.bookkeeping and column.numeric)


def _kind_of_labels(table: Table, layout: Layout, label: str, numeric: bool | None, asked: dict[str, str]) -> Layout:
    """Classes, amounts or codes."""
    cells = table.column(label)
    heading = label if table.has_header else ""
    if layout.one_vs_rest is not None and numeric:
        raise LabError("Labels are either amounts, or codes of which one is told from the rest. Choose one of these.")
    if layout.one_vs_rest is not None or numeric:
        return replace(layout, numeric=bool(numeric))
    codes = holds_codes(cells, heading, table.decimal)
    if codes == "no":
        return replace(layout, numeric=numeric is None and are_quantities(cells, heading, table.decimal))
    if codes == "unsure" and numeric is None and "label" not in asked:
        example = next(cell for cell, codes in zip(cells, split_codes(cells), strict=True) if len(codes) > 1)
        asked["numeric"] = f"Is {quoted(example)} in {quoted(label)} one number, or several codes?"
    elif len(set(map(frozenset, split_codes(cells)))) > MAX_CLASSES:
        counts = count_codes(cells)
        shown = listed([f"{quoted(code)} ({count:,})" for code, count in counts.items()], "or", 8)
        asked["one_vs_rest"] = (
            f"The {counted(len(cells), 'text')} have {len(counts):,} codes in {quoted(label)}, some of them several "
            f"at once, which makes too many classes. Which one should be probed against the rest: {shown}?"
        )
        return replace(layout, one_vs_rest=next(iter(counts)))
    return layout


def _texts(free: list[Profile]) -> list[str]:
    """The likeliest column of texts, then any that are about as likely."""

    def weight(column: Profile) -> float:
        return column.substance * (1, 1.5, 3, 3)[column.text_rank] * (0.2 if column.label_rank > 1 else 1)

    named = [column for column in free if column.text_rank == 3]
    ranked = sorted(named or free, key=lambda column: (-weight(column), column.label_rank, column.bookkeeping))
    best = ranked[0]
    rivals = [
        column
        for column in ranked[1:]
        if weight(column) > 0.6 * weight(best) and not could_be_label(column) and not column.label_rank
    ]
    return [column.name for column in (best, *rivals)]


def _label(free: list[Profile], numeric: bool | None, text: str, survey: bool) -> tuple[str | None, str | None]:
    likely = [
        column
        for column in free
        if column.label_rank == 3 or (could_be_label(column) and (column.numeric or not numeric))
    ]
    likely = likely or [column for column in free if column.label_rank]
    if not likely:
        others = [column.name for column in free if column.filled and not column.bookkeeping]
        if len(others) == 1 and not any(column.about_another for column in free):
            return others[0], None
        if others:
            return others[0], f"Which column holds the labels: {names(others, 'or')}?"
        return None, f"Which column holds the labels? Nothing beside {quoted(text)} looks like one."
    rank = max(column.label_rank for column in likely)
    best = [column for column in likely if column.label_rank == rank]
    if rank == 1 and all(column.words & INCIDENTAL for column in best):
        best += [column for column in likely if not column.label_rank]
    if rank == 2 and not any(words_of(column.name)[-1] in _NAMES_A_LABEL for column in best):
        best = likely  # As with `label_xyz`, which may be about the label.
    if len(best) == 1 and survey and best[0].numeric and best[0].variety > 0.5 and not rank:
        return best[0].name, f"Does {quoted(best[0].name)} hold the labels? Nothing else looks like one."
    if len(best) == 1:
        return best[0].name, None
    first = min(best, key=lambda column: (column.filled < 0.9, column.numeric and column.distinct > 10))
    return first.name, f"Which column holds the labels: {names([column.name for column in best], 'or', 12)}?"


def _group(table: Table, free: list[Profile], label: str | None) -> str | None:
    """A column named as a group, or one that ties each example to a few with other labels."""
    repeating = [column for column in free if column.filled > 0.5 and column.variety < 1 < column.distinct]
    for column in repeating:
        if column.words & GROUP and (column.distinct >= MIN_NUMERIC or column.variety >= 0.4):
            return column.name
    small = [column for column in repeating if 0.2 <= column.variety <= 0.55 and column.distinct >= 5]
    if label is None or not small:
        return None
    classes = {cell: label_key(cell) for cell in set(table.column(label))}
    for column in sorted(small, key=lambda column: -column.distinct):
        seen = defaultdict(set)
        for key, cell in zip(table.column(column.name), table.column(label), strict=True):
            seen[key].add(classes[cell])
        if sum(len(labels) > 1 for labels in seen.values()) >= 0.95 * len(seen):
            return column.name
    return None
