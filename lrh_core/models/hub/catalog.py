"""The models that the picker offers."""

from dataclasses import dataclass
from pathlib import PurePath

from lrh_core.data.kinds import KINDS, PICTURE, SOUND, TEXT
from lrh_core.data.language import ENGLISH, language_name
from lrh_core.models.hub.files import DRAWING, is_folder


@dataclass(frozen=True)
class ListedModel:
    """What can be said of a model before it is downloaded."""

    title: str
    download_bytes: int
    parameters: int
    good_for: str
    role: str = TEXT.name
    languages: tuple[str, ...] = (ENGLISH,)
    """For a model of text: those that its makers trained it on, as the codes that our detector gives."""
    writes: bool = True


DEFAULT_MODEL = TEXT.default_model
LIGHTEST = "distilbert/distilgpt2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ITS_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nl no pl pt "
    "ro ru sk sl sq sr sv th tr uk ur vi zh"
)

LISTED = {
    DEFAULT_MODEL: ListedModel(
        title="SmolLM2 135M",
        download_bytes=272_000_000,
        parameters=135_000_000,
        good_for="Quick, steers cleanly and can chat.",
    ),
    "HuggingFaceTB/SmolLM2-360M-Instruct": ListedModel(
        title="SmolLM2 360M",
        download_bytes=727_000_000,
        parameters=362_000_000,
        good_for="Knows more facts and writes better, but is slower.",
    ),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": ListedModel(
        title="SmolLM2 1.7B",
        download_bytes=3_426_000_000,
        parameters=1_711_000_000,
        good_for="Chats best by far, but is slow, and needs about 8 GB of free memory.",
    ),
    "openai-community/gpt2": ListedModel(
        title="GPT-2",
        download_bytes=551_000_000,
        parameters=124_000_000,
        good_for="The classic that many papers study. Continues text; no chat.",
    ),
    "distilbert/distilgpt2": ListedModel(
        title="DistilGPT-2",
        download_bytes=356_000_000,
        parameters=82_000_000,
        good_for="The fastest, with only six layers. For slow laptops.",
    ),
    "EleutherAI/pythia-160m": ListedModel(
        title="Pythia 160M",
        download_bytes=377_000_000,
        parameters=162_000_000,
        good_for="Built for research, with public training data. No chat.",
    ),
    MULTILINGUAL_MODEL: ListedModel(
        title="Multilingual MiniLM",
        download_bytes=485_000_000,
        parameters=118_000_000,
        good_for="Reads German, Spanish, Chinese and many more. It cannot write.",
        languages=tuple(_ITS_LANGUAGES.split()),
        writes=False,
    ),
}
PICTURE_MODEL = PICTURE.default_model
SOUND_MODEL = SOUND.default_model
DRAWING_MODEL = "google/ddpm-cifar10-32"
MEDIA_MODELS = {
    PICTURE_MODEL: ListedModel(
        title="DINOv2 small",
        download_bytes=88_000_000,
        parameters=22_000_000,
        good_for="Learned from pictures with no labels. Good for most.",
        role=PICTURE.name,
    ),
    "google/vit-base-patch16-224": ListedModel(
        title="ViT base",
        download_bytes=346_000_000,
        parameters=87_000_000,
        good_for="Learned to name 1,000 kinds of object. Slower.",
        role=PICTURE.name,
    ),
    "microsoft/resnet-18": ListedModel(
        title="ResNet-18",
        download_bytes=47_000_000,
        parameters=12_000_000,
        good_for="The fastest. A small convolutional network.",
        role=PICTURE.name,
    ),
    "microsoft/resnet-50": ListedModel(
        title="ResNet-50",
        download_bytes=102_000_000,
        parameters=26_000_000,
        good_for="The classic convolutional network.",
        role=PICTURE.name,
    ),
    "openai/clip-vit-base-patch32": ListedModel(
        title="CLIP base",
        download_bytes=605_000_000,
        parameters=151_000_000,
        good_for="Learned to match pictures with their captions.",
        role=PICTURE.name,
    ),
    DRAWING_MODEL: ListedModel(
        title="DDPM CIFAR-10",
        download_bytes=143_000_000,
        parameters=36_000_000,
        good_for="Draws tiny pictures of animals and vehicles from noise.",
        role=DRAWING,
    ),
    SOUND_MODEL: ListedModel(
        title="Whisper tiny",
        download_bytes=151_000_000,
        parameters=38_000_000,
        good_for="Learned to write down speech in many languages.",
        role=SOUND.name,
    ),
    "facebook/wav2vec2-base-960h": ListedModel(
        title="wav2vec 2.0 base",
        download_bytes=378_000_000,
        parameters=94_000_000,
        good_for="Learned from English speech. Quicker on short clips.",
        role=SOUND.name,
    ),
}
_FOR_LESSONS = {
    "distilbert/distilbert-base-german-cased": ListedModel(
        title="German DistilBERT",
        download_bytes=270_000_000,
        parameters=67_000_000,
        good_for="",
        languages=("de",),
        writes=False,
    ),
    "HuggingFaceTB/SmolLM2-360M": ListedModel(
        title="SmolLM2 360M before tuning", download_bytes=727_000_000, parameters=362_000_000, good_for=""
    ),
}
EVERY_LISTED = LISTED | MEDIA_MODELS | _FOR_LESSONS
DEFAULTS = {kind.name: kind.default_model for kind in KINDS.values()} | {DRAWING: DRAWING_MODEL}
"""The default model for each role: reading each kind of example, and drawing."""


def serves(role: str, wanted: str) -> bool:
    """Whether a model of this role will do for the wanted one. One that draws pictures also reads them."""
    return role == wanted or (role, wanted) == (DRAWING, PICTURE.name)


def title(name: str) -> str:
    """A short name to show. A folder goes by its last part, so that no visitor sees the host's paths."""
    if name in EVERY_LISTED:
        return EVERY_LISTED[name].title
    return (PurePath(name).name or name) if is_folder(name) else name


def label(name: str) -> str:
    """For a list to choose from: the title, and for one of our models of text its language."""
    if name not in EVERY_LISTED or EVERY_LISTED[name].role != TEXT.name:
        return title(name)
    first, *others = EVERY_LISTED[name].languages
    if others:  # The whole title would not fit in the sidebar.
        return f"{title(name).removeprefix('Multilingual ')} · {len(others) + 1} languages"
    return f"{title(name)} · {language_name(first)}"
