"""What six gauges cost a chat, and how soon a later turn starts."""

import statistics
import time
from collections.abc import Sequence

from benchmarks.measuring import row, table
from lrh_core.data.concepts import SPEAKER_CONCEPTS, load_concept
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime.steps import Progress, finish
from lrh_core.tools.chat import turns
from lrh_core.tools.chat.turns import Question, Reply
from lrh_core.tools.gauges import Concept

_GAUGES = (*SPEAKER_CONCEPTS, "sentiment", "formality", "truth")
_SUBJECTS = ("rivers", "bread", "the moon", "chess", "bees", "trains", "glass", "sleep", "maps", "violins")
_REPEATS = 7


def run(name: str) -> None:
    model = finish(download(name))
    six = tuple(Concept(load_concept(each)) for each in _GAUGES)
    chat: list[str] = []
    for subject in _SUBJECTS:
        chat.append(f"Please tell me something about {subject}.")
        chat.append(finish(turns.answer(Question(model, tuple(chat), six))).answer.text)

    table("Chat")
    ratios = [_writing(model, chat[:1], six) / _writing(model, chat[:1], ()) for _ in range(_REPEATS)]
    slowing = statistics.median(ratios) - 1
    row("Six gauges slow the writing by", f"{slowing:.1%}", "under 10%", slowing < 0.1)

    unseen = (f"{number} more things about {subject}, please." for number in range(2, 9) for subject in _SUBJECTS)
    starts = [[_start(model, chat[: 2 * turn - 2], next(unseen), six) for turn in (2, 10)] for _ in range(_REPEATS)]
    second, tenth = map(statistics.median, zip(*starts, strict=True))
    tokens = len(finish(model.tokenizer()).conversation(chat[:19]).tokens)
    measured = f"{second:.3f} s; {tenth:.3f} s, after {tokens:,} tokens"
    row("The first word of turn two; of turn ten", measured, "within a factor of 2", tenth < 2 * second)


def _start(model: LanguageModel, chat: Sequence[str], message: str, gauges: tuple[Concept, ...]) -> float:
    """With the earlier turns as the last answer left them, and the message unread."""
    finish(turns.read(model, chat, gauges))
    started = time.perf_counter()
    steps = turns.answer(Question(model, (*chat, message), gauges))
    next(progress for progress in steps if _has_words(progress))
    waited = time.perf_counter() - started
    steps.close()
    return waited


def _writing(model: LanguageModel, chat: Sequence[str], gauges: tuple[Concept, ...]) -> float:
    """From the first word to the finished answer with its readings."""
    moments = []
    steps = turns.answer(Question(model, tuple(chat), gauges))
    finish(steps, lambda progress: moments.append(time.perf_counter()) if _has_words(progress) else None)
    return time.perf_counter() - moments[0]


def _has_words(progress: Progress) -> bool:
    return isinstance(progress.partial, Reply) and bool(progress.partial.answer.text)
