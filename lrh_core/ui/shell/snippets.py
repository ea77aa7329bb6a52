"""A few lines of Python that give what a page shows."""

import inspect
import json
from collections.abc import Callable
from typing import Any

from lrh_core import api
from lrh_core.data.dataset import Dataset
from lrh_core.models.values import Prompt
from lrh_core.tools import cues
from lrh_core.ui.session.settings import Settings

_WIDTH = 96


class _Name(str):
    """Stands in the code without quotation marks."""

    __repr__ = str.__str__


class Snippet:
    """`load` gives a concept's dataset. Any that is not built in comes as one of `files`, to be downloaded."""

    def __init__(self, settings: Settings, load: Callable[[str], Dataset]) -> None:
        self.files: dict[str, bytes] = {}
        self._settings = settings
        self._load = load
        self._data = load(settings.concept)
        self._setup: list[str] = []
        self._probing: dict[str, Any] = {"method": settings.method, "pooling": settings.pooling}

    def probe(self) -> str:
        return self._code(api.probe, (), self._probing, "result.verdict, result.score", ("row in result.layers", "row"))

    def project(self) -> str:
        own = self._settings
        view = "direction" if own.view == "histogram" else own.view
        options = {"method": view, "layer": own.layer, "probe_method": own.method, "pooling": own.pooling}
        return self._code(api.project, (), options, "'Layer', result.layer", ("point in result.points", "point"))

    def steer(self, prompt: Prompt, towards: str | None) -> str:
        own = self._settings
        options = {
            "chat": prompt.chat,
            "history": prompt.history,
            "towards": towards,
            "layer": sorted(own.layers) or None,
            "mode": own.mode,
            "positions": own.positions,
            "mix": tuple((self._source(name), *rest) for name, *rest in own.mix if rest[0]),
            "direction": own.direction and own.direction.removesuffix(" (imported)"),
            "random_direction": own.random,
            **{name: getattr(own, name) for name in ("tokens", "temperature", "seed")},
        }
        each = "run in result.runs", "run.strength, repr(run.text)"
        return self._code(api.steer, (prompt.text,), options, "result.verdict, result.safe_range", each)

    def read(self, towards: str | None) -> str:
        own = self._settings
        options = {"towards": towards, "layer": self._settings.layer}
        if own.reading == "parts":
            each = "part in result.heads + result.neurons", "part"
            return self._code(api.anatomy, (), options, "result.promoted, result.suppressed", each)
        if own.reading == "file":
            self._setup.append(f"texts = {list(cues.pair(self._data))!r}  # Put your own here.")
            options = {"layer": own.layer, **self._probing}
            return self._code(api.score, (_Name("texts"),), options, "result.guesses, result.confidences")
        talk = own.reading == "dialogue"
        typed, usual = (own.dialogue, cues.dialogue) if talk else (own.text, cues.passage)
        options |= {"conversation": talk, "shuffled": own.shuffled}
        each = "token in result.tokens", 'f"{token.reading:+.2f}", token.text'
        return self._code(api.read, (typed or usual(self._data),), options, "result.turns", each)

    def erase(self) -> str:
        own = self._settings
        usual = cues.pair(self._data)
        if own.erasing == "patch":
            pair = (own.first or usual[0]).strip(), (own.second or usual[1]).strip()
            each = "layer, row in enumerate(result.moved)", "layer, row.round(2)"
            return self._code(api.patch, pair, {"kind": own.patch}, "result.answers, result.tokens", each)
        options = {"method": own.eraser, "layer": own.layer}
        return self._code(api.erase, (), options, "result.verdict, result.before, result.after, result.chance")

    def compare(self, others: tuple[str, ...]) -> str:
        own = self._settings
        options: dict[str, Any] = {"layer": own.layer, **self._probing}
        if own.comparing == "transfer":
            every = [self._source(name) for name in (own.concept, *others)]
            each = "name, row in zip(result.datasets, result.scores)", "name, row"
            return self._assemble(f"result = {self._call(api.transfer, (every,), options)}", "result.layer", each)
        if own.comparing == "models":
            models = [(own.model, False), (own.model, True), *((name, False) for name in own.models)]
            options = self._probing | {"model": _Name("model"), "untrained": _Name("untrained")}
            call = self._call(api.probe, (self._source(own.concept),), options)
            work = f"models = {models!r}\nresults = [{call} for model, untrained in models]"
            return self._assemble(work, "models", ("result in results", "[row.score for row in result.layers]"))
        if own.comparing == "angles":
            options |= {"others": tuple(map(self._source, others)) if own.between == "concepts" else ()}
            each = "name, row in zip(result.names, result.cosines)", "name, row.round(2)"
            return self._code(api.compare, (own.between,), options, "result.luck", each)
        return self._code(api.compare, (own.comparing,), options, "result")

    def _code(
        self,
        function: Any,
        given: tuple[Any, ...],
        options: dict[str, Any],
        shown: str,
        each: tuple[str, str] | None = None,
    ) -> str:
        call = self._call(function, (self._source(self._settings.concept), *given), options)
        return self._assemble(f"result = {call}", shown, each)

    def _call(self, function: Any, given: tuple[Any, ...], options: dict[str, Any]) -> str:
        defaults = inspect.signature(function).parameters
        changed = {name: value for name, value in options.items() if value != defaults[name].default}
        named = (f"{name}={value!r}" for name, value in ({"model": self._settings.model} | changed).items())
        parts = [*map(repr, given), *named]
        inside = ", ".join(parts)
        inside = inside if len(inside) < _WIDTH - 24 else "".join(f"\n    {part}," for part in parts) + "\n"
        return f"lab.{function.__name__}({inside})"

    def _assemble(self, work: str, shown: str, each: tuple[str, str] | None) -> str:
        imports = ["import json", "from pathlib import Path", ""] if self.files else []
        loop = [f"for {each[0]}:", f"    print({each[1]})"] if each else []
        return "\n".join([*imports, "import lrh_core as lab", "", *self._setup, work, f"print({shown})", *loop])

    def _source(self, concept: str) -> str:
        data = self._load(concept)
        if cues.built_in(data):
            return data.name
        fields = {name: getattr(data, name) for name in ("name", "texts", "labels", "classes", "groups")}
        name = _Name(f"examples{len(self.files) + 1}")
        self.files[f"{name}.json"] = json.dumps(fields).encode()
        self._setup.append(f"{name} = lab.Dataset(**json.loads(Path('{name}.json').read_text()))")
        return name
