"""`converse` gives what `generate` and `run_with_cache` give, whatever it has kept."""

import numpy as np
import pytest

from lrh_core.methods.edits import Edit
from lrh_core.models.hooks import Residual
from lrh_core.models.hub.files import locate
from lrh_core.models.in_chat import InChat
from lrh_core.models.language import LanguageModel
from lrh_core.models.text import conversation
from lrh_core.models.text.network import HookedNetwork
from lrh_core.models.values import Case, Monitor, Prompt, Sampling
from lrh_core.runtime.steps import finish
from tests.tiny import WIDTH

RNG = np.random.default_rng(0)
MONITOR = Monitor((0, 2, 2, 3), RNG.standard_normal((4, WIDTH)))
PUSH = 3 * RNG.standard_normal(WIDTH).astype(np.float32)
SAMPLING = Sampling(tokens=12)
TEXT = "The soup was cold, and so was the room that we sat in"


def projected(model, tokens, monitor=MONITOR):
    states = finish(model.run_with_cache([Case(tokens, at=slice(None))], Residual(range(4))))[Residual]
    return np.array([states[layer] @ axis for layer, axis in zip(monitor.layers, monitor.axes, strict=True)])


@pytest.fixture
def llama(tiny):
    return LanguageModel(locate(tiny("llama")))


@pytest.fixture
def read_tokens(monkeypatch):
    """How many tokens each pass over a prompt has read."""
    counts = []
    run = HookedNetwork.run

    def counting(self, tokens, *arguments, **options):
        counts.append(tokens.shape[1])
        return run(self, tokens, *arguments, **options)

    monkeypatch.setattr(HookedNetwork, "run", counting)
    return counts


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "mistral", "bloom"])
@pytest.mark.parametrize("edits", [[], [Edit(1, PUSH, start=-1)], [Edit(2, PUSH, start=3, stop=7)]])
def test_it_writes_as_generate_does_and_projects_as_the_unedited_model_reads(tiny, architecture, edits):
    model = LanguageModel(locate(tiny(architecture)))
    tokens = finish(model.tokenizer()).to_tokens(TEXT)
    [expected] = finish(model.generate([Prompt(TEXT)], [edits], SAMPLING))
    trace = finish(model.converse(tokens, MONITOR, edits, SAMPLING))
    assert (trace.written.tokens, "".join(trace.pieces)) == (expected.tokens, expected.text)
    whole = (*tokens, *expected.tokens)
    along = projected(model, whole)
    np.testing.assert_allclose(trace.projections, along[:, : trace.projections.shape[1]], atol=1e-3)
    np.testing.assert_allclose(finish(model.converse(whole, MONITOR)).projections, along, atol=1e-3)


def test_the_projections_grow_with_each_token(llama):
    reports = []
    tokens = finish(llama.tokenizer()).to_tokens(TEXT)
    finish(llama.converse(tokens, MONITOR, (), SAMPLING), reports.append)
    counts = [report.partial.projections.shape[1] for report in reports if report.partial]
    assert counts == list(range(len(tokens) - 1, len(tokens) + 11))


def test_a_later_turn_reads_only_what_is_new(llama, read_tokens):
    tokens = finish(llama.tokenizer()).to_tokens(TEXT * 2)
    written = finish(llama.converse(tokens, MONITOR, (), SAMPLING)).written.tokens
    read_tokens.clear()
    finish(llama.converse((*tokens, *written, 7, 8, 9), MONITOR))
    assert sum(read_tokens) == 4


def test_no_order_of_chats_edits_and_stops_leaves_a_wrong_cache(llama, monkeypatch):
    monkeypatch.setattr(conversation, "_SPARE_TOKENS", 5)
    rng = np.random.default_rng(1)
    other = Monitor((1,), rng.standard_normal((1, WIDTH)))
    chats = [[0, 5, 6, 7], [0, 5, 6, 7]]
    for _ in range(40):
        chat = chats[rng.integers(2)]
        del chat[rng.integers(max(2, len(chat) - 6), len(chat) + 1) :]
        chat += rng.integers(2, 500, rng.integers(1, 7)).tolist()
        monitor = other if rng.random() < 0.2 else MONITOR
        edits = [Edit(1, PUSH, start=-2)] * int(rng.random() < 0.4)
        abandoned = llama.converse(chat, monitor, edits, SAMPLING)
        for _ in range(rng.integers(8)):
            next(abandoned, None)
        if rng.random() < 0.5:
            abandoned.close()
        found = finish(llama.converse(chat, monitor)).projections
        np.testing.assert_allclose(found, projected(llama, chat, monitor), atol=1e-3)


def test_each_row_can_have_a_seed_of_its_own(llama):
    rows = finish(llama.generate([Prompt(TEXT)] * 2, [()] * 2, SAMPLING, seeds=[4, 5]))
    alone = [finish(llama.generate([Prompt(TEXT)], [()], Sampling(tokens=12, seed=seed)))[0] for seed in (4, 5)]
    assert [row.tokens for row in rows] == [row.tokens for row in alone] != [rows[0].tokens] * 2


def test_an_example_in_a_chat_is_pooled_over_its_own_tokens_in_a_users_turn(llama):
    [read] = finish(InChat(llama.files, "user").encode([TEXT], ["mean"]))
    from lrh_core.models.in_chat import _EARLIER_TURNS

    means = []
    for earlier in _EARLIER_TURNS:
        whole = finish(llama.tokenizer()).conversation([*earlier, TEXT])
        cache = finish(llama.run_with_cache([Case(whole.tokens, at=slice(whole.starts[-1], None))], Residual([3])))
        means.append(cache[Residual][0].mean(axis=0))
    [match] = [at for at, mean in enumerate(means) if np.allclose(mean, read.values[3, 0], atol=1e-3)]
    assert len(_EARLIER_TURNS[match]) % 2 == 0
