"""From the files of a model of pictures or sound to its `Network`."""

from typing import Any

import torch
import transformers

from lrh_core.data.media.kinds import SOUND
from lrh_core.errors import out_of_memory
from lrh_core.models import placing
from lrh_core.models.hub import precision
from lrh_core.models.hub.files import DRAWING, PROCESSORS, SCHEDULER, ModelFiles
from lrh_core.models.media.hearing import Wav2Vec2, Whisper
from lrh_core.models.media.network import Network
from lrh_core.models.media.unet import UNet
from lrh_core.models.media.vision import ResNet, VisionTransformer

_NETWORKS: dict[str, tuple[Any, str]] = {
    "dinov2": (VisionTransformer, "Dinov2Model"),
    "vit": (VisionTransformer, "ViTModel"),
    "clip": (VisionTransformer, "CLIPVisionModel"),
    "clip_vision_model": (VisionTransformer, "CLIPVisionModel"),
    "resnet": (ResNet, "ResNetModel"),
    "whisper": (Whisper, "WhisperModel"),
    "wav2vec2": (Wav2Vec2, "Wav2Vec2Model"),
    "UNet2DModel": (UNet, "UNet2DModel"),
}
"""Ours for each architecture, and the name of its library's class."""
_UNUSED = ("pooler", "masked_spec_embed", "mask_token", "decoder.")


def load(files: ModelFiles) -> Network:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    ours, theirs = _NETWORKS[files.shape[0]]
    precision.require_room(files.name, files.parameters, files.precision)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(1)
            module, absent, processor = (_from_diffusers if files.role == DRAWING else _from_transformers)(
                files, theirs
            )
    except Exception as error:
        if out_of_memory(error):
            raise
        raise placing.damaged(files.name, error) from error
    if missing := [key for key in absent if not any(part in key for part in _UNUSED)]:
        raise placing.incomplete(files.name, missing)
    device = placing.choose_device(precision.model_bytes(files.parameters, files.precision))
    return ours(files, module.eval().requires_grad_(False).to(device), processor)


def _from_transformers(files: ModelFiles, name: str) -> tuple[Any, list[str], Any]:
    kind = getattr(transformers, name)
    module, report = kind.from_pretrained(
        files.folder, dtype=torch.float32, weights_only=True, output_loading_info=True, local_files_only=True
    )
    if files.role == SOUND.name:
        processor = transformers.AutoFeatureExtractor.from_pretrained(files.folder, trust_remote_code=False)
    else:
        processor = transformers.AutoImageProcessor.from_pretrained(
            files.folder, backend="pil", trust_remote_code=False
        )
    return kind(module.config) if files.untrained else module, list(report["missing_keys"]), processor


def _from_diffusers(files: ModelFiles, name: str) -> tuple[Any, list[str], Any]:
    import diffusers

    diffusers.logging.set_verbosity_error()
    kind = getattr(diffusers, name)
    module, report = kind.from_pretrained(
        files.folder, torch_dtype=torch.float32, output_loading_info=True, local_files_only=True
    )
    beside = (files.folder / PROCESSORS[-1]).is_file()
    scheduler = diffusers.DDIMScheduler.from_pretrained(
        files.folder if beside else (files.folder.parent / SCHEDULER).parent
    )
    return kind.from_config(module.config) if files.untrained else module, list(report["missing_keys"]), scheduler
