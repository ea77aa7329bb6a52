"""Tools and lessons use a model's public methods alone. The import contracts keep them out of its back end."""

import ast
from pathlib import Path

import lrh_core
from lrh_core.models.diffusion import DiffusionModel
from lrh_core.models.language import LanguageModel

PACKAGE = Path(lrh_core.__file__).parent
WAYS_IN = {"_backend", "_network", "_held"}


def test_a_language_model_is_run_in_five_ways():
    describing = {"reads", "describe", "require_writer", "tokenizer", "rounding_error"}
    on_weights = {"unembed", "unembedding", "output_weights", "save_baked", "export_for_browser", "jacobians"}
    public = {name for name in vars(LanguageModel) if not name.startswith("_")}
    assert public - describing - on_weights == {"encode", "run_with_cache", "generate", "converse", "gradient"}


def test_nothing_outside_the_models_reaches_for_a_loaded_one():
    assert hasattr(LanguageModel, "_backend") and hasattr(DiffusionModel, "_network")
    reaching = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}"
        for path in PACKAGE.rglob("*.py")
        if path.relative_to(PACKAGE).parts[0] != "models"
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in WAYS_IN and ast.unparse(node.value) != "self"
    ]
    assert reaching == []
