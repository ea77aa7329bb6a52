"""From what a caller names to a `Study`."""

from collections.abc import Callable

from lrh_core.data.checkup import require_enough
from lrh_core.data.dataset import Dataset
from lrh_core.data.load import load_dataset
from lrh_core.models.language import download
from lrh_core.runtime.steps import Progress, finish
from lrh_core.tools.study import Study

Watch = Callable[[Progress], None] | None
Data = Dataset | str


def dataset(data: Data) -> Dataset:
    """Too few examples are refused before any model is fetched."""
    data = data if isinstance(data, Dataset) else load_dataset(data)
    require_enough(data)
    return data


def study_of(
    data: Data, model: str, progress: Watch, pooling: str = "mean", method: str = "logistic", seed: int = 0
) -> Study:
    data = dataset(data)
    return Study(finish(download(str(model)), progress), data, pooling, method, seed)
