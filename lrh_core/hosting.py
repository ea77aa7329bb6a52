"""What the host chose at launch. It travels in the environment, since Streamlit starts the pages itself."""

import functools
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from lrh_core.models.hub.catalog import DEFAULT_MODEL, LIGHTEST, LISTED, title
from lrh_core.models.hub.files import is_folder

_VARIABLE = "LRH_HOSTING"


@dataclass(frozen=True)
class Hosting:
    classroom: bool = False
    chosen: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    """Where visitors find it, the likeliest first."""
    join_code: str = ""

    @property
    def base_path(self) -> str:
        """Empty, or like /lab."""
        return urlsplit(self.addresses[0]).path if self.addresses else ""

    @property
    def models(self) -> tuple[str, ...]:
        """The models on offer, the default first. A classroom gets only those that the host named."""
        if self.classroom:
            return tuple(dict.fromkeys(self.chosen or [DEFAULT_MODEL]))
        return tuple(dict.fromkeys([*self.chosen, *LISTED]))

    @property
    def partners(self) -> tuple[str, ...]:
        """For a lesson that compares two. Where the host named no model, a classroom may fetch the lightest."""
        return self.models if self.chosen or not self.classroom else (DEFAULT_MODEL, LIGHTEST)

    def public(self, model: str) -> str:
        """The model's name in a link. A classroom's visitors never see a path on the host's computer."""
        return title(model) if self.classroom and model not in LISTED else model

    def without_paths(self, message: str) -> str:
        for model in filter(is_folder, self.chosen if self.classroom else ()):
            for path in (str(Path(model).expanduser().resolve()), model):
                message = message.replace(path, title(model))
        return message

    def announce(self) -> None:
        os.environ[_VARIABLE] = json.dumps(asdict(self))


def current() -> Hosting:
    return _parsed(os.environ.get(_VARIABLE, "{}"))


@functools.cache
def _parsed(announced: str) -> Hosting:
    stored = Hosting(**json.loads(announced))
    return replace(stored, chosen=tuple(stored.chosen), addresses=tuple(stored.addresses))
