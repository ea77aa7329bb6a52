"""Make the weights that the lessons ship again. Each part overwrites its own two files."""

import argparse
import importlib
import time
from typing import Any

import torch

from lrh_core.lessons.othello import gpt
from lrh_core.lessons.shared import shipped
from lrh_core.runtime.steps import Steps, finish

Made = tuple[dict[str, Any], dict[str, Any]]


def _othello() -> Steps[Made]:
    network = gpt.untrained()
    record = yield from gpt.train(network)
    return network.state_dict(), {"seed": gpt.SEED, "games": gpt.STEPS * gpt.BATCH, "training": record}


def main() -> None:
    parts = {
        "othello": _othello,
        "othello-probes": lambda: importlib.import_module("lrh_core.lessons.othello.board_probes").make(),
        "onion": lambda: importlib.import_module("lrh_core.lessons.onion.edits").make(),
    }
    parser = argparse.ArgumentParser(prog="python -m lrh_core.lessons", description=__doc__)
    parser.add_argument("part", choices=parts)
    part = parser.parse_args().part
    torch.set_num_threads(1)  # Sums come out in the same order, however many cores there are.
    start = time.monotonic()
    arrays, record = finish(parts[part](), lambda progress: print(progress.stage, flush=True))
    made = {"command": f"{parser.prog} {part}", "torch": torch.__version__.partition("+")[0]}
    shipped.save(part, arrays, made | {"minutes": round((time.monotonic() - start) / 60, 1)} | record)


if __name__ == "__main__":
    main()
