"""What the builder checks before a model goes on a website."""

import gzip
import hashlib

import pytest

from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.errors import LabError
from lrh_core.export.site import contents, live, runtime, shipped
from lrh_core.models.hub.files import locate
from lrh_core.models.language import LanguageModel
from lrh_core.models.text.browser import graphs
from lrh_core.runtime.steps import finish
from lrh_core.tools.shipped import stand_in
from lrh_core.tools.steer.showcase import CHIPS
from tests import website

TEXTS = load_concept("sentiment").texts[:20]


@pytest.mark.parametrize("architecture", ["llama", "qwen2"])
def test_a_llama_shaped_model_agrees_with_its_export(tiny, architecture):
    model = LanguageModel(locate(tiny(architecture)))
    assert live.why_not(model) is None
    assert finish(model.export_for_browser(TEXTS)).cosine > 0.999


def test_another_shape_is_left_out_with_the_reason(tiny):
    assert "not shaped like Llama" in live.why_not(LanguageModel(locate(tiny("gpt2"))))


def test_an_export_that_disagrees_is_refused(tiny, monkeypatch):
    monkeypatch.setattr(graphs._Graph, "rms_norm", lambda _, x, norm: x)
    with pytest.raises(LabError, match=r"disagrees with the model.*--no-live"):
        finish(LanguageModel(locate(tiny("llama"))).export_for_browser(TEXTS))


@pytest.mark.parametrize(("served", "advice"), [(b"something else", "was changed"), (None, "--no-live")])
def test_a_runtime_that_is_changed_or_missing_is_never_kept(tmp_path, lrh_home, monkeypatch, served, advice):
    with website.hosted(tmp_path, tamper=lambda _: served) as host:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", host.address)
        with pytest.raises(LabError, match=advice):
            finish(runtime.files())
    assert not list(lrh_home.rglob("*.tgz"))


def test_pieces_are_small_named_by_their_hashes_and_join_to_the_file(monkeypatch):
    monkeypatch.setattr(live, "_PIECE_BYTES", 100)
    content = " ".join(TEXTS).encode()
    pieces = live._pieces(content)
    assert len(pieces) > 1
    assert all(len(piece) <= 100 and hashlib.sha256(piece).hexdigest() == digest for digest, piece in pieces)
    assert gzip.decompress(b"".join(piece for _, piece in pieces)) == content


@pytest.mark.parametrize("address", ["example.org/m", "http://example.org/m", "https://a.org/;script-src *"])
def test_the_models_address_must_be_a_secure_folder(address):
    with pytest.raises(LabError, match="that of a folder"):
        contents.Request(model_url=address)


def test_what_only_a_website_needs_is_shipped():
    calls = [call for concept in (*CONCEPTS, *CHIPS) for call in shipped.calls(concept, stand_in()).values()]
    assert len(calls) > len(CONCEPTS)
    assert all(call.stored() is not None for call in calls)
