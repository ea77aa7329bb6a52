"""The page, its link, its code, Python and the command all give the same result, for every tool."""

import io
import json
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import lrh_core as lab
from lrh_core.api.requests import answer
from lrh_core.api.snippets import Snippet
from lrh_core.cli import main
from lrh_core.data.saved.datasets import DATASETS, save_dataset
from lrh_core.models import sae_lens
from lrh_core.models.hub import autoencoders
from lrh_core.models.hub.catalog import DEFAULTS
from lrh_core.runtime import keys
from lrh_core.tools import catalog
from lrh_core.tools.steer.pictures.options import DEFAULT_FOLDER
from lrh_core.ui.session.tool_state import FileToScore
from tests.app_pages import opener

AUTOENCODER = Path(__file__).parents[1] / "frozen" / "autoencoders" / "standard"
NEW_TEXTS = ["He ran.", "She runs."]
TABLE = "table"

# For each tool: the link to its tab, and what a link can change there. Its concept is "language" unless it says.
LINKS = {
    "probe.run": ("probe?", "probing=explain&method=lda&pooling=last&layer=1&by=length"),
    "probe.label_ranks": (f"probe?probing=columns&concept=saved:{TABLE}", "layer=1&method=means"),
    "check.run": ("probe?probing=check", "pooling=last"),
    "project.run": ("project?", "view=pca&layer=2&pooling=last&method=means&colours=right"),
    "steer.request": (
        "steer?",
        'prompt=So&tokens=5&seed=3&mode=norm&layers=[2]&random=1&steer_method=means&mix=[["topic",0.5,"money"]]',
    ),
    "steer.pictures.run": ("steer?concept=vehicles", "seed=2&random=1"),
    "chat.run": ('chat?gauges=["language"]', 'gauges=["tense",["topic","music"]]'),
    "chat.people": ('chat?chatting=people&gauges=["language"]', "question=Why&first_person=Me&second_person=You"),
    "read.run": ("read?", "text=Oui%0Ait%27s+%22so%22&shuffled=1&layer=2"),
    "read.heat": ("read?concept=shapes", "shuffled=1&layer=1"),
    "read.predictions": ("read?reading=file", "layer=1&method=lda"),
    "read.attribution": ("read?reading=parts", "layer=2"),
    "features.run": ("read?reading=features", f"fire=Le+chat&autoencoder={AUTOENCODER}"),
    "erase.run": ("erase?", "eraser=mean&layer=1&first=A+cat"),
    "erase.patching": ("erase?erasing=patch", "patch=state&first=A+cat&second=A+dog"),
    "compare.run": ("compare?", 'others=["tense"]&layer=1&method=lda'),
}
FURTHER_LINKS = [
    "probe?probing=neurons",
    "project?view=histogram",
    'compare?comparing=angles&others=["tense"]',
    "compare?comparing=angles&between=methods&layer=2",
    "compare?comparing=models",
    "compare?comparing=kept&layer=2",
    "compare?comparing=combined&pooling=last",
]
TOOLS = {tool.request.__module__.removeprefix("lrh_core.tools."): tool for tool in catalog.TOOLS.values()}


@pytest.fixture
def open_page(monkeypatch, tiny, tmp_path):
    """Tiny models stand in for the default ones, and the table and the file to score are there."""
    monkeypatch.setitem(DEFAULTS, "text", tiny("llama"))
    monkeypatch.setitem(DEFAULTS, "picture", tiny("dinov2"))
    monkeypatch.setattr(autoencoders, "DEFAULT_MODEL", tiny("llama"))
    monkeypatch.setattr(autoencoders, "SHIPPED", AUTOENCODER)
    monkeypatch.setattr(sae_lens, "examples", lambda files: [])
    monkeypatch.setattr("lrh_core.api.steered_pictures.DRAWING_MODEL", tiny("unet"))
    monkeypatch.setattr("lrh_core.api.steered_pictures.PICTURE_MODEL", tiny("dinov2"))
    monkeypatch.chdir(tmp_path)
    open_link = opener(monkeypatch, tiny("llama"), tiny("dinov2"), tiny("unet"))

    def open_page(link):
        if TABLE in link:
            save_table(tmp_path)
        page = open_link(link if "concept=" in link else f"{link}&concept=language")
        if "reading=file" in link:
            page.session.work.tools.file_to_score = FileToScore("new.txt", "\n".join(NEW_TEXTS).encode())
            page.run()
        assert not page.session.notices
        return page

    return open_page


def save_table(folder):
    if TABLE not in DATASETS.names():
        data = lab.load_dataset("tense")
        rows = (f"{text}\t{label}\t{'ab'[len(text) % 2]}" for text, label in zip(data.texts, data.labels, strict=True))
        (folder / f"{TABLE}.tsv").write_text("\n".join(["text\ttense\tparity", *rows]), encoding="utf-8")
        save_dataset(lab.load_dataset(folder / f"{TABLE}.tsv", label_column="tense", group_column=""), TABLE)


@pytest.mark.parametrize("name", TOOLS)
def test_with_no_options_the_page_python_and_the_command_agree(name, open_page):
    tool = TOOLS[name]
    page = open_page(LINKS[name][0])
    if name == "steer.request":  # The quick direction stands in until the best is known, as it now is.
        page = open_page(LINKS[name][0])
    assert type(page.request) is tool.request
    shown = answer(page.request, None).to_json()
    concept = page.session.choices.shared.concept.removeprefix("saved:")
    texts = NEW_TEXTS if name == "read.predictions" else []

    function = getattr(lab, tool.options.function)
    assert (function(concept, texts) if texts else function(concept)).to_json() == shown

    command = [tool.options.command, concept, *(["--text", *texts] if texts else [])]
    printed = json.loads(output_of([*command, "--json"]))
    assert {key: printed[key] for key in printed.keys() - {"model", "language"}} == shown
    assert len(output_of(command).splitlines()) > 2


def output_of(command):
    shutil.rmtree(DEFAULT_FOLDER, ignore_errors=True)  # Pictures that were drawn before are not overwritten.
    with redirect_stdout(io.StringIO()) as output:
        assert main(command) == 0
    return output.getvalue()


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_goes_from_link_to_code_to_result_and_back(name, open_page, run_code):
    tab, changes = LINKS[name]
    page = open_page(f"{tab}&{changes}")
    assert type(page.request) is TOOLS[name].request
    assert page.request.options != TOOLS[name].options() or page.request.gauges
    there_and_back(page, open_page, run_code)


@pytest.mark.slow
@pytest.mark.parametrize("link", FURTHER_LINKS)
def test_so_does_every_other_tab(link, open_page, run_code):
    there_and_back(open_page(link), open_page, run_code)


def there_and_back(page, open_page, run_code):
    request = page.request
    code = page.press("Show the code").app.code[0].value
    code = code.replace("'./standard'", repr(str(AUTOENCODER)))
    assert run_code(code, Snippet(request).files).to_json() == answer(request, None).to_json()

    reopened = open_page(page.link)
    assert (reopened.link, reopened.request.options) == (page.link, request.options)
    assert keys.key(reopened.request) == keys.key(request)
