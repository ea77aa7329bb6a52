"""Steering what a language model writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lrh_core.api.requests import answer
from lrh_core.api.studies import Data, DataAndClass, OnProgress, concept_of, text_dataset, writer_name, writer_of
from lrh_core.data.load import read_file
from lrh_core.errors import LabError
from lrh_core.export.direction_files import import_direction
from lrh_core.export.saved_directions import DIRECTIONS, load_direction
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer import feature
from lrh_core.tools.steer.named_direction import NamedDirection
from lrh_core.tools.steer.options import Options, SteerMethod
from lrh_core.tools.steer.request import MixedConcept, Request
from lrh_core.tools.steer.steer_methods import require_method
from lrh_core.tools.steer.steering import Mode, Span
from lrh_core.tools.steer.summary import Steered


def steer(
    data: Data | None = None,
    prompts: str | Sequence[str] | None = None,
    *,
    strengths: Sequence[float] = (),
    chat: bool = False,
    history: Sequence[str] = (),
    towards: str | None = None,
    layer: int | Sequence[int] | None = (),
    steer_method: SteerMethod = "auto",
    mode: Mode = "add",
    positions: Span = "new",
    mix: Sequence[tuple[Data, float] | tuple[Data, float, str | None]] = (),
    direction: str | Path | None = None,
    when: DataAndClass | None = None,
    random_direction: bool = False,
    tokens: int | None = None,
    temperature: float = 0.7,
    greedy: bool = False,
    seed: int = 0,
    model: str | None = None,
    progress: OnProgress = None,
) -> Steered:
    """Add a concept's direction to the residual stream while the model writes, and measure what that does.

    Args:
        data: A `Dataset`, or whatever `load_dataset` takes. It may be left out if a `direction` is given, which then
            gets no verdict.
        prompts: One text or several, to continue or to answer. By default, the concept's first suggestion.
        strengths: In units of the layer's median token norm. By default, the slider's 21.
        chat: Answer the prompts, rather than continue them.
        history: The chat before the prompt: a message, its answer, the next message, and so on.
        towards: The class at the positive end.
        layer: One layer to steer, or several. By default, those that measure best.
        steer_method: How to find the direction: "means", "gradient" (for typed words), "trained", or "auto" for the
            one that measures best.
        mode: "add" the direction; add it but keep each token's "norm"; or "clamp" the reading along it.
        positions: The tokens to steer: the "new" ones, "all", or the "prompt".
        mix: Up to two further concepts at fixed strengths, each as `(data, strength)` or `(data, strength, class)`.
        direction: A saved direction's name, an exported file, or "feature:NUMBER". It stands in for the concept's
            own, and is judged on the concept.
        when: Steer only the prompts that read 0.3 or more on this concept's gauge, given as `data` or `(data, class)`.
            The others get the unsteered text at every strength, and each run says whether the rule `fired`.
        random_direction: The control: the same push, in a random direction.
        tokens: How many tokens to write. By default, a text ends with a sentence, or in "…" if it finds no end.
        temperature: 0 always takes the likeliest token. Higher values take more chances.
        greedy: Always take the likeliest token, whatever the temperature.
        seed: Another seed gives other texts.
        model: A name on Hugging Face, or a folder. By default, SmolLM2 135M.
        progress: A function that is handed each step's `stage` and `fraction`.

    Returns:
        The `runs`, each with its `prompt`, `strength` and new `text`; the `ends`, `layers` and `steer_method` of the
        direction; the `safe_range` in which the text stays fluent; and the `verdict`, with its `reason` in words: the
        judge's `shift` and its 95% range from `shift_low` to `shift_high`, beside the `control_shift` of random
        directions and the `asked_shift` of just asking.

    Example:
        >>> steered = lab.steer("sentiment", "The hotel room was", strengths=[-0.4, 0, 0.4])
        >>> for run in steered.runs:
        ...     print(run.strength, run.text)
    """
    request = steering_request(data, locals(), model, progress, "Pictures are steered with `draw`.")
    return answer(request, progress)


def steering_request(
    data: Data | None, arguments: Mapping[str, Any], model: str | None, progress: OnProgress, instead: str = ""
) -> Request:
    """Load what the data, the model and the options among the `arguments` name.

    All that can be checked is checked before a model is fetched. `instead` is the advice if the examples are no texts.
    """
    options = Options.of(arguments)
    mix = tuple(
        MixedConcept(text_dataset(given[0]), strength, towards)
        for given, (_, strength, towards) in zip(arguments.get("mix") or (), options.mix, strict=True)
    )
    when = concept_of(arguments["when"]) if options.when else None
    if data is None:
        if options.direction is None:
            raise LabError("Give the data to steer with, such as 'sentiment', or a direction.")
        writer = finish(download(writer_name(model)), progress)
        direction = _named_direction(options.direction, writer, progress)
        return Request(writer, direction.as_concept(), options, mix=mix, when=when, direction=direction)
    dataset = text_dataset(data, instead)
    require_method(dataset, options.steer_method)
    writer = writer_of(dataset, model, progress)
    if options.direction is None:
        return Request(writer, dataset, options, mix=mix, when=when)
    return Request(
        writer, dataset, options, mix=mix, when=when, direction=_named_direction(options.direction, writer, progress)
    )


def _named_direction(name: str, model: LanguageModel, progress: OnProgress) -> NamedDirection:
    """A saved direction keeps its name, even if that reads as a feature's."""
    if (named := feature.parse(name)) and name not in DIRECTIONS.names():
        return finish(feature.direction(model, *named), progress)
    path = Path(name)
    if path.suffix.lower() in (".gguf", ".safetensors"):
        return import_direction(read_file(path.expanduser()), path.name, model.files)
    saved = load_direction(name)
    saved.require_model(model.files)
    return saved
