"""Libraries that the app does not need, in environments of their own that also see ours."""

import os
import site
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Sequence
from pathlib import Path


def install(name: str, needed: Sequence[str], alone: Sequence[str] = ()) -> None:
    """Make them importable, from `.venv-NAME`. Those `alone` come without their dependencies."""
    folder = Path(__file__).resolve().parents[1] / f".venv-{name}"
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    if not (folder / "complete").exists():
        venv.create(folder, clear=True, with_pip=True)
        (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
        pip = [str(folder / ("Scripts" if os.name == "nt" else "bin") / "python"), "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, *needed], check=True, stdout=sys.stderr)
        if alone:
            subprocess.run([*pip, "--no-deps", *alone], check=True, stdout=sys.stderr)
        (folder / "complete").touch()
    site.addsitedir(str(packages))
