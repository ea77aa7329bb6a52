"""The browser's scripts, each joined with the modules that it imports.

They are written as ES modules, for the linter, the type check and the unit tests. But Streamlit takes a component's
script as one text, and a page that is opened as a file may not import. So each module is wrapped in a function here.
That takes a plain subset of the syntax, which the linter holds them to: `import { a, b } from "./path.js";`, and
`export` before a function, a class or a constant.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lrh_core.export.web import assets

_IMPORT = re.compile(r'^import (?P<names>\{[\w\s,]+\}) from "(?P<path>[\w./-]+)";$', re.MULTILINE)
_EXPORT = re.compile(
    r"^export (?P<default>default )?(?P<declaration>(?:async function|function|class|const) (?P<name>\w+))",
    re.MULTILINE,
)
_JSDOC = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)
_REGISTRY = "const modules = (globalThis.linearLabModules ??= {});"
"""All the scripts of a page share it, so that a module runs once and has one state, as if it had been imported."""


@dataclass(frozen=True)
class _Module:
    key: str
    """Its name in the registry. It changes with the code, so a page that outlives an upgrade mixes no two versions."""
    definition: str
    imports: tuple["_Module", ...]

    @property
    def reference(self) -> str:
        return f'modules["{self.key}"]'


def for_component(widget: str) -> str:
    """The widget's script as one ES module, which is what Streamlit takes."""
    entry = _entry(widget)
    return _joined([entry], f"export default {entry.reference}.default;")


def for_page(widgets: Iterable[str]) -> str:
    """A plain script that starts these widgets, wherever they stand in a page that has no server."""
    entries = {name: _entry(name) for name in sorted(widgets)}
    mount = _entry("mount")
    by_name = ", ".join(f"{name}: {entry.reference}.default" for name, entry in entries.items())
    return '"use strict";\n' + _joined([*entries.values(), mount], f"{mount.reference}.default({{ {by_name} }});")


def for_worker(name: str) -> str:
    """A plain script that calls this module's default export."""
    entry = _entry(name)
    return '"use strict";\n' + _joined([entry], f"{entry.reference}.default();")


def _joined(entries: Iterable[_Module], last_line: str) -> str:
    definitions: dict[str, str] = {}

    def add(module: _Module) -> None:
        if module.key not in definitions:
            for imported in module.imports:
                add(imported)
            definitions[module.key] = module.definition

    for entry in entries:
        add(entry)
    return "\n".join([_REGISTRY, *definitions.values(), last_line])


def _entry(name: str) -> _Module:
    path = assets.find(f"{name}.js")
    assert path, f"there is no script called {name}"
    return _module(path)


@cache
def _module(path: Path) -> _Module:
    """Modules that import each other end in a RecursionError, which a test of every script would meet."""
    code = _JSDOC.sub("", path.read_text(encoding="utf-8"))
    imports = {found["path"]: _module(_resolved(found["path"], path)) for found in _IMPORT.finditer(code)}
    exports = [f"default: {found['name']}" if found["default"] else found["name"] for found in _EXPORT.finditer(code)]
    code = _IMPORT.sub(lambda found: f"const {found['names']} = {imports[found['path']].reference};", code)
    code = _EXPORT.sub(r"\g<declaration>", code)
    key = f"{path.stem}-{hashlib.sha256(code.encode()).hexdigest()[:8]}"
    definition = f'modules["{key}"] ??= (() => {{\n{code}return {{ {", ".join(exports)} }};\n}})();'
    return _Module(key=key, definition=definition, imports=tuple(imports.values()))


def _resolved(relative: str, importer: Path) -> Path:
    """A lesson's script names the shared ones by their place in a checkout. In a wheel they are elsewhere."""
    _, is_shared, inside = relative.partition("assets/ui/")
    return (assets.FOLDER / inside if is_shared else importer.parent / relative).resolve()
