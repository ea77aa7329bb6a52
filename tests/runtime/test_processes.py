import shutil
import subprocess
import sys
from pathlib import Path

import lrh_core

HELPER = """
from lrh_core.runtime.processes import Child, Parent

def serve():
    parent = Parent()
    parent.send(__file__)
    parent.inbox.get()

if __name__ == "__main__":
    print(Child("lrh_core.helper").inbox.get())
"""


def test_a_helper_runs_the_copy_that_started_it_though_that_is_not_installed(tmp_path):
    copy = tmp_path.resolve() / "lrh_core"
    shutil.copytree(Path(lrh_core.__file__).parent, copy, ignore=shutil.ignore_patterns("lessons", "__pycache__"))
    (copy / "helper.py").write_text(HELPER)
    command = [sys.executable, "-X", "utf8", "-m", "lrh_core.helper"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert Path(said.stdout.strip()) == copy / "helper.py"
