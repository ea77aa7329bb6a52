"""A concept as someone types it: a subject, a style, two opposites, or one list of examples."""

import difflib
import re
from collections.abc import Sequence

import numpy as np

from lrh_core.data import library
from lrh_core.data.cells import clean_cell, counted, fold, names, quoted
from lrh_core.data.concepts import load_concept
from lrh_core.data.dataset import OTHERS, Card, Dataset
from lrh_core.data.limits import MAX_TYPED_CHARACTERS, MAX_TYPED_LIST, MIN_PER_CLASS
from lrh_core.data.media.examples import duplicate_key
from lrh_core.errors import LabError

PREFIX = "word:"
ABOUT = "about "
"""Before a phrase, it asks for that very subject, and for no style or synonym."""
_STYLE = re.compile(r"(?i)^(?:in )?(?:the )?(?:style|voice) of (?=\S)|^style: ?(?=\S)|(?<=\w)[ -]style$")
_VERSUS = re.compile(r"(?i)(?:^|\s)(?:vs\.?|versus)(?:\s|$)")
_SPEAKER = re.compile(
    r"(?i)\b(?:users?|speaker|asker|writer|person|reader) (?:is|are|seems?|feels?|sounds?|has|knows)\b"
    r"|\b(?:I am|I['’]m)\b|\b(?:talking|speaking) (?:to|with)\b|\w user$"
)
_BETWEEN_EXAMPLES = re.compile(r"\n|(?<=[^\W\d_]{3}[.!?])\s+")
_POOL = ("topic", "tense", "formality", "gender", "sentiment")
"""The built-in concepts whose sentences stand for "anything else"."""
_WORDS_IN_A_SENTENCE = 3
"""Several items are a list of examples if they average more words than this, and otherwise one phrase."""
_EXAMPLE = "such as “pirates”, or two opposites, such as “calm vs angry”"


def typed_concept(typed: str) -> Dataset:
    """A list of sentences is a whole dataset, and so is one of the library's. For other words a model must write it."""
    if len(typed) > MAX_TYPED_LIST:
        raise LabError(
            f"That is over {MAX_TYPED_LIST:,} characters. Add a list this long as a file or on the Data page."
        )
    items = _items(clean_cell(typed))
    if len(items) > 1 and np.mean([len(item.split()) for item in items]) > _WORDS_IN_A_SENTENCE:
        return one_list(PREFIX + "\n".join(items), "my list", items)
    phrase = ", ".join(filter(None, (item.strip(",; ") for item in items)))
    if len(phrase) > MAX_TYPED_CHARACTERS:
        raise LabError(
            f"That is {len(phrase):,} characters, and a concept may have {MAX_TYPED_CHARACTERS}. Name it in a few "
            f"words, or give at least {MIN_PER_CLASS} example sentences."
        )
    words = tuple(word.strip(' ,;"“”‘’') for word in _VERSUS.split(phrase))
    if len(words) > 2:
        raise LabError(f"{quoted(phrase)} has {len(words)} ends, and a direction has two. Use “vs” once.")
    if not all(any(map(str.isalnum, word)) for word in words):
        raise LabError(f"A concept needs words. Type one, {_EXAMPLE}.")
    return _one_end(words[0]) if len(words) == 1 else of_words(" vs ".join(words), words)


