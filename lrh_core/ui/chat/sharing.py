"""What the Share menu takes from the Chat page: the request behind its code, and its report."""

from collections.abc import Sequence
from dataclasses import replace

from lrh_core.export.web import single_files
from lrh_core.models.hub.catalog import title
from lrh_core.models.language import LanguageModel
from lrh_core.tools.chat import people, run
from lrh_core.tools.chat.exchanges import said
from lrh_core.tools.chat.options import Options, PeopleOptions
from lrh_core.tools.gauges import Concept
from lrh_core.ui.blocks import text
from lrh_core.ui.session import state
from lrh_core.views.blocks import Block, Widget


def chat_request(model: LanguageModel, shown: Sequence[Concept]) -> run.Request:
    """It writes the last answer again, if that was written whole in this visit. Otherwise it reads the chat."""
    first, *further = shown
    turns = said(state.work().chat.exchanges)
    last = state.work().chat.exchanges[-1].answer if turns else None
    asked, written = state.session().chat.last_written or (None, None)
    options = Options(towards=first.towards).model_copy(update={"history": turns})
    if not (asked and last and last is written and asked.model == model):
        return run.Request(model, first.dataset, options, tuple(further))
    push = asked.push and asked.push._replace(strength=last.pushed.strength if last.pushed else 0.0)
    options = options.model_copy(update={"history": turns[:-2], "messages": turns[-2:-1], "seed": last.seed})
    return run.Request(model, first.dataset, options, tuple(further), push=push, when=asked.when)


def people_request(model: LanguageModel, shown: Sequence[Concept]) -> people.Request:
    first, *further = shown
    options = state.choices().options(PeopleOptions, towards=first.towards)
    return people.Request(model, first.dataset, options, tuple(further))


def report(model: LanguageModel, heading: str, blocks: Sequence[Block]) -> None:
    alone = [replace(each, data={**each.data, "alone": True}) if isinstance(each, Widget) else each for each in blocks]
    writers = (each.answer.model for each in state.work().chat.exchanges if each.answer and each.answer.model)
    settings = {"Model": title(model.name), "Revision": model.revision}
    if others := set(writers) - {title(model.name)}:
        settings["Some answers were written by"] = ", ".join(sorted(others))

    def make() -> bytes:
        return single_files.report(f"A chat with {title(model.name)}", {heading: alone}, settings)

    text.file_button("Download the report", "linear-lab-chat.html", make, type="primary")
    text.small("One file that opens anywhere, with no network. It holds all that was said, and none of your examples.")
