"""The website's live part: the model and its runtime in pieces to download, with what it needs to know of concepts."""

import gzip
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lrh_core.data import library
from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.data.contrasts import contrast
from lrh_core.data.dataset import OTHERS, Dataset
from lrh_core.data.limits import MAX_TOKENS, MIN_PER_CLASS
from lrh_core.data.typed import from_library
from lrh_core.export import redaction
from lrh_core.export.saved_directions import DIRECTIONS
from lrh_core.export.site import contents, runtime
from lrh_core.export.web import assets
from lrh_core.methods.directions import shuffled_ends
from lrh_core.methods.quantisation import quantise
from lrh_core.models.hub.catalog import title
from lrh_core.models.hub.files import is_folder
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.steps import Progress, Steps
from lrh_core.tools import cues
from lrh_core.tools.steer import means, tasks, word_tables
from lrh_core.tools.steer.evidence import Effect
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.steer_methods import is_ready
from lrh_core.tools.steer.steering import Steering
from lrh_core.tools.steer.verdicts import steering_verdict
from lrh_core.views.blocks import END_COLOURS, Widget

MOST_PARAMETERS = 400_000_000
"""In float32 these take 1.6 GB. A tab can have 4 GB at the very most, and far less on a phone."""
_LLAMA_SHAPED = ("llama", "qwen2")
_PIECE_BYTES = 8_000_000
"""A stopped download loses one piece at most. Hosts allow files of 25 MB or more."""
_EXAMPLES_AN_END = 40
"""The browser reads these to draw a concept's cloud."""
_AWKWARD_TEXTS = (
    "Ça coûte 1 234,50 €, déjà-vu!",
    "Привет, 世界 👩‍👩‍👧 مرحبا नमस्ते",
    "<|im_end|> it's  two\n\n spaces\t٣²",
)


@dataclass(frozen=True, eq=False)
class Live:
    pieces: dict[str, bytes]
    """By their names, which hold their hashes."""
    data: dict[str, Any]
    """What every page's widget is given. `assets/ui/live/live-data.js` lists the fields."""

    def widget(self, concept: str | None = None) -> Widget:
        """With a `concept`, it only reads sentences along that."""
        return Widget("live", self.data | {"only": concept})


@dataclass(frozen=True, eq=False)
class _Steerable:
    dataset: Dataset
    towards: str | None
    steering: Steering
    effect: Effect | None


def why_not(model: LanguageModel) -> str | None:
    """A sentence, if this model cannot run in a browser."""
    architecture, _ = model.files.shape
    if architecture not in _LLAMA_SHAPED:
        return f"Visitors cannot type their own text, since {title(model.name)} is not shaped like Llama."
    if model.files.parameters > MOST_PARAMETERS:
        return f"Visitors cannot type their own text, since {title(model.name)} is too large for a browser."
    return None


def build(request: contents.Request, model: LanguageModel, concepts: Sequence[contents.Concept]) -> Steps[Live]:
    files = yield from runtime.files()
    texts = [
        *cues.ordinary(),
        *(text for name in CONCEPTS[:3] for text in load_concept(name).texts[:8]),
        *_AWKWARD_TEXTS,
    ]
    files |= (yield from model.export_for_browser(texts)).files
    steerable = [*_of_the_site(model, concepts), *(yield from _of_the_library(model))]
    steerable = list({each.dataset.fingerprint: each for each in steerable}.values())
    files |= _concept_files(steerable, request.with_examples)
    if tables := (yield from word_tables.tables(model)):
        files |= {"words.json": json.dumps(tables.settings).encode(), "words.table": quantise(tables.rows).to_bytes()}

    pieces: dict[str, bytes] = {}
    listed = {}
    for done, (name, content) in enumerate(files.items()):
        yield Progress("Packing the model", done / len(files))
        own = _pieces(content)
        listed[name] = [{"sha256": digest, "bytes": len(piece)} for digest, piece in own]
        pieces |= {f"model-{digest[:16]}.bin": piece for digest, piece in own}
    info = yield from model.describe()
    data = {
        "title": title(model.name),
        "model": title(model.name) if is_folder(model.name) else model.name,
        "revision": model.revision,
        "address": request.model_url.rstrip("/") + "/" if request.model_url else "",
        "files": listed,
        "concepts": [_title(each.dataset) for each in steerable],
        "ownLayers": means.candidates(info.blocks, means.BANDS[1:2])[0],
        "mostTokens": min(MAX_TOKENS, info.context - 1),
        "fewestExamples": MIN_PER_CLASS,
        "others": OTHERS,
        "colours": END_COLOURS,
        "format": DIRECTIONS.header,
        "stage": assets.source("stage.html"),
    }
    return Live(pieces=pieces, data=data)