def concept_named(name: str) -> Dataset:
    """A built-in concept, or a typed one with its prefix."""
    return typed_concept(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else load_concept(name)


def from_library(entry: library.Entry) -> Dataset:
    return entry.dataset(PREFIX + entry.title)


def other_reading(name: str) -> str | None:
    """For a typed concept that could be either the library's or a subject in the user's own words: the other one."""
    phrase = name.removeprefix(PREFIX)
    subject = phrase.removeprefix(ABOUT)
    entry = library.find(subject)
    if not (name.startswith(PREFIX) and entry and entry.works) or _is_title(subject, entry):
        return None
    return PREFIX + (subject if phrase.startswith(ABOUT) else ABOUT + subject)


def _items(typed: str) -> list[str]:
    """Its lines; or if those are too few for a list, as in a box of one line, its sentences."""
    lines = [line for line in typed.splitlines() if line.strip()]
    items = lines if len(lines) >= MIN_PER_CLASS else _BETWEEN_EXAMPLES.split(typed)
    return [" ".join(item.split()) for item in items if item.strip()]


def _one_end(phrase: str) -> Dataset:
    if fold(phrase).startswith(ABOUT):
        return _subject(phrase[len(ABOUT) :])
    entry = library.find(phrase)
    if not entry and _STYLE.search(phrase):
        return _style(_STYLE.sub("", phrase))
    if entry and entry.works:
        return _taken_as(entry, phrase)
    if entry and entry.is_style:
        raise _cannot_do(phrase, "It was tried for the library, and the default model did not learn it.")
    return of_words(phrase, (phrase,))


def _subject(phrase: str) -> Dataset:
    entry = library.find(phrase)
    if entry and entry.works and _is_title(phrase, entry):
        return from_library(entry)
    return of_words(ABOUT + phrase, (phrase,))


def _style(phrase: str) -> Dataset:
    entry = library.find(phrase)
    if entry and entry.is_style:
        return _one_end(phrase)
    raise _cannot_do(phrase, "The library does not hold it, and a small model that is told a style only names it.")


def _is_title(phrase: str, entry: library.Entry) -> bool:
    """Whether it is this subject's own name, and so has no other reading."""
    return not entry.is_style and library.plain_name(phrase) == library.plain_name(entry.title)


def _taken_as(entry: library.Entry, phrase: str) -> Dataset:
    if library.plain_name(phrase) == library.plain_name(entry.title):
        return from_library(entry)
    note = f"{quoted(phrase)} is taken as the library's {entry.kind} {quoted(entry.title)}."
    return entry.dataset(PREFIX + phrase, notes=(note,))


def _cannot_do(style: str, why: str) -> LabError:
    titles = {fold(entry.title): entry.title for entry in library.entries() if entry.is_style}
    close = [titles[name] for name in difflib.get_close_matches(fold(style), titles, cutoff=0.75)]
    hint = f" Did you mean {names(close, 'or')}?" if close else ""
    return LabError(
        f"{quoted(style)} is not a style that Linear Lab can do. {why}{hint} Paste ten sentences in that style or, "
        f"for the subject, type {quoted(ABOUT + style)}."
    )


def of_words(phrase: str, words: tuple[str, ...]) -> Dataset:
    """One subject or two opposites, with no examples yet, whatever the library holds."""
    classes = words if len(words) == 2 else (OTHERS, *words)
    if fold(classes[0]) == fold(classes[1]):
        raise LabError(f"Both ends would be {quoted(words[0])}. Type one concept, {_EXAMPLE}.")
    return Dataset(PREFIX + phrase, classes=classes, card=Card(phrase), words=words)


def names_the_speaker(dataset: Dataset) -> bool:
    """As "the user is a child" does. Its direction is still only that of texts about children."""
    return any(map(_SPEAKER.search, dataset.words))


def one_list(name: str, label: str, texts: Sequence[str]) -> Dataset:
    """The texts against as many everyday sentences, each as near in length to one of them as the pool allows."""
    if len(texts) < MIN_PER_CLASS:
        raise LabError(
            f"That is a list of {counted(len(texts), 'example')}. Give at least {MIN_PER_CLASS}, one on each line, or "
            "name the concept in a few words."
        )
    taken = set(map(duplicate_key, texts))
    pool = [text for concept in _POOL for text in load_concept(concept).texts[::2] if duplicate_key(text) not in taken]
    pool = [pool[at] for at in np.random.default_rng(0).permutation(len(pool))]
    others = []
    for text in texts[: len(pool)]:
        others.append(min(pool, key=lambda other: abs(len(other) - len(text))))
        pool.remove(others[-1])
    low = OTHERS if fold(label) != OTHERS else "everyday sentences"
    note = (
        f"There was no second list, so {len(others):,} everyday sentences were chosen automatically as {quoted(low)}. "
        "A probe may tell the two apart by style alone. A second list of your own is a fairer test."
    )
    labels = (low,) * len(others) + (label,) * len(texts)
    return Dataset(name, texts=(*others, *texts), labels=labels, classes=(low, label), card=Card(label), notes=(note,))
