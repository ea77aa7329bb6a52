"""Control vectors to and from the real llama.cpp, on the default model in float32."""

import json
import subprocess

import gguf
import numpy as np
import pytest
from safetensors.torch import load_file

import lrh_core as lab
from lrh_core.export.direction_files import import_direction
from lrh_core.models.hub.catalog import DEFAULT_MODEL
from lrh_core.models.hub.downloads import download_steps
from lrh_core.runtime.steps import finish
from tests.server import find_tool

pytestmark = [pytest.mark.real, pytest.mark.thorough]
PROMPT = "The hotel room was"
TOKENS = 16


@pytest.fixture(scope="module")
def files():
    return finish(download_steps(DEFAULT_MODEL))


@pytest.fixture(scope="module")
def converted(files, tmp_path_factory):
    """The model as a GGUF file. llama.cpp's packages do not hold its converter."""
    find_tool("llama-completion")
    config = json.loads((files.folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(path := tmp_path_factory.mktemp("llama") / "model.gguf", "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(512)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((files.folder / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([gguf.TokenType.CONTROL if at in special else 1 for at in range(len(vocabulary))])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, weight in load_file(files.folder / "model.safetensors").items():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, and Hugging Face the two halves.
            weight = weight.unflatten(0, (-1, 2, half)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(name, [".weight"]), weight.float().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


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
