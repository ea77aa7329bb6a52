"""From what a caller names to a `Study`."""

import inspect
import traceback
import warnings
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path

from lrh_core.data.checkup import require_enough
from lrh_core.data.contrasts import contrast
from lrh_core.data.dataset import Dataset
from lrh_core.data.kinds import TEXT
from lrh_core.data.language import language_of
from lrh_core.data.load import load_dataset
from lrh_core.errors import LabError
from lrh_core.models import language_fit, lookup
from lrh_core.models.hub.catalog import DEFAULTS
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime.steps import Progress, finish
from lrh_core.tools.examples import with_examples
from lrh_core.tools.gauges import Concept
from lrh_core.tools.study import Study

OnProgress = Callable[[Progress], None] | None
Data = Dataset | str | Path
DataAndClass = Data | tuple[Data] | tuple[Data, str | None]


class LanguageWarning(UserWarning):
    """The model may not know the language of the examples."""


def dataset(data: Data) -> Dataset:
    """Too few examples are refused before any model is fetched."""
    data = data if isinstance(data, Dataset) else load_dataset(data)
    if not data.unwritten:
        require_enough(data)
    return data


def model_for(*data: Data) -> str:
    """The name of the model that reads these examples where `model` is left out.

    That goes by their kind and, for texts, by their language. For several datasets it is one that reads them all.

    Args:
        *data: One or more, each a `Dataset` or whatever `load_dataset` takes.

    Returns:
        The model's name on Hugging Face. Nothing is downloaded.

    Example:
        >>> print(lab.model_for("sentiment"))
    """
    if not data:
        raise LabError("Give at least one dataset.")
    return language_fit.default_model(*map(dataset, data))


def model_name(data: Dataset, model: str | None) -> str:
    """For reading. By default, the one that suits the examples."""
    return language_fit.default_model(data) if model is None else str(model)


def writer_name(model: str | None) -> str:
    """For steering and all else that needs a next word, in whatever language the examples are."""
    return DEFAULTS[TEXT.name] if model is None else str(model)


def writer_of(data: Dataset, model: str | None, progress: OnProgress) -> LanguageModel:
    name = writer_name(model)
    _warn(language_fit.cannot_write(name, language_of(data)))
    return finish(download(name), progress)


def _warn(doubt: str | None) -> None:
    """The warning points at the caller's own line, however many of our functions lie between."""
    if doubt:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
        ours = list(takewhile(lambda module: module.startswith("lrh_core."), modules))
        warnings.warn(doubt, LanguageWarning, stacklevel=len(ours) + 1)


def study_of(
    data: Data, model: str | None, progress: OnProgress, pooling: str = "mean", method: str = "logistic", seed: int = 0
) -> Study:
    data = examples_of(data, model, progress)
    name = model_name(data, model)
    _warn(language_fit.cannot_read(name, language_of(data)))
    return Study(finish(lookup.download(name, data.kind.name), progress), data, pooling, method, seed)


def examples_of(data: Data, model: str | None, progress: OnProgress) -> Dataset:
    """As `dataset`, but a typed concept gets its examples."""
    data = dataset(data)
    if not data.unwritten:
        return data
    return finish(with_examples(finish(download(writer_name(model)), progress), data), progress)


def text_dataset(data: Data, instead: str = "") -> Dataset:
    """As `dataset`, for what only a language model can do."""
    data = dataset(data)
    if not data.kind.can_be_written:
        raise LabError(f"This works on texts, and these examples are {data.kind.name}s. {instead or 'Choose others.'}")
    return data


def concept_of(given: DataAndClass) -> Concept:
    """A gauge's concept. A class that it does not have is refused before any model is fetched."""
    parts = (given,) if isinstance(given, Data) else given
    concept = Concept(text_dataset(parts[0]), *parts[1:])
    contrast(*concept)
    return concept
