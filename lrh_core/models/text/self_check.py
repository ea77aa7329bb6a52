"""A model's check of itself: which of our ways of running it agree with its own stock forward pass.

No architecture is trusted by name. Sliding windows, RoPE scalings and the like act only on long texts, so a way
is trusted only up to the length at which it was tried. Longer texts set off another trial. Outcomes are cached.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice, product, starmap
from typing import Any, TypeVar

import numpy as np
import torch
import transformers
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from lrh_core.errors import LabError, out_of_memory
from lrh_core.methods.edits import Edit
from lrh_core.models.hub.files import ModelFiles
from lrh_core.models.load_errors import first_line
from lrh_core.models.text.anatomy import NOT_A_STACK
from lrh_core.models.text.batches import LAYOUTS, Layout, lay_out
from lrh_core.models.text.bfloat16 import computing_in
from lrh_core.models.text.decode_loop import Choose, DecodedTokens, DecodingStrategy, decode
from lrh_core.models.text.network import HookedNetwork
from lrh_core.models.text.tensor_edits import RowEdits
from lrh_core.models.tokenizer import Tokenizer
from lrh_core.models.values import BATCH_TOKENS
from lrh_core.runtime import cache, keys

T = TypeVar("T")

TOLERANCE = 1e-3
"""For each token's state and scores, relative to their length. Rounding alone reaches 4e-4, in Pythia."""
LENGTHS = (96, 288, *(2**power for power in range(9, 25)))
"""The lengths of text that are tried. The first covers a prompt with its answer, and the second any example."""
DECODINGS = (
    DecodingStrategy("shared", "fused", position_ids=True),
    DecodingStrategy("shared", "joint", position_ids=True),
    *starmap(DecodingStrategy, product(("shared", "own", "none"), ("padded", "grouped"), (True, False))),
    DecodingStrategy("none", "alone", position_ids=False),
)
"""The fastest first. The last is the stock pass itself."""
_PASSAGE = "The old ferry left at dawn, and nobody on board knew why 14 gulls followed it all the way to Bergen."
_SHORT = 6
"""The length of the two short texts, in tokens."""
_SHARED = 3
"""How many tokens they begin with alike."""
_STEPS = 3
"""How many tokens are written in a trial of a decoding strategy."""
_EDITED = 4
"""How many of the prompt's last tokens that trial edits."""


@dataclass(frozen=True)
class Structure:
    """What the stock forward pass shows of a network."""

    width: int
    causal: bool
    """No token is affected by a later one, so the model can write."""


@dataclass(frozen=True)
class _Reference:
    tokens: tuple[int, ...]
    states: Float[Tensor, "layer position width"]
    logits: Float[Tensor, "position vocabulary"] | None
    """For the last few positions."""


@dataclass(frozen=True)
class _Push:
    """Adds a vector to the embedding of every token but the start token."""

    vector: Tensor
    layers = (0,)

    def apply(self, positions: Tensor, layer: int, state: Tensor) -> Tensor:
        return state + (positions > 0)[..., None] * self.vector


