"""Control vectors to and from the real llama.cpp, on the default model in float32."""

import re
import subprocess

import gguf
import numpy as np
import pytest

import lrh_core as lab
from lrh_core.export.direction_files import import_direction
from lrh_core.models.hub.catalog import DEFAULT_MODEL
from lrh_core.models.hub.downloads import download_steps
from lrh_core.runtime.steps import finish
from lrh_core.tools.judge import loops
from lrh_core.tools.steer import shipped
from lrh_core.tools.steer.tasks import opening_strength
from tests.real.converting import to_gguf
from tests.server import find_tool

pytestmark = [pytest.mark.real, pytest.mark.thorough]
PROMPT = "The hotel room was"
TOKENS = 16


@pytest.fixture(scope="module")
def files():
    return finish(download_steps(DEFAULT_MODEL))


@pytest.fixture(scope="module")
def converted(files, tmp_path_factory):
    find_tool("llama-completion")
    return to_gguf(files.folder, tmp_path_factory.mktemp("llama") / "model.gguf")


def llama_cpp(program, model, *flags):
    command = [find_tool(program), "--model", model.name, "--threads", "2", *flags]
    return subprocess.run(command, cwd=model.parent, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout


def test_an_exported_direction_steers_llama_cpp_to_our_own_words(converted):
    lab.export_to("sentiment", converted.with_name("sentiment.gguf"))
    strengths = [-0.4, 0, 0.4]
    ours = lab.steer("sentiment", PROMPT, strengths=strengths, positions="all", tokens=TOKENS, temperature=0)
    greedy = ["--prompt", PROMPT, "--n-predict", str(TOKENS), "--temp", "0", "--no-display-prompt", "-no-cnv"]
    theirs = [
        llama_cpp("llama-completion", converted, *greedy, "--control-vector-scaled", f"sentiment.gguf:{strength}")
        for strength in strengths
    ]
    assert [text.decode().split() for text in theirs] == [run.text.split() for run in ours.runs]
    assert len(set(theirs)) == 3


@pytest.mark.parametrize(
    ("concept", "marks"),
    [
        ("word:Shakespearean English", r"\b(?:thou|thee|thy|hath|doth|dost|hast|tis|twas)\b"),
        ("word:dinosaurs", r"saur|fossil|rex\b|jurassic|cretaceous"),
    ],
)
def test_a_library_direction_steers_llama_cpp_with_its_default_sampling(converted, concept, marks):
    exported = converted.with_name("library.gguf")
    exported.unlink(missing_ok=True)
    lab.export_to(concept, exported)
    request = shipped.request(concept)
    calls = shipped.calls(request)
    strength = opening_strength(calls["steering"].stored(), calls["effect"].stored())

    def write(scale, seed):
        flags = ["--prompt", PROMPT, "--n-predict", "32", "--seed", str(seed), "--no-display-prompt", "-no-cnv"]
        pushed = ["--control-vector-scaled", f"library.gguf:{scale}"]
        return llama_cpp("llama-completion", converted, *flags, *pushed).decode()

    steered, plain = ([write(scale, seed) for seed in range(8)] for scale in (strength, 0))
    assert sum(bool(re.search(marks, text.lower())) and not loops(text) for text in steered) >= 5, steered
    assert not any(re.search(marks, text.lower()) for text in plain)


def test_a_vector_that_llama_cpp_made_is_imported(converted, files):
    for name, mood in (("high.txt", "wonderful"), ("low.txt", "dreadful")):
        converted.with_name(name).write_text(f"The soup was {mood}\nWhat a {mood} day")
    flags = ["--positive-file", "high.txt", "--negative-file", "low.txt", "--method", "mean", "-o", "made.gguf"]
    llama_cpp("llama-cvector-generator", converted, *flags)
    made = converted.with_name("made.gguf")
    edits = import_direction(made.read_bytes(), made.name, files).steering.edits(1)
    tensors = gguf.GGUFReader(made).tensors
    np.testing.assert_allclose([edit.vector for edit in edits], [tensor.data for tensor in tensors], atol=1e-6)
    assert len(edits) == files.blocks - 1
