"""A steering request, and the smaller values that its cached tasks take."""

from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

from lrh_core.data.dataset import Dataset
from lrh_core.models.language import LanguageModel, language_model
from lrh_core.models.protocol import Model
from lrh_core.models.values import Prompt, Sampling
from lrh_core.tools import cues
from lrh_core.tools.gauges import Concept
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.steer.named_direction import NamedDirection
from lrh_core.tools.steer.options import Options, SteerMethod
from lrh_core.tools.steer.steer_methods import is_ready, require_method
from lrh_core.tools.steer.steering import Intervention, Steering
from lrh_core.tools.study import Study

ModelT = TypeVar("ModelT", bound=Model, covariant=True)
_TO_A_SENTENCE_END = Sampling(least_tokens=14, tokens=44)
"""Around the 32 tokens that the judge reads, with room between them for one long sentence of a small model."""


class MixedConcept(NamedTuple):
    dataset: Dataset
    strength: float
    towards: str | None = None


@dataclass(frozen=True, eq=False)
class Setup(Generic[ModelT]):
    """All that the slider's direction depends on, in a model that writes or one that draws. A request builds it."""

    model: ModelT
    dataset: Dataset
    towards: str | None
    layers: tuple[int, ...]
    steer_method: SteerMethod = "means"
    intervention: Intervention = field(default_factory=Intervention)
    given: Steering | None = None
    """A direction that stands in for the dataset's own."""

    @property
    def study(self) -> Study:
        return Study(self.model, self.dataset)


@dataclass(frozen=True, eq=False)
class Sweep:
    """All that one prompt's texts, one for each strength, depend on."""

    setup: Setup[LanguageModel]
    mix: tuple[MixedConcept, ...]
    prompt: Prompt
    sampling: Sampling
    random: bool
    strengths: tuple[float, ...]
    handle: float | None = field(compare=False)
    """Where the slider's handle stands. The texts near it are written first."""
    watched: bool = field(compare=False)
    """Whether a stage shows the texts as they grow."""


@dataclass(frozen=True)
class Request(ToolRequest[Options]):
    options: Options
    mix: tuple[MixedConcept, ...] = ()
    direction: NamedDirection | None = None
    when: Concept | None = None

    @property
    def setup(self) -> Setup[LanguageModel]:
        options = self.options
        if not self.direction:
            require_method(self.dataset, options.steer_method)
        layers = tuple(sorted(options.layer))
        steer_method = options.steer_method
        if steer_method == "auto" and is_ready(Study(self.model, self.dataset), options.towards, layers):
            steer_method = "trained"
        return Setup(
            model=language_model(self.model),
            dataset=self.dataset,
            towards=options.towards,
            layers=() if self.direction else layers,
            steer_method="auto" if self.direction else steer_method,
            intervention=Intervention(mode=options.mode, tokens=options.positions),
            given=self.direction.steering if self.direction else None,
        )

    @property
    def sweeps(self) -> tuple[Sweep, ...]:
        """One for each prompt."""
        options = self.options
        length = _TO_A_SENTENCE_END if options.tokens is None else Sampling(tokens=options.tokens)
        sampling = replace(length, temperature=0.0 if options.greedy else options.temperature, seed=options.seed)
        return tuple(
            Sweep(
                setup=self.setup,
                mix=self.mix,
                prompt=prompt,
                sampling=sampling,
                random=options.random_direction,
                strengths=options.strengths,
                handle=options.strength,
                watched=options.with_geometry and not options.with_control,
            )
            for prompt in self.prompts
        )

    @property
    def prompts(self) -> tuple[Prompt, ...]:
        options = self.options
        texts = (options.prompts,) if isinstance(options.prompts, str) else options.prompts
        texts = texts or cues.suggested_prompts(self.dataset, options.chat)[:1]
        return tuple(Prompt(text, chat=options.chat, history=options.history) for text in texts)

    @property
    def prompt(self) -> Prompt:
        """The one that the slider shows."""
        return self.prompts[0]

    @property
    def instructions(self) -> tuple[str, str]:
        """How the prompt asks for the low end and for the high one."""
        low, high = cues.instructions(self.dataset, self.options.towards)
        return self.options.ask_low or low, self.options.ask_high or high

    @property
    def can_be_judged(self) -> bool:
        """The judge needs examples or typed words, and a direction that stands alone has neither."""
        return bool(self.dataset.size or self.dataset.words)

    @property
    def is_plain_push(self) -> bool:
        """Whether it steers in the usual way, which is the one that a saved fluent range was measured for."""
        return self.setup.intervention == Intervention()
