import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from lrh_core.errors import LabError
from lrh_core.hosting import Hosting
from lrh_core.models import model_pool, placing
from lrh_core.models.hub.files import locate
from lrh_core.models.placing import choose_device
from lrh_core.models.text import loading
from lrh_core.models.text.loading import load
from lrh_core.runtime import memory
from lrh_core.runtime.steps import finish


@pytest.fixture
def folder(tiny, tmp_path):
    return Path(shutil.copytree(tiny("llama"), tmp_path / "model"))


def reconfigure(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_models_own_code_is_never_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    reconfigure(folder, model_type="novel", auto_map={"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"})
    with pytest.raises(LabError, match="program code of its own"):
        load(locate(str(folder)))
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"model_type": "t5", "is_encoder_decoder": True}, "'t5' model"),
        ({"model_type": "vit"}, "'vit' model"),
        ({"model_type": "unheard-of"}, "does not know"),
        ({"quantization_config": {"quant_method": "gptq"}}, "full-precision"),
    ],
)
def test_an_unsupported_model_is_named_as_such(folder, changes, advice):
    reconfigure(folder, **changes)
    with pytest.raises(LabError, match=advice):
        load(locate(str(folder)))


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_missing_and_damaged_files_get_advice(folder, file):
    (folder / file).write_text("{ broken")
    with pytest.raises(LabError, match="damaged"):
        load(locate(str(folder)))
    (folder / file).unlink()
    with pytest.raises(LabError, match=f"has no .*{file}"):
        locate(str(folder))


def test_missing_weights_are_not_filled_with_random_ones(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({name: one.clone() for name, one in weights.items() if ".1." not in name}, folder / "less")
    (folder / "less").replace(folder / "model.safetensors")
    with pytest.raises(LabError, match="lacks some of its weights"):
        load(locate(str(folder)))


def test_a_model_that_does_not_fit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 100_000_000)
    with pytest.raises(LabError, match=r"needs about .* has 100 MB free"):
        load(locate(str(folder)))


def test_changed_files_are_another_revision(folder):
    before = locate(str(folder)).fingerprint
    reconfigure(folder, rms_norm_eps=0.5)
    assert locate(str(folder)).fingerprint != before


def test_switching_models_frees_the_last_one_except_in_a_classroom(tiny, monkeypatch):
    names = [tiny("gpt2"), tiny("opt")]
    for name in names:
        finish(model_pool.load_steps(locate(name)))
    assert names[0] not in model_pool.loaded()
    monkeypatch.setenv("LRH_HOSTING", "{}")
    Hosting(classroom=True, chosen=tuple(names)).announce()
    first = finish(model_pool.load_steps(locate(names[0])))
    assert set(names) <= set(model_pool.loaded())
    assert finish(model_pool.load_steps(locate(names[0]))) is first


@pytest.mark.parametrize(
    ("cuda_free", "mps", "expected"), [(10, True, "cuda"), (1, False, "cpu"), (0, True, "mps"), (0, False, "cpu")]
)
def test_the_best_device_that_fits_is_chosen(monkeypatch, cuda_free, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda_free))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (cuda_free, 10))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(placing, "_computes", lambda _: True)
    assert choose_device(5) == expected


def test_a_card_that_torch_has_no_code_for_is_passed_over(monkeypatch):
    def no_kernel(*_, **__):
        raise torch.AcceleratorError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (10, 10))
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert choose_device(5) == "cpu"


def test_weights_that_go_straight_to_a_device_are_the_same(tiny):
    """Under this name the processor is loaded onto as a graphics card is."""
    files = locate(tiny("llama"))
    usual, placed = (
        loading._module(files, loading._config(files), loading.AutoModelForCausalLM, device)[0]
        for device in ("cpu", "cpu:0")
    )
    torch.testing.assert_close(placed.state_dict(), usual.state_dict(), rtol=0, atol=0)
