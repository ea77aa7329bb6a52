from dataclasses import replace

import numpy as np
import pytest

from lrh_core.data.concepts import load_concept
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime.steps import finish
from lrh_core.tools import cues
from lrh_core.tools.compare import run as comparing
from lrh_core.tools.erase.run import Erasing
from lrh_core.tools.project.run import project
from lrh_core.tools.read import run as reading
from lrh_core.tools.steer.run import (
    MixedConcept,
    Request,
    Setup,
    texts,
)
from lrh_core.tools.steer.steering import Intervention
from lrh_core.ui.session.settings import Settings
from lrh_core.ui.shell.snippets import Snippet

TENSE = load_concept("tense")
OWN = replace(
    TENSE,
    name='it\'s "mine"\n',
    texts=("=1+1 😃", *TENSE.texts[1:]),
    classes=TENSE.classes[::-1],
    card=type(TENSE.card)(),
)


@pytest.fixture
def run(study, tmp_path, monkeypatch, capsys):
    """Runs a view's snippet for an uploaded concept, and gives its variables."""
    monkeypatch.chdir(tmp_path)

    def run(view, /, *arguments, **settings):
        snippet = Snippet(
            Settings(study.model.name, "own:x", **settings), lambda name: OWN if ":" in name else load_concept(name)
        )
        code = getattr(snippet, view)(*arguments)
        names = {}
        for name, content in snippet.files.items():
            (tmp_path / name).write_bytes(content)
        exec(code, names)
        assert capsys.readouterr().out and len(code.splitlines()) < 30
        return names.get("result")

    return run


@pytest.fixture
def own(study):
    return replace(study, dataset=OWN)


def test_probe_and_project(run, own):
    own = replace(own, method="lda", pooling="last")
    assert run("probe", method="lda", pooling="last").layers == finish(own.probe()).layers
    picture = run("project", method="lda", pooling="last", view="histogram", layer=1)
    assert [point.x for point in picture.points] == finish(project(own, "direction")).frames[1].points[:, 0].tolist()


def test_steer(run, own):
    prompt = Prompt("It's \\n", True, ("Hi", "'Hello'"))
    options = {"tokens": 5, "seed": 3, "temperature": 0.2}
    found = run(
        "steer", prompt, None, layers=(2,), mode="norm", positions="all", mix=(("topic", 0.5, "money"),), **options
    )
    setup = Setup(
        own.model, OWN, None, (2,), Intervention("norm", "all"), (MixedConcept(load_concept("topic"), 0.5, "money"),)
    )
    rows = finish(texts(Request(setup, prompt, Sampling(**options))))
    assert [one.text for one in found.runs] == [row.text for row in rows[:21]]


def test_read(run, own):
    [turn] = finish(reading.read(own, cues.passage(OWN), shuffled=True)).turns
    np.testing.assert_allclose(
        [token.reading for token in run("read", None, layer=2, shuffled=True).tokens], turn.readings[2]
    )
    assert len(run("read", None, reading="dialogue").turns) == 4
    assert set(run("read", None, reading="file").guesses) <= set(OWN.classes)
    assert run("read", None, reading="parts", layer=2).layer == 2


def test_erase(run, own):
    assert run("erase", eraser="mean", layer=1) == finish(Erasing(own, 1, "mean").scores())
    assert "".join(run("erase", erasing="patch", first="A cat", second="A dog").tokens) == "A cat"


def test_compare(run, own):
    assert run("compare", ("size",), layer=1) == finish(comparing.transfer(own, (OWN, load_concept("size")), 1))
    assert run("compare", ("size",), comparing="angles").names == (OWN.name, "size")
    assert run("compare", (), comparing="kept") == finish(comparing.kept(own))
    assert run("compare", (), comparing="combined") == finish(comparing.combined(own))
    assert len(run("compare", (), comparing="models").layers) == 4
