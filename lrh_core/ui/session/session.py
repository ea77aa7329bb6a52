"""All that the server holds for one visitor's tab. It is plain data, which a test can build with no Streamlit."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from lrh_core.ui.session.chats import ChatState
from lrh_core.ui.session.choices import Choices
from lrh_core.ui.session.memo import Memo
from lrh_core.ui.session.slots import Slots
from lrh_core.ui.session.steer_state import SteerState
from lrh_core.ui.session.tool_state import ToolState
from lrh_core.ui.session.typed_examples import Row
from lrh_core.ui.session.visits import Visit
from lrh_core.ui.session.work import Work


@dataclass(eq=False)
class OpenTable:
    """The editable table on the Data page."""

    key: str
    """Of its widget."""
    start: tuple[Row, ...]
    """The rows that the widget began with."""
    edited: tuple[Row, ...]
    """The rows that it shows now."""


@dataclass(eq=False)
class Session:
    """A reload makes a new one. It gets its `choices` back from the link and its `visit` by the tab's secret."""

    choices: Choices = field(default_factory=Choices)
    visit: Visit = field(default_factory=Visit)
    notices: list[str] = field(default_factory=list)
    """What was changed on the visitor's behalf. They stay until dismissed, or until the page is left."""

    page: str = ""
    """The path of the page that is running. Home's is empty."""
    runs: int = 0
    """How many runs of a page have begun."""
    subject: str = ""
    """What the page is about, for the title of a download."""
    going_to: str | None = None
    """The label of a button to another page, from its click until that page opens."""

    typed_concepts: dict[str, str] = field(default_factory=dict)
    """The last few, with their titles."""
    added_models: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each role, the unlisted models that the visitor asked for in person, rather than through a link."""
    typing_model: bool = False
    """Whether the sidebar asks for such a model's name."""
    open_table: OpenTable | None = None
    moves: dict[str, Any] = field(default_factory=dict)
    """What was last played on each lesson's board."""
    steer: SteerState = field(default_factory=SteerState)
    chat: ChatState = field(default_factory=ChatState)
    tools: ToolState = field(default_factory=ToolState)

    uses: Counter[str] = field(default_factory=Counter)
    """How often each button or upload box that must act only once has acted. The count is part of its key."""
    arrived: dict[str, list[tuple[str, bytes]]] = field(default_factory=dict)
    """The files that each upload box has received, until the page takes them."""
    slots: Slots = field(default_factory=Slots)
    memo: Memo = field(default_factory=Memo)

    @property
    def work(self) -> Work:
        return self.visit.work

    def begin_run(self, page: str) -> None:
        """Let go of what held only for the last run, or only for the page that was left."""
        if self.runs and page != self.page:
            self.notices.clear()
            self.choices.set("more", None)
            self.tools.open_panel = None
        self.page = page
        self.runs += 1
        self.subject = ""
        self.tools.on_screen = None
        self.slots.taken.clear()
        self.slots.awaited.clear()

    def notify(self, *notices: str) -> None:
        self.notices.extend(notice for notice in dict.fromkeys(notices) if notice not in self.notices)

    def drop_derived(self) -> None:
        """Let go of all that was computed from datasets, so that a removed one leaves the memory."""
        self.memo.clear()
        self.tools.seen.clear()
        self.chat.last_written = None
        self.tools.label_check = None
