"""What the loaders of every kind of model share: the device, and the refusals of damaged files."""

import os
import warnings

import torch

from lrh_core.errors import LabError


def choose_device(needed: int) -> str:
    """CUDA if the model fits on it, else Apple's MPS, else the processor. `LRH_DEVICE` overrides."""
    usable = ["cpu"]
    if torch.backends.mps.is_available() and _computes("mps"):
        usable.insert(0, "mps")
    if torch.cuda.is_available() and _computes("cuda") and torch.cuda.mem_get_info()[0] > needed:
        usable.insert(0, "cuda")
    chosen = os.environ.get("LRH_DEVICE") or usable[0]
    if chosen not in usable:
        raise LabError(f"LRH_DEVICE is '{chosen}', but this model can run here only on: {', '.join(usable)}.")
    return chosen


def _computes(device: str) -> bool:
    """torch calls a card available even if it has no code for it, as with a GTX 10xx."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device=device)
            return float((ones @ ones).sum()) == 8
    except RuntimeError:
        return False


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]


def damaged(name: str, error: Exception) -> LabError:
    cure = "Download or copy it again."
    return LabError(f"{name} could not be loaded; its files may be damaged. {cure} ({first_line(error)})")


def incomplete(name: str, missing: list[str]) -> LabError:
    return LabError(f"{name} lacks some of its weights, such as {min(missing)}. Download or copy it again.")
