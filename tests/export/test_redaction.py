"""What is handed out holds none of the user's examples, unused columns or paths, unless they ask for that."""

import base64
import csv
import io
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import lrh_core as lab
from lrh_core.api.snippets import Snippet
from lrh_core.cli import main
from lrh_core.data.concepts import load_concept
from lrh_core.export import findings, pictures, redaction
from lrh_core.export.web import single_files
from lrh_core.models import lookup
from lrh_core.models.hub import autoencoders
from lrh_core.runtime.steps import finish
from lrh_core.tools import catalog
from lrh_core.tools.chat import people
from lrh_core.tools.chat import run as chat
from lrh_core.tools.check import run as check
from lrh_core.tools.compare import run as compare
from lrh_core.tools.erase import patching
from lrh_core.tools.erase import run as erase
from lrh_core.tools.features import run as features
from lrh_core.tools.gauges import Concept
from lrh_core.tools.probe import label_ranks
from lrh_core.tools.probe import run as probe
from lrh_core.tools.project import run as project
from lrh_core.tools.read import attribution, heat, predictions
from lrh_core.tools.read import run as read
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer.named_direction import NamedDirection
from lrh_core.tools.steer.pictures import run as draw
from lrh_core.tools.steer.steering import Steering
from lrh_core.tools.study import Study
from lrh_core.views.blocks import Chart, Widget, named
from tests.tiny_media import picture_files, sound_files, written

SECRET = "zqx"
"""It is in every example, and in the name and the cells of each unused column."""
AUTOENCODER = str(Path(__file__).parents[1] / "frozen" / "autoencoders" / "standard")
TYPED_LIST = "word:" + "\n".join(f"The {SECRET} was here on day {day} again." for day in range(10))


def readable(page):
    """The page's text, and that of every drawing, CSV file and workbook inside it."""
    inline = r"data:([\w/.+-]+);base64,([\w+/=]+)"
    text = page.decode()
    parts = [re.sub(inline, r"\1", text)]
    for kind, packed in re.findall(inline, text):
        content = base64.b64decode(packed)
        if kind.endswith("sheet"):
            with zipfile.ZipFile(io.BytesIO(content)) as book:
                parts += [book.read(name).decode() for name in book.namelist()]
        elif kind in ("text/csv", "image/svg+xml"):
            parts.append(content.decode())
    return "\n".join(parts)


def leaks(page):
    """A text's tokens stand apart, in elements or in lines of a table."""
    text = readable(page)
    return SECRET in text or SECRET in re.sub(r"<[^>]*>", "", text)


@pytest.fixture
def table(tmp_path):
    """The unused column `zqx ward` follows the mood, so a verdict tells of it."""
    rng = np.random.default_rng(0)
    with (tmp_path / "survey.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "mood", f"{SECRET} ward", "age"])
        for row in range(44):
            words = " ".join("".join(rng.choice(list("abcdefgh"), 5)) for _ in range(2))
            mood = ("glum", "glad")[row % 2]
            text = f"{SECRET}{mood} {words} {SECRET} {mood * 4}"
            writer.writerow([text, mood * (row < 40), f"{SECRET}-{row % 2}", 20.5 + row])
    return tmp_path / "survey.csv"


@pytest.fixture
def own(study, table):
    return replace(study, dataset=lab.load_dataset(table, text_column="text", label_column="mood", group_column=""))


def by_age(study):
    ages = tuple(20.5 + row for row in range(len(study.dataset.texts)))
    return replace(study, dataset=lab.Dataset("ages", study.dataset.texts, ages))


REQUESTS = {
    "probe": probe.Request.of,
    "numbers": lambda study: probe.Request.of(by_age(study)),
    "explanations": lambda study: probe.Request.of(study, explaining=True),
    "ranking": label_ranks.Request.of,
    "check": check.Request.of,
    "clusters": lambda study: project.Request.of(study, method="pca", colour="clusters"),
    "read": lambda study: read.Request.of(study),
    "dialogue": lambda study: read.Request.of(study, conversation=True),
    "scoring": lambda study: predictions.Request.of(
        replace(study, dataset=load_concept("tense")), texts=(f"A {SECRET} row",)
    ),
    "steer": lambda study: steer.standalone(steer.Request.of(study, steer_method="means", tokens=2)),
    "erase": lambda study: erase.Request.of(study),
    "patch": lambda study: patching.Request.of(study, kind="state"),
    "features": lambda study: features.Request.of(study, autoencoder=finish(autoencoders.find(AUTOENCODER, ""))),
}
QUICK = ("clusters", "read")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.thorough) for name in REQUESTS]
)
def test_a_tools_view_is_handed_out_without_what_its_whole_view_shows(own, name):
    request = REQUESTS[name](own)
    tool = catalog.tool_of(request)
    result = finish(tool.run(request))
    assert leaks(single_files.report("", {"": tool.view(request, result)}, {}))
    withheld = redaction.view(request, result)
    assert not leaks(single_files.report("", {"": withheld}, {}))
    assert not leaks(single_files.embedded(withheld, ""))


