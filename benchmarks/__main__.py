"""Run the benchmarks and print their tables as Markdown. Close other programs first."""

import argparse
import importlib
import os
import subprocess
import sys

from lrh_core.models.hub.catalog import DEFAULT_MODEL

PARTS = {"core": True, "pages": True} | dict.fromkeys(
    ("classroom", "scale", "findings", "workbench", "words", "lessons", "outside"), False
)
"""Each part, and whether it runs on GPT-2 as well as on the default model."""
SCRIPTS = ("shipping", "animation", "autoencoder")
"""These rewrite files, and run only when named."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py benchmark", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all. Also: {', '.join(SCRIPTS)}"
    )
    parser.add_argument("--model", help="only this model")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*PARTS, *SCRIPTS}:
        parser.error(f"there is no part called {min(unknown)}")
    os.environ |= {"TQDM_DISABLE": "1", "TRANSFORMERS_VERBOSITY": "error"}
    if options.model and len(options.parts) == 1:
        importlib.import_module(f"benchmarks.{options.parts[0]}").run(options.model)
        return
    for part in options.parts or PARTS:  # A process each, so that none inherits another's memory or threads.
        usual = [DEFAULT_MODEL, "openai-community/gpt2"] if PARTS.get(part) else [DEFAULT_MODEL]
        for model in [options.model] if options.model else usual:
            subprocess.run([sys.executable, "-m", "benchmarks", part, "--model", model], check=True)


main()