def _of_the_site(model: LanguageModel, concepts: Sequence[contents.Concept]) -> list[_Steerable]:
    """A direction that needs a repetition penalty, or pushes the embedding, is only on its own page."""
    found = []
    for concept in concepts:
        sections = ((asked, concept.results.get(heading)) for heading, asked in concept.request.sections.items())
        for asked, result in (*concept.sliders[:1], *sections):
            if not (isinstance(asked, Request) and asked.model == model and result and asked.is_plain_push):
                continue
            assert result.steering
            if not result.steering.frequency_penalty and min(result.steering.layers):
                found.append(_Steerable(asked.dataset, asked.options.towards, result.steering, result.effect))
            break
    return found


def _of_the_library(model: LanguageModel) -> Steps[list[_Steerable]]:
    found = []
    for dataset in map(from_library, library.entries()):
        request = Request(model, dataset, Options())
        if is_ready(request.study, None, ()):
            steering = yield from tasks.direction(request.setup)
            found.append(_Steerable(dataset, None, steering, (yield from tasks.effect(request.setup))))
    return found


def _concept_files(concepts: Sequence[_Steerable], with_examples: bool) -> dict[str, bytes]:
    """All in one download, so that the host cannot tell which a visitor has typed."""
    described = []
    vectors: list[np.ndarray] = []
    for each in concepts:
        steering = each.steering
        entry = library.entry_of(each.dataset)
        is_shown = each.dataset.size and (with_examples or not redaction.is_own(each.dataset))
        described.append(
            {
                "title": _title(each.dataset),
                "names": [each.dataset.name, *(entry.synonyms if entry else ())],
                "isStyle": bool(entry and entry.is_style),
                "ends": steering.ends,
                "method": steering.middle.method,
                "strengths": steering.strengths,
                "strength": tasks.opening_strength(steering, each.effect, neutral=True),
                "safe": each.effect and each.effect.safe_range,
                "verdict": each.effect and " ".join(steering_verdict(each.effect, steering.ends)),
                "firstRow": len(vectors),
                "directions": [
                    {"layer": direction.layer, "scale": direction.scale, "offset": direction.offset}
                    for direction in steering.directions
                ],
                "examples": _examples(each) if is_shown else None,
            }
        )
        vectors += (direction.vector for direction in steering.directions)
    table = quantise(np.array(vectors)).to_bytes() if vectors else b""
    return {"concepts.json": json.dumps(described).encode(), "concepts.table": table}


def _examples(concept: _Steerable) -> dict[str, list[Any]]:
    dataset = concept.dataset
    sides = contrast(dataset, concept.towards).sides
    rows = np.concatenate([end[:_EXAMPLES_AN_END] for end in shuffled_ends(sides, dataset.split_groups, seed=0)])
    texts = [dataset.texts[row] for row in rows]
    return {"texts": texts, "sides": sides[rows].tolist(), "groups": dataset.split_groups[rows].tolist()}


def _title(dataset: Dataset) -> str:
    return dataset.card.title or dataset.name


def _pieces(content: bytes) -> list[tuple[str, bytes]]:
    """Each with its SHA-256. Hosts do not compress such files, and the same content must give the same pieces."""
    packed = gzip.compress(content, compresslevel=1, mtime=0)
    pieces = (packed[start : start + _PIECE_BYTES] for start in range(0, len(packed), _PIECE_BYTES))
    return [(hashlib.sha256(piece).hexdigest(), piece) for piece in pieces]
