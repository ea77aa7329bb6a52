"""The models that the picker offers."""

from dataclasses import dataclass
from pathlib import PurePath

from lrh_core.models.hub.files import is_folder


@dataclass(frozen=True)
class Listed:
    title: str
    download_bytes: int
    parameters: int
    good_for: str


DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LIGHTEST = "distilbert/distilgpt2"

LISTED = {
    DEFAULT_MODEL: Listed("SmolLM2 135M", 272_000_000, 135_000_000, "Quick, steers cleanly and can chat."),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Listed(
        "SmolLM2 360M", 727_000_000, 362_000_000, "Knows more facts and writes better, but is slower."
    ),
    "openai-community/gpt2": Listed(
        "GPT-2", 551_000_000, 124_000_000, "The classic that many papers study. Continues text; no chat."
    ),
    "distilbert/distilgpt2": Listed(
        "DistilGPT-2", 356_000_000, 82_000_000, "The fastest, with only six layers. For slow laptops."
    ),
    "EleutherAI/pythia-160m": Listed(
        "Pythia 160M", 377_000_000, 162_000_000, "Built for research, with public training data. No chat."
    ),
}


def title(name: str) -> str:
    """A short name to show. A folder goes by its last part, so that no visitor sees the host's paths."""
    if name in LISTED:
        return LISTED[name].title
    return (PurePath(name).name or name) if is_folder(name) else name
