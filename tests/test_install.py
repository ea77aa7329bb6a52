"""The ways to set up: the pinned requirements and the wheel."""

import re
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

from tests.server import ROOT, chromium, find_chromium, running


def test_the_pins_cover_and_satisfy_the_projects_dependencies():
    pins = dict(line.partition(";")[0].split("==") for line in (ROOT / "requirements.txt").read_text().split())
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert pins[needed.name] in needed.specifier


@pytest.mark.browser
@pytest.mark.skipif(not find_chromium(), reason="Install Chromium or Chrome, or set LRH_CHROMIUM.")
def test_the_wheel_holds_one_package_and_runs_from_any_folder(tmp_path, tiny):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        assert all(re.match(r"lrh_core/|linear_lab-.*dist-info/", name) for name in wheel.namelist())
        wheel.extractall(tmp_path / "site")
    (tmp_path / "app.py").write_text("raise SystemExit('somebody else has an app.py here')")
    variables = {"PYTHONPATH": str(tmp_path / "site")}
    with (
        running(tmp_path, "--model", tiny("gpt2"), cwd=tmp_path, environment=variables) as server,
        chromium() as browser,
    ):
        page = browser.new_page()
        page.goto(f"{server.address}/project")
        expect(page.get_by_test_id("projection")).to_be_visible(timeout=120_000)
        assert str(tmp_path / "site") in " ".join(server.processes[1].cmdline())
        assert page.evaluate("getComputedStyle(document.querySelector('.stApp')).color") == "rgb(31, 34, 48)"


def test_the_app_starts_without_the_slow_libraries():
    code = "import sys, app, lrh_core.ui.home; print({'altair', 'pandas', 'torch', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_no_chart_is_made_while_another_thread_may_be_importing_pandas():
    code = "import sys, lrh_core.views.lines; print(hasattr(sys.modules.get('pandas'), 'Timestamp'))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "True"
