import numpy as np
import pytest

from lrh_core.errors import LabError
from lrh_core.methods.edits import Edit
from lrh_core.models.hub.files import locate
from lrh_core.models.model_pool import load_steps
from lrh_core.models.values import Case
from lrh_core.runtime.steps import finish
from tests.tiny import BLOCKS, WIDTH


@pytest.fixture(params=["gpt2", "gpt_neox", "llama", "opt", "bloom"])
def model(request, tiny):
    return finish(load_steps(locate(tiny(request.param))))


def test_cases_that_share_openings_equal_each_run_alone(model):
    draws = np.random.default_rng(0)
    texts = ["The film was dull", "The film was dull and long", "The film is on", "Rain"]
    first, second = draws.standard_normal((2, WIDTH))
    shared = Edit(1, first, 2, 4)
    edits = [(), (shared,), (shared, Edit(2, second, 4)), (Edit(0, second, 1, 2, replaces=True),)]
    pairs = [(text, own) for text in texts for own in edits]
    cases = [Case((model.tokens.start, *model.tokens.plain([text])[0]), own, (1, -1)) for text, own in pairs]
    found = finish(model.experiments.run_steps(cases, [BLOCKS, 0], wanted=[5, 9]))
    for at, (text, own) in enumerate(pairs):
        logits = model.logits(text, own)
        assert found.logs[2 * at + 1] == pytest.approx((logits - np.logaddexp.reduce(logits))[[5, 9]], abs=1e-3)
        assert found.best[2 * at + 1, 0] == logits.argmax()
        assert found.states[:, 2 * at + 1] == pytest.approx(
            model.read([text], "last", own).values[[BLOCKS, 0], 0], abs=1e-3
        )


def test_the_head_alone_gives_the_models_own_scores(model):
    last = model.read(["The film was"], "last").values[-1]
    logits = model.experiments.logits(last)
    assert logits[0] == pytest.approx(model.logits("The film was"), abs=1e-3)
    head = model.experiments.unembedding()
    gap = (logits - model.experiments.logits(-last))[0]
    assert head @ np.linalg.lstsq(head, gap)[0] == pytest.approx(gap, abs=1e-3)


def test_neurons_are_read_and_an_overlong_text_is_refused(tiny):
    model = finish(load_steps(locate(tiny("llama"))))
    found = finish(model.experiments.run_steps([Case((0, 7, 8)), Case((0, 7, 9), at=(1, 2))], neurons=[1, 3]))
    assert found.neurons.shape == (2, 3, 64)
    assert (found.neurons[:, 0] != found.neurons[:, 2]).any()
    with pytest.raises(LabError, match="Shorten it"):
        finish(model.experiments.run_steps([Case((7,) * 999)], [1]))