class SelfCheck:
    """Chooses among the fast paths, by running each on a fixed passage beside the stock forward pass."""

    def __init__(
        self, network: HookedNetwork, tokenizer: Tokenizer, files: ModelFiles, context: int, has_head: bool
    ) -> None:
        self._network = network
        self._files = files
        self._context = context
        self._has_head = has_head
        self._start = tokenizer.start
        self._words = tokenizer.encode([_PASSAGE])[0]
        self._outcomes: dict[tuple[str, int], Any] = {}
        self._references: dict[tuple[int, ...], _Reference] = {}

    def structure(self) -> Structure:
        """Refuses a model whose layers are not where we look for them."""
        return self._once("structure", 0, lambda _: self._examine())

    def layout(self, longest: int) -> Layout:
        """The fastest way to read texts of up to this many tokens."""
        return self._once("layout", longest, self._choose_layout)

    def decoding(self, longest: int) -> DecodingStrategy:
        """The fastest way to write texts that grow to this many tokens."""
        config = self._network.config
        if config.model_type == "llama" and config.rope_parameters["rope_type"] == "default":
            # It has no window and no rescaling that could set in later, so a growing chat need not stop for a check.
            longest = min(longest, LENGTHS[1])
        return self._once("decoding", longest, self._choose_decoding)

    def sample(self) -> Tensor:
        """The stock pass's numbers for a short text, to compare before and after a change to the network."""
        try:
            reference = self._run_stock(self._text(_SHORT))
        except Exception as error:
            raise self._refusal(error) from error
        return reference.states[-1] if reference.logits is None else reference.logits

    def numbers(self, gradient: bool) -> list[Tensor]:
        """What must be the same on every device, with one vector a row."""
        reference = self._run_stock(self._text(min(self._context, LENGTHS[0])))
        numbers = [reference.states] if reference.logits is None else [reference.states, reference.logits]
        if gradient:
            device = self._network.device
            tokens = torch.tensor([self._text(_SHORT)], device=device)
            push = _Push(torch.zeros(reference.states.shape[-1], device=device, requires_grad=True))
            with suppress(RuntimeError):  # Some architectures have no gradient on any device.
                positions = torch.arange(_SHORT, device=device)[None]
                logits = self._network.run(tokens, positions, None, edits=push, logits=1, differentiable=True)
                assert logits is not None
                numbers += torch.autograd.grad(logits[0, -1].log_softmax(dim=0)[self._words[0]], push.vector)
        return numbers

    def _once(self, kind: str, longest: int, find: Callable[[int], T]) -> T:
        """What `find` gives for the first of `LENGTHS` that is long enough. It is kept in memory and on disk."""
        length = min(self._context, next(length for length in LENGTHS if length >= longest))
        if (kind, length) not in self._outcomes:
            versions = torch.__version__, transformers.__version__, torch.backends.cpu.get_cpu_capability()
            key = keys.key("self-check", kind, length, self._files, versions, self._network.device.type, DECODINGS)
            outcome = cache.fetch(key, Structure | DecodingStrategy)
            if outcome is None:
                try:
                    with computing_in(self._network.module, "widened"):  # bfloat16's rounding could hide a fault.
                        outcome = find(length)
                except Exception as error:
                    raise self._refusal(error) from error
                cache.store(key, outcome, Structure | DecodingStrategy)
            self._outcomes[kind, length] = outcome
        return self._outcomes[kind, length]

    def _refusal(self, error: Exception) -> Exception:
        if isinstance(error, LabError) or out_of_memory(error):
            return error
        reason = first_line(error)
        return LabError(
            f"{self._files.name} could not be run on a plain text ({reason}). Choose a GPT-like or BERT-like model."
        )

    def _text(self, length: int) -> tuple[int, ...]:
        return self._start, *islice(cycle(self._words), length - 1)

    def _short_references(self) -> tuple[_Reference, _Reference]:
        """Two texts of one length, which begin as the long one does and then part."""
        short = self._text(_SHORT)
        return self._reference(short), self._reference(short[:_SHARED] + tuple(self._words[_SHARED - _SHORT :]))

    def _reference(self, tokens: tuple[int, ...]) -> _Reference:
        """The stock pass of this text. Short ones are kept, since they serve several trials."""
        return self._references.get(tokens) or self._run_stock(tokens)

    def _run_stock(self, tokens: tuple[int, ...]) -> _Reference:
        seen: list[tuple[int, Tensor]] = []
        output = self._network.run_stock(torch.tensor(tokens), lambda layer, state: seen.append((layer, state.clone())))
        in_turn = [layer for layer, _ in seen] == list(range(len(self._network.blocks) + 1))
        if not in_turn or {state.shape for _, state in seen} != {(1, len(tokens), seen[0][1].shape[-1])}:
            raise LabError(NOT_A_STACK)
        logits = _centred(output.logits[0, -_SHORT:]) if self._has_head else None
        reference = _Reference(tokens=tokens, states=torch.cat([state for _, state in seen]), logits=logits)
        if len(tokens) <= LENGTHS[0]:
            self._references.setdefault(tokens, reference)
        return reference

    def _examine(self) -> Structure:
        """What our hooks read must be the hidden states that the network itself reports, where it reports any."""
        short, other = self._short_references()
        stated = self._network.run_stock(torch.tensor(short.tokens), lambda *_: None, output_hidden_states=True)
        stated_states = [functional.normalize(state[0], dim=-1) for state in stated.get("hidden_states") or ()]
        for state in functional.normalize(short.states[1:-1], dim=-1):
            if stated_states and not any(agree(state, candidate) for candidate in stated_states):
                raise LabError(NOT_A_STACK)
        causal = self._has_head and agree(other.states[:, :_SHARED], short.states[:, :_SHARED])
        return Structure(width=short.states.shape[-1], causal=causal)

    def _choose_layout(self, length: int) -> Layout:
        """A layout that failed at the shortest length is not tried at a longer one."""
        first = length <= LENGTHS[0]
        long = self._reference(self._text(length))
        short, other = self._short_references()
        # The fillers sort first, and push the long text to the far end of a full row.
        size = min(length, 32) - 3
        fillers = [(self._start, 0, at, *long.tokens[:size]) for at in range((BATCH_TOKENS - length - 8) // (size + 1))]
        layouts = LAYOUTS[0 if first else LAYOUTS.index(self.layout(0)) :]
        for layout in layouts:
            others = fillers if first and layout in ("stretches", "merged") else []
            short_trial = partial(self._reads_as_stock, layout, [short, other], head=self._has_head)
            long_trial = partial(self._reads_as_stock, layout, [long, other], others)
            if _passes(short_trial) and _passes(long_trial):
                return layout
        raise LabError(
            f"{self._files.name} does not give the same numbers twice for one text, or gives others when Linear Lab "
            "runs it, so its results could not be trusted. Choose another model."
        )

    def _reads_as_stock(
        self, layout: Layout, references: list[_Reference], others: Sequence[Sequence[int]] = (), head: bool = False
    ) -> bool:
        """Whether the references' texts, in one batch with the `others`, get their stock states and logits."""
        texts = [*(reference.tokens for reference in references), *others]
        states: dict[int, Tensor] = {}
        for batch in lay_out(texts, layout, sum(map(len, texts)) * 2):
            columns = torch.arange(batch.tokens.shape[1], device=self._network.device) if head else None
            logits = self._network.run_batch(batch, read_residual=states.__setitem__, logits=columns)
            flat = torch.stack(list(states.values())).flatten(1, 2)
            for text, places in zip(batch.texts, batch.places, strict=True):
                if text < len(references) and not agree(flat[:, places], references[text].states):
                    return False
                if head and not agree(_centred(logits.flatten(0, 1)[places]), references[text].logits):
                    return False
        return True

    def _choose_decoding(self, length: int) -> DecodingStrategy:
        first = length <= LENGTHS[0]
        long = self._reference(self._text(length))
        short, other = self._short_references()
        if not agree(long.states[:, :_SHORT], short.states):
            return DECODINGS[-1]  # A text's length changes how its opening is read, so nothing can be kept or shared.
        rows = [short, long, other, short] if first else [short, long]
        decodings = DECODINGS[0 if first else DECODINGS.index(self.decoding(0)) : -1]
        for strategy in decodings:
            if _passes(partial(self._writes_as_stock, strategy, rows)):
                return strategy
        return DECODINGS[-1]

    def _writes_as_stock(self, strategy: DecodingStrategy, rows: list[_Reference]) -> bool:
        """Make it write each text's last tokens, under an edit that changes nothing but reaches into the prompt."""
        network = self._network
        width = self.structure().width
        nothing = [Edit(layer=1, vector=np.zeros(width, dtype=np.float32), start=-_EDITED)]
        endings = iter(torch.tensor([row.tokens[-_STEPS:] for row in rows], device=network.device).T.tolist())

        def write(prompts: list[tuple[int, ...]], choose: Choose) -> Iterator[DecodedTokens]:
            def edits(batch_rows: Sequence[int]) -> RowEdits:
                return RowEdits(
                    [nothing] * len(batch_rows), [len(prompts[row]) for row in batch_rows], width, network.device
                )

            steps = decode(network, prompts, edits, _STEPS, choose, strategy)
            return (step for step in steps if isinstance(step, DecodedTokens))

        steps = write([row.tokens[:-_STEPS] for row in rows], lambda *_: next(endings))
        for step, (_, logits, _) in enumerate(steps):
            expected = torch.stack([row.logits[step - _STEPS - 1] for row in rows if row.logits is not None])
            if not agree(_centred(logits), expected):
                return False
            if step == 0:  # Another request takes a turn, which must leave no trace in the network.
                next(write([rows[0].tokens[::-1][:2]], lambda *_: [0]))
        return True


def agree(ours: Tensor, stock: Tensor | None) -> bool:
    """Whether every vector along the last axis is within `TOLERANCE` of the stock one."""
    if stock is None or ours.shape != stock.shape:
        return False
    return bool(((ours - stock).norm(dim=-1) <= TOLERANCE * stock.norm(dim=-1)).all())


def _centred(logits: Tensor) -> Tensor:
    """Less their mean, and without the huge negative scores by which some models rule tokens out."""
    logits = (logits - logits.amax(dim=-1, keepdim=True)).clamp(min=-100)
    return logits - logits.mean(dim=-1, keepdim=True)


def _passes(trial: Callable[[], bool]) -> bool:
    try:
        return trial()
    except Exception as error:  # An architecture can reject a way of running it with any kind of error.
        if out_of_memory(error):
            raise
        return False
