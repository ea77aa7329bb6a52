"""From a concept to its steering directions, by one method or by whichever measures best."""

from dataclasses import replace
from typing import get_args

from lrh_core.data import library
from lrh_core.data.checkup import require_enough
from lrh_core.data.contrasts import contrast
from lrh_core.data.dataset import OTHERS, Dataset
from lrh_core.errors import LabError
from lrh_core.runtime import shipped
from lrh_core.runtime.steps import Steps
from lrh_core.runtime.tasks import task
from lrh_core.tools.examples import with_examples
from lrh_core.tools.judge import judge
from lrh_core.tools.steer import words
from lrh_core.tools.steer.effect import calibrate
from lrh_core.tools.steer.evidence import LEAST_SHIFT
from lrh_core.tools.steer.means import by_means
from lrh_core.tools.steer.options import SteerMethod
from lrh_core.tools.steer.preference import by_preference
from lrh_core.tools.steer.self_distillation import from_examples, from_words
from lrh_core.tools.steer.steering import Steering
from lrh_core.tools.study import Study, checked_layer

_ONE_POINT = 0.01
"""A lead that the figures on the page show."""


def quick_method(dataset: Dataset) -> SteerMethod:
    return "gradient" if dataset.words else "means"


def steer_methods_for(dataset: Dataset) -> tuple[SteerMethod, ...]:
    return tuple(method for method in get_args(SteerMethod) if dataset.words or method != "gradient")


def require_method(dataset: Dataset, steer_method: SteerMethod) -> None:
    if steer_method not in steer_methods_for(dataset):
        raise LabError("The gradient method needs a typed concept, such as word:pirates. Use means, trained or auto.")


def is_ready(study: Study, towards: str | None, layers: tuple[int, ...]) -> bool:
    """Whether it is one of the library's, whose trained direction for this very model comes with the app."""
    if not library.entry_of(study.dataset):
        return False
    return shipped.place(concept_steering(study, towards, layers, "trained").key) is not None


@task("steer.concept_steering", version=3)
def concept_steering(
    study: Study, towards: str | None = None, layers: tuple[int, ...] = (), steer_method: SteerMethod = "means"
) -> Steps[Steering]:
    """The concept's directions: at the layers that suit it, or at `layers`."""
    data = study.dataset
    model = study.language_model
    ends = contrast(data, towards).ends
    if len(data.words) == 1 and ends != data.classes:
        raise LabError("A typed word has one end. To steer away from it, use a negative strength.")
    if not data.words:
        require_enough(data)
    info = yield from model.require_writer()
    layers = tuple(checked_layer(layer, info.blocks) for layer in layers)
    if steer_method == "auto":
        return (yield from _best(study, towards, layers))
    typed = ends[-len(data.words) :]
    if steer_method == "gradient":
        return (yield from words.by_gradient(model, typed, ends, layers))
    if steer_method == "trained" and data.words:
        return (yield from from_words(model, typed, ends, layers))
    if steer_method == "trained" and ends == data.classes and ends[0] == OTHERS:
        return (yield from from_examples(model, data, contrast(data, towards), layers))
    data = yield from with_examples(model, data)
    activations = yield from replace(study, dataset=data).activations()
    between = contrast(data, towards)
    if steer_method == "trained":
        means = yield from concept_steering(study, towards, layers, "means")
        return (yield from by_preference(model, data, activations, between, means))
    return (yield from by_means(model, data, activations, between, layers))


def _best(study: Study, towards: str | None, layers: tuple[int, ...]) -> Steps[Steering]:
    """The test prompts have no say in it. Where nothing can be trained, the quick direction stands.

    The difference of means is the arrow between the examples, which a user can see. A trained direction replaces it
    only by a lead that would count as a shift, since a smaller one on so few prompts is mostly noise.
    """
    model = study.language_model
    quick = yield from concept_steering(study, towards, layers, quick_method(study.dataset))
    concept_judge = yield from judge(model, study.dataset, towards)
    quick_shift = (yield from calibrate(model, quick, concept_judge, chat=False)).shift
    try:
        trained = yield from concept_steering(study, towards, layers, "trained")
    except LabError:
        return quick
    trained_shift = (yield from calibrate(model, trained, concept_judge, chat=False)).shift
    least_lead = _ONE_POINT if study.dataset.words or study.dataset.classes[:1] == (OTHERS,) else LEAST_SHIFT
    best = trained if trained_shift - quick_shift > least_lead else quick
    return replace(best, rivals=((quick.steer_method, quick_shift), (trained.steer_method, trained_shift)))
