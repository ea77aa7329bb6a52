"""A control vector names its architecture as Hugging Face does (repeng, Linear Lab) or as llama.cpp does."""

import re

SHARED_NAMES = {
    "llama": ("mistral", "mixtral", "ministral"),
    "mistral3": ("ministral3",),
    "phi2": ("phi",),
    "starcoder": ("gpt_bigcode",),
    "command-r": ("cohere",),
    "deepseek2": ("deepseek_v2", "deepseek_v3", "glm4_moe_lite", "youtu"),
    "glm4": ("glm",),
    "glm-dsa": ("glm_moe_dsa",),
    "granitehybrid": ("granitemoehybrid", "bamba"),
    "granitemoe": ("granitemoeshared",),
    "hunyuan-dense": ("hunyuan_v1_dense",),
    "hunyuan-moe": ("hunyuan_v1_moe",),
    "mamba": ("falcon_mamba",),
    "mimo2": ("mimo_v2_flash",),
    "olmo2": ("olmo3",),
}
"""llama.cpp's name for Hugging Face's, where the two differ by more than punctuation."""


def names_architecture(hint: str, model_type: str) -> bool:
    return _plain(hint) == _plain(model_type) or model_type in SHARED_NAMES.get(hint, ())


def _plain(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower().removesuffix("_text"))
