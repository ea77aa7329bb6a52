"""Asking the Hugging Face Hub what a model would take, and downloading it."""

import shutil
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from lrh_core.errors import LabError
from lrh_core.models.hub import precision
from lrh_core.models.hub.advice import advice
from lrh_core.models.hub.catalog import title
from lrh_core.models.hub.files import PROCESSORS, SCHEDULER, UNET, VOCABULARIES, WEIGHTS, ModelFiles, locate
from lrh_core.models.hub.resuming import RemoteFile, fetch
from lrh_core.runtime.memory import readable_size
from lrh_core.runtime.steps import Progress, Steps

_SECONDS = 15
_TOKENIZER_FILES = [
    *VOCABULARIES,
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    "bpe.codes",
    "dict.txt",
    "emoji.json",
    "entity_vocab.json",
    "chat_template.jinja",
    "generation_config.json",
]


@dataclass(frozen=True)
class Offer:
    """What downloading a model would take."""

    name: str
    commit: str
    files: tuple[RemoteFile, ...]
    parameters: int

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def look_up(name: str) -> Offer:
    """Ask the Hub about a model, without downloading any of it. Refuses one that could not be used."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url

    with advice(name):
        info = HfApi().model_info(name, files_metadata=True, timeout=_SECONDS)
        sizes = {file.rfilename: file.size for file in info.siblings or ()}
        inside = "" if "config.json" in sizes else f"{UNET}/"
        first = next((inside + file for file in WEIGHTS if inside + file in sizes), None)
        if first is None or f"{inside}config.json" not in sizes:
            raise LabError(
                f"{name} is not stored in the form that Linear Lab reads (config.json with safetensors or PyTorch "
                "weights). If it is a GGUF, ONNX or adapter version, choose the original model."
            )
        stem, suffix = first.split(".")[:2]
        shards = [file for file in sizes if file.startswith(f"{stem}-") and file.endswith(f".{suffix}")]
        weights = [*shards, first] if first.endswith(".json") else [first]
        commit = served_commit(name, f"{inside}config.json") or str(info.sha)
        hashes = {file.rfilename: file.lfs.sha256 for file in info.siblings or () if file.lfs}
        # The weights come last, so that a model whose weights are there has everything else too.
        files = tuple(
            RemoteFile(
                file,
                sizes[file] or get_hf_file_metadata(hf_hub_url(name, file), timeout=_SECONDS).size or 0,
                hashes.get(file),
            )
            for file in [f"{inside}config.json", *_TOKENIZER_FILES, *PROCESSORS, SCHEDULER, *weights]
            if file in sizes
        )
    parameters = info.safetensors.total if info.safetensors else sum(file.size for file in files) // 2
    held_as = precision.choose(parameters)
    if precision.model_bytes(parameters, held_as) > precision.card_bytes():
        precision.require_room(name, parameters, held_as)
    return Offer(name, commit, files, parameters)


def served_commit(name: str, file: str) -> str | None:
    """The revision by which transformers names its copy, so that ours is the same one. A mirror may list another.

    Asking also meets a gated model's refusal, before anything is downloaded.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    return get_hf_file_metadata(hf_hub_url(name, file), timeout=_SECONDS).commit_hash


def look_up_steps(name: str) -> Steps[Offer]:
    """`look_up`, without holding up other work while the network is slow."""
    pool = ThreadPoolExecutor(1)
    outcome = pool.submit(look_up, name)
    pool.shutdown(wait=False)
    while not wait([outcome], timeout=0.05).done:
        yield Progress(f"Looking for {title(name)}")
    return outcome.result()


def download_steps(name: str) -> Steps[ModelFiles]:
    """Download the model if it is not here yet. Closing the steps stops the download."""
    if files := locate(name):
        return files
    yield from fetch_steps(name, look_up)
    if files := locate(name):
        return files
    raise LabError(f"{name} has no tokenizer, so it cannot read text. Choose a language model.")


def fetch_steps(name: str, find: Callable[[str], Offer]) -> Steps[None]:
    """Download the files that `find` picks from the Hub's repository of this name."""
    download = _Download(name, find)
    pool = ThreadPoolExecutor(1)
    try:
        outcome = pool.submit(download.run)
        while not wait([outcome], timeout=0.05).done:
            if download.size:
                yield Progress(f"Downloading {title(name)} ({readable_size(download.size)})", download.fraction)
            else:
                yield Progress(f"Looking for {title(name)}")
        outcome.result()
    finally:
        download.stop.set()
        pool.shutdown(wait=False)


class _Download:
    def __init__(self, name: str, find: Callable[[str], Offer]) -> None:
        self.name = name
        self._find = find
        self.size = 0
        self.received = 0
        self.stop = threading.Event()

    @property
    def fraction(self) -> float:
        return min(1.0, self.received / self.size)

    def run(self) -> None:
        """Fill Hugging Face's cache in its documented layout, so that other programs find the model too."""
        from filelock import FileLock
        from huggingface_hub import constants, hf_hub_url

        offer = self._find(self.name)
        store = Path(constants.HF_HUB_CACHE, "--".join(["models", *self.name.split("/")]))
        snapshot = store / "snapshots" / offer.commit
        partials = store / "blobs"
        with advice(self.name):
            for folder in (snapshot, partials, store / "refs"):
                folder.mkdir(parents=True, exist_ok=True)
            with FileLock(partials / "linear-lab.lock"):
                wanted = [file for file in offer.files if not (snapshot / file.name).is_file()]
                flat = {file: file.name.replace("/", "--") for file in wanted}
                paths = {file: partials / f"{offer.commit[:12]}-{flat[file]}.incomplete" for file in wanted}
                lacking = sum(file.size - (path.stat().st_size if path.exists() else 0) for file, path in paths.items())
                self._require_room(lacking, store)
                done = offer.size - sum(file.size for file in wanted)
                self.received = offer.size - lacking
                self.size = offer.size
                for file, partial in paths.items():
                    with closing(
                        fetch(hf_hub_url(self.name, file.name, revision=offer.commit), file, partial)
                    ) as sizes:
                        for size in sizes:
                            self.received = done + size
                            if self.stop.is_set():
                                return
                    (snapshot / file.name).parent.mkdir(parents=True, exist_ok=True)
                    partial.replace(snapshot / file.name)
                    done += file.size
                (store / "refs" / "main").write_text(offer.commit)

    def _require_room(self, needed: int, store: Path) -> None:
        free = shutil.disk_usage(store).free
        if needed > free:
            raise LabError(
                f"{self.name} takes {readable_size(needed)} on disk, and only {readable_size(free)} is free. "
                "Make some room and try again."
            )
