"""Linear Lab's Python interface. The names in `__all__` are public and will keep working; all else may change."""

import importlib
from typing import TYPE_CHECKING, Any

from lrh_core.runtime.threads import share_cores
from lrh_core.version import __version__ as __version__

share_cores()

__all__ = [
    "Dataset",
    "LabError",
    "anatomy",
    "bake",
    "chat",
    "check",
    "compare",
    "draw",
    "erase",
    "export_to",
    "features",
    "load_dataset",
    "model_for",
    "patch",
    "probe",
    "project",
    "rank_labels",
    "read",
    "score",
    "steer",
    "transfer",
    "two_people",
]

# Type checkers and editors read these imports. At run time each name is imported on its first use instead, so that
# starting the app does not wait for the numerical libraries.
if TYPE_CHECKING:
    from lrh_core.api import (
        anatomy,
        bake,
        chat,
        check,
        compare,
        draw,
        erase,
        export_to,
        features,
        model_for,
        patch,
        probe,
        project,
        rank_labels,
        read,
        score,
        steer,
        transfer,
        two_people,
    )
    from lrh_core.data.dataset import Dataset
    from lrh_core.data.load import load_dataset
    from lrh_core.errors import LabError
else:
    _OUTSIDE_API = {"Dataset": "data.dataset", "load_dataset": "data.load", "LabError": "errors"}

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'lrh_core' has no attribute '{name}'")
        module = importlib.import_module(f"lrh_core.{_OUTSIDE_API.get(name, 'api')}")
        return getattr(module, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
