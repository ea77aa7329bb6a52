"""The commands that take DATA, with their flags. Those of the tools come from their options."""

import argparse

from lrh_core.cli import file_flags, flags
from lrh_core.cli.common_flags import Commands, add_json, add_precision, add_seed
from lrh_core.tools import declared
from lrh_core.tools.compare.options import Options as CompareOptions
from lrh_core.tools.options import Options
from lrh_core.tools.steer.options import DirectionOptions


def add_to(commands: Commands) -> None:
    add_seed(_with_data(commands, "data", "show how a dataset is read, and check it"))
    _add_tools(commands)
    _add_exports(commands)


def _add_tools(commands: Commands) -> None:
    for name, kinds in _by_command().items():
        command = _with_data(commands, name, kinds[0].summary())
        flags.add(command, [option for kind in kinds for option in kind.arguments()])
        if not any("seed" in kind.model_fields for kind in kinds):
            add_seed(command)
    transfer = _with_data(commands, "transfer", "train a probe on each dataset, and test it on each", several="+")
    compared = [option for option in CompareOptions.arguments() if option.name not in ("what", "others", "models")]
    flags.add(transfer, compared)


def _add_exports(commands: Commands) -> None:
    export = _with_data(commands, "export", "write the direction, a report, or a copy of the examples to send")
    export.add_argument(
        "--out", required=True, metavar="FILE", help="Ending in .gguf or .safetensors, .html, or .json."
    )
    export.add_argument("--replace", action="store_true", help="Replace the file if it is there already.")
    export.add_argument("--prompt", help="For a report's slider.")
    bake = _with_data(commands, "bake", "write a copy of the model with the direction in its weights")
    bake.add_argument("--out", required=True, metavar="DIR", help="A new folder.")
    bake.add_argument("--strength", type=float, required=True, help="As on the slider.")
    for steerer in (export, bake):
        flags.add(steerer, DirectionOptions.arguments())

    warm = _with_data(
        commands, "warm", "download and precompute for a talk (default: every built-in concept)", several="*"
    )
    warm.add_argument("--lessons", action="store_true", help="The whole course too.")

    site = _with_data(
        commands, "site", "build a website of the built-in concepts, the lessons, and any DATA", several="*"
    )
    site.add_argument("--out", required=True, metavar="DIR", help="The folder to write.")
    site.add_argument("--prompt", nargs="+", action="extend", help="For the slider, before each concept's own.")
    site.add_argument("--no-lessons", action="store_true", help="Leave the course out.")
    site.add_argument("--no-live", action="store_true", help="Leave out the model that runs in visitors' browsers.")
    site.add_argument("--model-url", default="", metavar="URL", help="The folder where you will put model-*.bin.")
    site.add_argument("--partner", metavar="MODEL", help="The second model, where a lesson takes two.")
    site.add_argument("--source-url", default="", metavar="URL", help="Where visitors can get Linear Lab.")
    for publisher in (export, site):
        publisher.add_argument(
            "--with-examples", action="store_true", help="Show your own examples, and name your table's unused columns."
        )
    for command in (export, bake, warm, site):
        add_seed(command)


def _with_data(commands: Commands, name: str, summary: str, several: str | None = None) -> argparse.ArgumentParser:
    """A command that takes examples and a model. `several` is argparse's `nargs` for the examples."""
    command = commands.add_parser(name, help=summary, description=summary)
    what = (
        "A built-in concept; a table; a folder or ZIP of pictures or sounds; a .npy file; a saved dataset; "
        "or your own words, as in word:pirates or 'word:calm vs angry'."
    )
    command.add_argument("data", metavar="DATA", nargs=several, help=what)
    command.add_argument("--model", help="A Hugging Face name or a folder. Default: one that suits the examples.")
    add_json(command)
    add_precision(command)
    command.add_argument("--sample", type=int, metavar="N", help="Use a stratified sample of N examples.")
    file_flags.add_to(command)
    return command


def _by_command() -> dict[str, list[type[Options]]]:
    kinds: dict[str, list[type[Options]]] = {}
    for kind in declared.OPTIONS:
        kinds.setdefault(kind.command, []).append(kind)
    return kinds
