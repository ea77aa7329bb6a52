"""Text to tokens and back, with exactly one start token and no way for a text to pose as a control token."""

import copy
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from lrh_core.errors import LabError
from lrh_core.models.values import Conversation, Prompt

_PLACEHOLDER = "\ue000"
"""A character for private use, which no chat template holds."""
_ROLES = ("user", "assistant")
_TURNS_KEPT = 256
_NO_THINKING = {"enable_thinking": False, "thinking": False}
_WORD_MARKS = "Ġ▁"
"""How byte-level BPE and SentencePiece mark a token that begins a word."""
_GRAMMAR = """about after all also and any are been before but can could did each even for from get had has have her
here him his how ing into its just many may more most much not now one only other our out over she should some such
than that the their them then there these they this those too very was well were what when where which while who why
will with would you your"""


class Tokenizer:
    """A model's tokenizer, as `LanguageModel.tokenizer` gives it. Tokens are integers."""

    def __init__(self, tokenizer: Any, config: Any, encoder: bool) -> None:
        self._tokenizer = tokenizer
        self._lock = threading.Lock()
        """Each call sets its options on the one tokenizer, where they would reach another thread's text."""
        starts = [tokenizer.bos_token_id, tokenizer.eos_token_id, getattr(config, "bos_token_id", None)]
        if encoder:
            starts.insert(0, tokenizer.cls_token_id)
        start = next((token for token in starts if isinstance(token, int)), None)
        if start is None:
            raise LabError("This model's tokenizer has no start or end token. Choose another model.")
        self.start: int = start
        """The token that every text begins with."""
        self.closing: list[int] = [tokenizer.sep_token_id] if encoder and tokenizer.sep_token_id else []
        """What an encoder such as BERT wants after a text."""
        self.chats = bool(getattr(tokenizer, "chat_template", None))
        self._held: object = None
        self._split_turn = lru_cache(_TURNS_KEPT)(self.split)
        """A chat's earlier turns come again with every later one."""

    def holding(self, model: object) -> "Tokenizer":
        """A copy that keeps the loaded `model` in memory for as long as a job keeps the copy."""
        held = copy.copy(self)
        held._held = model
        return held

    def to_tokens(self, text: str) -> tuple[int, ...]:
        """The start token, and then the text's own."""
        return self.start, *self.encode([text])[0]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The texts' own tokens. `<|endoftext|>` in a text is spelt out, like any other characters."""
        try:
            "".join(texts).encode()
        except UnicodeEncodeError:
            raise LabError("The text holds a broken character. Retype it, or save it as UTF-8.") from None
        return self._encode(list(texts), split_special_tokens=True)["input_ids"]

    def encode_prompt(self, prompt: Prompt) -> list[int]:
        """The prompt as the model is given it: after the start token, or inside its chat template."""
        if not prompt.chat:
            return [self.start, *self.encode([prompt.text])[0]]
        if not self.chats:
            raise LabError("This model was not trained to chat. Give it the start of a sentence instead.")
        turns = [*prompt.history, prompt.text]
        turn_tokens = self.encode(turns)
        if turn_tokens == [self._with_controls(turn) for turn in turns]:
            return self._opened(self._with_controls(self._template(turns)))
        # A turn spells out a control token, so the template is tokenised apart from what was said.
        tokens = []
        for separator, said in zip(self.chat_separators(len(turns)), [*turn_tokens, []], strict=True):
            tokens += separator + said
        return tokens

    def chat_separators(self, turns: int) -> list[list[int]]:
        """What the chat template puts before, between and after that many turns."""
        first, *rest = map(self._with_controls, self._template([_PLACEHOLDER] * turns).split(_PLACEHOLDER))
        if len(rest) != turns:
            raise LabError("This model's chat format rewrites earlier turns. Use one message, or another model.")
        return [self._opened(first), *rest]

    def turn_openings(self, speakers: Sequence[str]) -> list[list[int]]:
        """The tokens before each turn: the model's chat format for User and Assistant, and a transcript otherwise."""
        if self.chats and all(name.casefold() == _ROLES[turn % 2] for turn, name in enumerate(speakers)):
            return self.chat_separators(len(speakers))[:-1]
        headings = [f"{name}:\n" if name else "" for name in speakers]
        first, *later = self.encode([headings[0], *(f"\n{heading}" for heading in headings[1:])])
        return [[self.start, *first], *later]

    def conversation(self, turns: Sequence[str], speakers: Sequence[str] = ()) -> Conversation:
        """It ends with the last turn's own tokens. By default a user and an assistant speak by turns."""
        speakers = speakers or [_ROLES[at % 2].title() for at in range(len(turns))]
        tokens: list[int] = []
        starts = []
        pieces = []
        for opening, (own_tokens, own_pieces) in zip(
            self.turn_openings(speakers), map(self._split_turn, turns), strict=True
        ):
            starts.append(len(tokens) + len(opening))
            pieces.append(tuple(own_pieces))
            tokens += opening + own_tokens
        return Conversation(tokens=tuple(tokens), starts=tuple(starts), pieces=tuple(pieces))

    def split(self, text: str) -> tuple[list[int], list[str]]:
        """The text's tokens, and the piece of it that each ends. A token within a character has an empty piece."""
        tokens = self.encode([text])[0]
        if not self._tokenizer.is_fast or not tokens:
            return tokens, self.pieces([self.start], tokens)
        offsets = self._encode(text, split_special_tokens=True, return_offsets_mapping=True)["offset_mapping"]
        ends = [end for _, end in offsets]
        # The bytes of one character all claim it. It goes to the last, which has seen them all.
        ends = [0 if end == following else end for end, following in pairwise(ends)] + [len(text)]
        return tokens, [text[start:end] for start, end in pairwise(accumulate([0, *ends], max))]

    def pieces(self, prompt: Sequence[int], new: Sequence[int]) -> list[str]:
        """The continuation, cut into what each new token adds."""
        whole = self.continuation(prompt, new)
        ends = (len(self.continuation(prompt, new[:count])) for count in range(len(new) + 1))
        return [whole[start:end] for start, end in pairwise(accumulate(ends, max))]

    def word(self, token: int) -> str | None:
        """The token as a word, if it begins one and is long enough to be recognised."""
        if token >= len(self._tokenizer):
            return None
        text = self.continuation(self.encode(["a"])[0], [token])
        return text[1:] if text[:1] == " " and text[1:].isalpha() and len(text) > 3 else None

    @cached_property
    def families(self) -> np.ndarray:
        """For each token, the first that is a form of the same word. -1 for grammar words, marks and small pieces."""
        grammar = set(_GRAMMAR.split())
        firsts: dict[str, int] = {}
        families = np.full(len(self._tokenizer), -1)
        for token, piece in enumerate(self._tokenizer.convert_ids_to_tokens(range(len(families)))):
            word = (piece or "").lstrip(_WORD_MARKS).casefold()
            if len(word) > 2 and word.isalpha() and word not in grammar:
                families[token] = firsts.setdefault(word[:5].removesuffix("s"), token)
        return families

    @cached_property
    def breaks(self) -> np.ndarray:
        """The tokens that hold a line break, and the control tokens, which end a text or a turn."""
        texts = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        line_breaks = [token for token, text in enumerate(texts) if "\n" in text]
        return np.array(sorted({*line_breaks, *self._tokenizer.all_special_ids}), dtype=np.int64)

    def continuation(self, prompt: Sequence[int], new: Sequence[int]) -> str:
        """The text that `new` adds to `prompt`, less any character whose bytes have not all come yet."""
        # Some tokenizers drop a leading space, so the new tokens are decoded behind a few old ones.
        context = list(prompt[-4:])
        before = self._decode(context)
        after = self._decode(context + list(new))
        text = after[len(before) :] if after.startswith(before) else self._decode(new)
        return text.rstrip("\ufffd")

    def label(self, prompt: Sequence[int], token: int) -> str:
        """One token as a person would read it after `prompt`."""
        if token in self._tokenizer.all_special_ids:
            return "(end)"
        return self.continuation(prompt, [token]) or "(part of a character)"

    def _encode(self, text: str | list[str], **options: bool) -> Any:
        with self._lock:
            return self._tokenizer(text, add_special_tokens=False, verbose=False, **options)

    def _decode(self, tokens: Sequence[int]) -> str:
        with self._lock:
            return self._tokenizer.decode(list(tokens), skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def _with_controls(self, text: str) -> list[int]:
        return self._encode(text, split_special_tokens=False)["input_ids"]

    def _opened(self, tokens: list[int]) -> list[int]:
        opens = tokens and (tokens[0] == self.start or tokens[0] in self._tokenizer.added_tokens_decoder)
        return tokens if opens else [self.start, *tokens]

    def _template(self, messages: Sequence[str]) -> str:
        turns = [{"role": _ROLES[at % 2], "content": text} for at, text in enumerate(messages)]
        # A model that thinks aloud would use up its few tokens before it answers.
        text = self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True, **_NO_THINKING)
        return f"{text}\n</think>\n\n" if text.rstrip().endswith("<think>") else text
