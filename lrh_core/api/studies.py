"""From what a caller names to a `Study`."""

from collections.abc import Callable

from lrh_core.data.checkup import require_enough
from lrh_core.data.dataset import Dataset
from lrh_core.data.load import load_dataset
from lrh_core.models.language import download
from lrh_core.runtime.steps import Progress, finish
from lrh_core.tools.examples import with_examples
from lrh_core.tools.steer.finding import Method
from lrh_core.tools.study import Study

Watch = Callable[[Progress], None] | None
Data = Dataset | str


def dataset(data: Data) -> Dataset:
    """Too few examples are refused before any model is fetched."""
    data = data if isinstance(data, Dataset) else load_dataset(data)
    if not data.unwritten:
        require_enough(data)
    return data


def study_of(
    data: Data, model: str, progress: Watch, pooling: str = "mean", method: str = "logistic", seed: int = 0
) -> Study:
    data = examples_of(data, model, progress)
    return Study(finish(download(str(model)), progress), data, pooling, method, seed)


def examples_of(data: Data, model: str, progress: Watch) -> Dataset:
    """As `dataset`, but a typed concept gets its examples."""
    data = dataset(data)
    return finish(with_examples(finish(download(str(model)), progress), data), progress) if data.unwritten else data


def steering_method(data: Dataset, chosen: Method | None) -> Method:
    return chosen or ("auto" if data.words else "means")
