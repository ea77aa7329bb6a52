"""A visitor's work: all that survives a reload without being in the link."""

from dataclasses import dataclass, field

from lrh_core.ui.session.chats import ChatWork
from lrh_core.ui.session.own_concept import OwnConcept
from lrh_core.ui.session.steer_state import SteerWork
from lrh_core.ui.session.tool_state import ToolWork
from lrh_core.ui.session.typed_examples import PastedLists, TypedTable


@dataclass
class DataPage:
    """What the Data page shows. It is no work in itself."""

    way_in: str | None = None
    """The chosen one of the ways to add examples."""
    files: str | None = None
    """The concept whose files are listed."""
    lists: str | None = None
    """The concept that was last made from the paste boxes."""
    lists_problem: str | None = None
    """Why the boxes gave none when they were last used."""
    table: str | None = None
    """The concept whose rows are in the editable table."""
    followed: str | None = None
    """The concept that was chosen when `files` and `table` were last set, by its name in a link."""

    def show(self, own: OwnConcept) -> None:
        if own.files:
            self.files = own.name
        elif isinstance(own.origin, PastedLists | TypedTable):
            self.table = own.name


@dataclass
class Work:
    """A classroom counts all that can be reached from here against the visitor's share of its memory."""

    concepts: dict[str, OwnConcept] = field(default_factory=dict)
    """The visitor's own, by name."""
    pasted: PastedLists = field(default_factory=PastedLists)
    """The paste boxes, which can be ahead of the concept that was made from them."""
    data_page: DataPage = field(default_factory=DataPage, compare=False)
    steer: SteerWork = field(default_factory=SteerWork)
    chat: ChatWork = field(default_factory=ChatWork)
    tools: ToolWork = field(default_factory=ToolWork)

    @property
    def is_empty(self) -> bool:
        return self == Work()
