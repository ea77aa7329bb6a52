"""Tiny random-weight models of many architectures, with a byte-level tokenizer trained on the spot."""

import json
import shutil
import string
from functools import cache

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, TokenizersBackend

from lrh_core.data.concepts import load_concept
from lrh_core.lessons.circles import run as circles
from lrh_core.lessons.shared import tables

BLOCKS = 3
WIDTH = 32
CONTEXT = 320
VOCABULARY = 600
WORDY_VOCABULARY = 2400
TEMPLATE = "{% for turn in messages %}<s>{{ turn.role }}: {{ turn.content }}</s>{% endfor %}<s>answer:"
_GROUPED = {"num_key_value_heads": 2, "head_dim": 8, "intermediate_size": 64}
SETTINGS = {
    "gpt2": {},
    "gpt_neox": {"intermediate_size": 64},
    "llama": _GROUPED,
    "qwen2": _GROUPED,
    "qwen3": _GROUPED,
    "gemma": _GROUPED,
    "gemma2": _GROUPED | {"sliding_window": 16},
    "mistral": _GROUPED | {"sliding_window": 16},
    "phi": {"intermediate_size": 64},
    "phi3": {"intermediate_size": 64, "original_max_position_embeddings": CONTEXT},
    "opt": {"ffn_dim": 64, "word_embed_proj_dim": WIDTH, "init_std": 0.2},
    "bloom": {},
    "gptj": {"rotary_dim": 4},
    "bert": {"intermediate_size": 64},
    "distilbert": {"hidden_dim": 64},
}
ENCODERS = ("bert", "distilbert")
WRITERS = tuple(name for name in SETTINGS if name not in ENCODERS)


@cache
def _trained(wordy):
    """With `wordy`, the words that the lessons need whole are one token each."""
    texts = load_concept("sentiment").texts
    if wordy:
        rows = (*tables.rows("word-pairs"), circles.CYCLES["Weekdays"], circles.CYCLES["Months"], ("she", "he", "true"))
        texts += tuple(" " + " ".join(row) for row in rows) * 9
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=(WORDY_VOCABULARY if wordy else VOCABULARY) - 5,
        special_tokens=["<s>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def save_model(architecture, folder):
    """The architecture "wordy" is a Llama with a larger vocabulary, for the lessons."""
    encoder = architecture in ENCODERS
    wordy = architecture == "wordy"
    architecture = "llama" if wordy else architecture
    config = AutoConfig.for_model(
        architecture,
        vocab_size=WORDY_VOCABULARY if wordy else VOCABULARY,
        hidden_size=WIDTH,
        num_hidden_layers=BLOCKS,
        num_attention_heads=4,
        max_position_embeddings=CONTEXT,
        initializer_range=0.2,  # Large enough that attention and positions matter.
        bos_token_id=0,
        eos_token_id=1,
        pad_token_id=1,
        **SETTINGS[architecture],
    )
    torch.manual_seed(0)
    (AutoModel if encoder else AutoModelForCausalLM).from_config(config).save_pretrained(folder)
    save_tokenizer(folder, encoder, wordy, TEMPLATE if architecture == "llama" else None)
    return folder


def save_tokenizer(folder, encoder, wordy=False, template=None):
    special = {"cls_token": "<s>", "sep_token": "</s>"} if encoder else {"bos_token": "<s>", "eos_token": "</s>"}
    tokenizer = TokenizersBackend(tokenizer_object=_trained(wordy), **special)
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)


def without_tokenizer(model, folder, **settings):
    shutil.copytree(model, folder, ignore=shutil.ignore_patterns("tokenizer*", "chat_template*"))
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


STAND_IN_MOSES = """
class MosesTokenizer:
    def __init__(self, lang): pass
    def tokenize(self, text, **_): return text.split()
"""


def with_moses_tokenizer(model, folder):
    """A copy with BioGPT's kind of tokenizer, which needs the optional part "moses"."""
    without_tokenizer(model, folder, tokenizer_class="BioGptTokenizer")
    letters = [letter + end for letter in string.ascii_letters for end in ("", "</w>")]
    vocabulary = {token: at for at, token in enumerate(["<s>", "</s>", "<pad>", "<unk>", *letters])}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text("")
    return folder
