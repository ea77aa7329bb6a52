"""What the pages show to a classroom's visitors, and what they keep from them."""

from pathlib import Path

import pytest

from lrh_core.data import library
from lrh_core.data.concepts import BUILT_IN, load_concept
from lrh_core.data.saved.datasets import save_dataset
from lrh_core.export.tables import to_csv
from tests.app_pages import opener


@pytest.fixture
def open_page(monkeypatch, tiny):
    return opener(monkeypatch, tiny("llama"), tiny("bert"), classroom=True)


def test_only_the_hosts_models_are_offered_and_no_path_is_shown(open_page, tiny):
    page = open_page(f"data?model={tiny('gpt2')}")
    assert "The host does not offer the model" in page.text
    assert page.widget("Model").options == ["tiny-llama", "tiny-bert"]

    page = open_page("steer?model=tiny-bert")
    assert "not built to write" in page.text
    [link] = (each.proto.json for each in page.app.get("bidi_component") if each.proto.component_name == "lab_link")
    assert '"model": "tiny-bert"' in link
    assert Path(tiny("bert")).parent.name not in page.text + link


def test_uploads_are_private_and_the_hosts_saved_data_is_hidden(open_page):
    save_dataset(load_concept("tense"), "The host's own")
    ann = open_page("data").upload(
        {"secret.csv": to_csv(("text", "label"), [(f"private {n}", n % 2) for n in range(20)])}
    )
    assert "Only you can see these examples" in ann.text
    assert not [button for button in ann.app.button if button.label.startswith("Save")]
    for concept in ("own:secret", "saved:The host's own"):
        ben = open_page(f"data?concept={concept}")
        assert "Chosen now: Sentiment" in ben.text
        assert len(ben.widget("Concept").options) == len(BUILT_IN) + len(library.entries())
        assert "private 1" not in ben.text