@pytest.mark.thorough
def test_the_views_that_are_handed_out_whole_show_no_example(own):
    requests = [
        attribution.Request.of(own, layer=2),
        compare.Request.of(own, what="transfer", others=(lab.load_dataset(TYPED_LIST),)),
        replace(chat.Request.of(own, messages=("Hello",)), gauges=(Concept(lab.load_dataset(TYPED_LIST)),)),
        replace(people.Request.of(own), gauges=(Concept(lab.load_dataset(TYPED_LIST)),)),
    ]
    for request in requests:
        tool = catalog.tool_of(request)
        assert not leaks(single_files.report("", {"": tool.view(request, finish(tool.run(request)))}, {}))
    tried = {type(request) for request in (*requests, *(make(own) for make in REQUESTS.values()))}
    assert tried | {heat.Request, draw.Request} == set(catalog.TOOLS)


@pytest.mark.parametrize("own_part", [{"texts": [f"A {SECRET} row"]}, {"sheet": {"address": f"data:,{SECRET}"}}])
def test_the_stage_keeps_its_cloud_but_not_what_the_points_say_or_show(own, study, own_part):
    def stage(examples):
        geometry = {"examples": {"sides": [1], **examples}, "frames": [{"points": [[3, 4]]}]}
        rows = {"texts": ["What the model wrote"], "geometry": geometry}
        return Widget("stage", rows | {"control": rows, "others": [rows | {"control": rows}]})

    def handed_out(of):
        [widget] = redaction.view(steer.Request.of(of), None, lambda *_: [stage(own_part)])
        return widget

    assert handed_out(own).data == stage({}).data
    assert handed_out(study).data == stage(own_part).data


def test_what_the_user_typed_and_built_in_examples_stay(own, study):
    assert not redaction.applies(read.Request.of(own, text="A text of my own."))
    assert not redaction.applies(read.Request.of(study, text=study.dataset.texts[0]))
    assert not redaction.applies(project.Request.of(study, method="pca"))


def test_a_drawing_hides_no_example_in_its_markup(own):
    request = project.Request.of(own, method="pca")
    figure = named(catalog.TOOLS[project.Request].view(request, finish(project.run(request))), "pca-layer-0").still(0)
    assert SECRET in json.dumps(figure.spec) and SECRET not in pictures.to_svg(figure)


def test_a_column_that_could_explain_the_score_goes_by_number_unless_it_was_chosen(own):
    request = probe.Request.of(own, explaining=True)
    result = finish(probe.run(request))
    verdict, *rest = redaction.view(request, result)
    assert "The column “no. 3” alone gets 100%" in verdict.reason
    chart = named(rest, "other-explanations")
    assert isinstance(chart, Chart) and {"no. 3", "no. 4"} < {name for name, _ in chart.figure.rows}
    assert "age" in redaction.with_numbered_columns(probe.Request.of(own, by="age"), result).baselines.columns


