"""What each tool's page asks, given the visitor's choices. These are plain functions, which draw and change nothing.

Every option that a link can hold comes from the choices by itself. Named here are only those that a page's tab decides,
and the things that a page has loaded.
"""

from typing import Any, TypeVar

from lrh_core.data.dataset import Dataset
from lrh_core.data.media.examples import Example, Medium
from lrh_core.models.hub.autoencoders import AutoencoderFiles
from lrh_core.models.protocol import Model
from lrh_core.tools.check import run as check
from lrh_core.tools.compare import run as compare
from lrh_core.tools.erase import patching
from lrh_core.tools.erase import run as erase
from lrh_core.tools.features import run as features
from lrh_core.tools.probe import label_ranks
from lrh_core.tools.probe import run as probe
from lrh_core.tools.project import run as project
from lrh_core.tools.read import attribution, heat, predictions
from lrh_core.tools.read import run as read
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.study import Study
from lrh_core.ui.session.choices import Choices

R = TypeVar("R", bound=ToolRequest[Any])


def for_layers(choices: Choices, study: Study) -> probe.Request:
    """Probe's first tab, with which every report begins."""
    return _chosen(probe.Request, choices, study, by=None, leave_out=None)


def for_probe(choices: Choices, study: Study) -> probe.Request | label_ranks.Request | check.Request:
    match choices.probe.probing:
        case "check":
            return for_check(choices, study)
        case "columns":
            return _chosen(label_ranks.Request, choices, study)
        case "neurons":
            return _chosen(probe.Request, choices, study, neurons=True, by=None, leave_out=None, layer=None)
        case "explain":
            return _chosen(probe.Request, choices, study, explaining=True)
    return for_layers(choices, study)


def for_check(choices: Choices, study: Study) -> check.Request:
    return _chosen(check.Request, choices, study)


def for_project(choices: Choices, study: Study) -> project.Request:
    return _chosen(project.Request, choices, study)


def for_read(choices: Choices, study: Study) -> read.Request | attribution.Request:
    """For the tabs that load nothing."""
    if choices.read.reading == "parts":
        return _chosen(attribution.Request, choices, study)
    return _chosen(read.Request, choices, study)


def for_heat_map(choices: Choices, study: Study, example: Medium) -> heat.Request:
    return _chosen(heat.Request, choices, study, text=example)


def for_scoring(choices: Choices, study: Study, examples: tuple[Example, ...]) -> predictions.Request:
    return _chosen(predictions.Request, choices, study, texts=examples)


def for_features(
    choices: Choices, study: Study, autoencoder: AutoencoderFiles, selected: tuple[str, ...] = ()
) -> features.Request:
    """A typed text goes before the examples that were `selected` on Project."""
    typed = choices.read.fire.strip()
    return _chosen(features.Request, choices, study, autoencoder=autoencoder, texts=(typed,) if typed else selected)


def for_erase(choices: Choices, study: Study) -> erase.Request | patching.Request:
    first, second = (text and text.strip() for text in map(choices.get, ("first", "second")))
    if choices.erase.erasing == "patch" and study.dataset.kind.has_tokens:
        return _chosen(patching.Request, choices, study, target=first, source=second)
    return _chosen(erase.Request, choices, study, first=first, second=second)


def comparison(choices: Choices) -> str:
    """The option `what`, which takes the page two rows of buttons."""
    return choices.compare.between if choices.compare.comparing == "angles" else choices.compare.comparing


def for_compare(
    choices: Choices, study: Study, others: tuple[Dataset, ...] = (), models: tuple[Model, ...] = ()
) -> compare.Request:
    return _chosen(compare.Request, choices, study, what=comparison(choices), others=others, models=models)


def _chosen(request: type[R], choices: Choices, study: Study, **decided: Any) -> R:
    options = dict(choices.options(request.options_type()))
    if "towards" in options and len(study.dataset.classes) <= 2:
        options["towards"] = None  # Only with more classes does a page offer that choice.
    return request.of(study, **options | decided)
