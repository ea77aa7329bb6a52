"""From what a caller names to a `Study`."""

from collections.abc import Callable
from pathlib import Path

from lrh_core.data.checkup import require_enough
from lrh_core.data.dataset import Dataset
from lrh_core.data.load import load_dataset
from lrh_core.errors import LabError
from lrh_core.models import choosing
from lrh_core.models.hub.catalog import DEFAULTS
from lrh_core.models.language import download
from lrh_core.runtime.steps import Progress, finish
from lrh_core.tools.examples import with_examples
from lrh_core.tools.steer.finding import Method
from lrh_core.tools.study import Study

Watch = Callable[[Progress], None] | None
Data = Dataset | str | Path


def dataset(data: Data) -> Dataset:
    """Too few examples are refused before any model is fetched."""
    data = data if isinstance(data, Dataset) else load_dataset(data)
    if not data.unwritten:
        require_enough(data)
    return data


def model_name(data: Dataset, model: str | None) -> str:
    """By default, the one that suits the examples."""
    return DEFAULTS[data.kind.name] if model is None else str(model)


def study_of(
    data: Data, model: str | None, progress: Watch, pooling: str = "mean", method: str = "logistic", seed: int = 0
) -> Study:
    data = examples_of(data, model, progress)
    return Study(finish(choosing.download(model_name(data, model)), progress), data, pooling, method, seed)


def examples_of(data: Data, model: str | None, progress: Watch) -> Dataset:
    """As `dataset`, but a typed concept gets its examples."""
    data = dataset(data)
    if not data.unwritten:
        return data
    return finish(with_examples(finish(download(model_name(data, model)), progress), data), progress)


def text_dataset(data: Data, instead: str = "") -> Dataset:
    """As `dataset`, for what only a language model can do."""
    data = dataset(data)
    if data.media:
        raise LabError(f"This works on texts, and these examples are {data.kind.name}s. {instead or 'Choose others.'}")
    return data


def steering_method(data: Dataset, chosen: Method | None) -> Method:
    return chosen or ("auto" if data.words else "means")