def test_the_command_puts_examples_into_a_report_only_when_told(table, tiny, tmp_path, capsys):
    flags = "--text-column", "text", "--label-column", "mood", "--group-column", "", "--model", tiny("llama")
    assert main(["export", str(table), "--out", str(tmp_path / "a.html"), *flags]) == 0
    assert "--with-examples" in capsys.readouterr().out
    assert main(["export", str(table), "--out", str(tmp_path / "b.html"), *flags, "--with-examples"]) == 0
    bare, whole = ((tmp_path / name).read_bytes() for name in ("a.html", "b.html"))
    assert not leaks(bare) and "glad" in readable(bare)
    assert f"{SECRET} ward" in readable(whole) and f"{SECRET}glad" in readable(whole)
    assert tmp_path.parent.name not in readable(whole)


@pytest.mark.thorough
def test_the_command_puts_examples_on_a_website_only_when_told(table, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("lrh_core.export.site.contents.CONCEPTS", ())
    monkeypatch.setattr("lrh_core.tools.steer.showcase.CHIPS", ())
    columns = "--text-column", "text", "--label-column", "mood", "--group-column", ""
    command = ["site", str(table), TYPED_LIST, *columns, "--no-lessons", "--no-live", "--model", tiny("llama"), "--out"]
    assert main([*command, str(tmp_path / "site"), "--with-examples"]) == 0
    assert sorted(page.name for page in (tmp_path / "site").glob("*.html") if leaks(page.read_bytes())) == [
        "concept-my-list.html",
        "concept-survey.html",
        "index.html",
    ]
    assert main([*command, str(tmp_path / "site")]) == 0
    assert not [page.name for page in (tmp_path / "site").glob("*.html") if leaks(page.read_bytes())]


@pytest.mark.parametrize(
    ("files", "model", "kind"),
    [
        (picture_files, "dinov2", "image/(png|jpeg)"),
        pytest.param(sound_files, "whisper", "audio/", marks=pytest.mark.thorough),
    ],
)
def test_pictures_and_sounds_stay_out_of_a_report_with_their_names(tiny, tmp_path, files, model, kind):
    renamed = {name.replace("/", f"/{SECRET}"): content for name, content in files().items()}
    study = Study(lookup.on_disk(tiny(model)), lab.load_dataset(written(tmp_path / "mine", renamed)))
    reading = heat.Request.of(study, text=study.dataset.examples[0])
    request = findings.Request(
        probe.Request.of(study), project.Request.of(study, method="pca"), None, (("Read", reading),)
    )
    results = finish(findings.run(request))
    for with_examples in (True, False):
        asked = replace(request, with_examples=with_examples)
        _, sections, _ = findings.view(asked, results)
        live = single_files.embedded([block for blocks in sections.values() for block in blocks], "")
        for page in (findings.to_html(asked, results), live):
            assert leaks(page) == bool(re.search(f"data:{kind}", page.decode())) == with_examples


@pytest.mark.thorough
def test_a_direction_from_a_typed_list_does_not_hold_the_list(tiny, tmp_path):
    path = lab.export_to(TYPED_LIST, tmp_path / "a.safetensors", model=tiny("llama"), layer=2)
    assert b"my list" in path.read_bytes() and SECRET.encode() not in path.read_bytes()


def test_the_code_names_folders_by_their_last_parts(study, tiny, tmp_path):
    namesake = replace(study.model, files=replace(study.model.files, name=str(tmp_path / "tiny-llama")))
    by_feature = NamedDirection("Feature 3", "Feature 3", "", Steering(()), None, feature=(3, AUTOENCODER))
    for request, names in (
        (compare.Request.of(study, what="models", models=(namesake,)), ["'./tiny-llama'", "'./tiny-llama-2'"]),
        (
            features.Request.of(study, autoencoder=finish(autoencoders.find(AUTOENCODER, ""))),
            ["autoencoder='./standard'"],
        ),
        (steer.Request.of(study, direction=by_feature), ["direction='feature:3@./standard'"]),
    ):
        code = Snippet(request).code
        assert all(name in code for name in names)
        assert tmp_path.parent.name not in code and "frozen" not in code
