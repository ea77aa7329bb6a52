"""The two libraries that run the model in a browser. They are fetched from npm once, and are pinned by their hashes."""

import base64
import hashlib
import io
import os
import tarfile
from dataclasses import dataclass

from lrh_core import paths
from lrh_core.errors import LabError
from lrh_core.runtime.steps import Progress, Steps

MEGABYTES = 35
_REGISTRY = "https://registry.npmjs.org"
_STAGE = f"Downloading the runtime for browsers ({MEGABYTES} MB, once)"
NOTICE = (
    "The files called model-*.bin hold a language model under its own licence, and these libraries:\n"
    "ONNX Runtime Web: copyright Microsoft Corporation, under the MIT licence. "
    "https://github.com/microsoft/onnxruntime/blob/main/LICENSE\n"
    "Tokenizers.js: copyright Hugging Face, under the Apache 2.0 licence. https://www.apache.org/licenses/LICENSE-2.0\n"
)


@dataclass(frozen=True)
class _Package:
    name: str
    version: str
    sha512: str
    files: dict[str, str]
    """By the name that each gets, its path in the package."""

    @property
    def archive(self) -> str:
        return f"{self.name.rpartition('/')[2]}-{self.version}.tgz"

    def is_intact(self, content: bytes) -> bool:
        return base64.b64encode(hashlib.sha512(content).digest()).decode() == self.sha512


_PACKAGES = (
    _Package(
        name="onnxruntime-web",
        version="1.31.1",
        sha512="5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw==",
        files={
            "runtime.js": "dist/ort.wasm.min.mjs",
            "runtime-loader.js": "dist/ort-wasm-simd-threaded.mjs",
            "runtime.wasm": "dist/ort-wasm-simd-threaded.wasm",
        },
    ),
    _Package(
        name="@huggingface/tokenizers",
        version="0.2.0",
        sha512="LidMHe1FpcSYH4vcSjXooda34pC0M8m1gmDOv7SQi6Iv+ib1zX7J3sHBCC9/3FPCkn2k1b55FneVqMRxrr99pg==",
        files={"tokenizers.js": "dist/tokenizers.min.mjs"},
    ),
)


def files() -> Steps[dict[str, bytes]]:
    found = {}
    for package in _PACKAGES:
        kept = paths.home() / "browser-runtime" / package.archive
        content = kept.read_bytes() if kept.exists() else b""
        if not package.is_intact(content):
            content = yield from _fetch(package)
            kept.parent.mkdir(parents=True, exist_ok=True)
            with paths.atomic_path(kept) as partial:
                partial.write_bytes(content)
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for name, path in package.files.items():
                member = archive.extractfile(f"package/{path}")
                assert member
                found[name] = member.read()
    return found


def _fetch(package: _Package) -> Steps[bytes]:
    """From the registry that npm itself would use, if one is set."""
    import httpx2

    registry = os.environ.get("NPM_CONFIG_REGISTRY", _REGISTRY).rstrip("/")
    content = bytearray()
    yield Progress(_STAGE, 0)
    try:
        with httpx2.stream(
            "GET", f"{registry}/{package.name}/-/{package.archive}", follow_redirects=True, timeout=30
        ) as response:
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                yield Progress(_STAGE, min(1, len(content) / (MEGABYTES * 1e6)))
    except httpx2.HTTPError:
        raise LabError(
            f"The website's live part needs {package.name}, which could not be downloaded. Check the internet "
            "connection, or leave that part out with --no-live."
        ) from None
    if not package.is_intact(bytes(content)):
        raise LabError(
            f"{package.name} was changed on its way here, and is not used. Try again, or try another network."
        )
    return bytes(content)
