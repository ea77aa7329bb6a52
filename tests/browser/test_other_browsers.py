"""Firefox and WebKit, through WebDriver: the website with the real model, and the app's main job.

They need Debian's `firefox-esr`, `webkit2gtk-driver` and `xvfb`, and conda-forge's `geckodriver`.
"""

import os
import subprocess

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from lrh_core.export.site import contents, output
from lrh_core.runtime.steps import finish
from tests import website
from tests.browser.conftest import PATIENCE_MS
from tests.browser.test_live_website import LISTS
from tests.server import find_tool

pytestmark = [pytest.mark.thorough, pytest.mark.real]

_FIND = """const hosts = (root) => [...root.querySelectorAll("*")].filter((one) => one.shadowRoot);
const search = (root) =>
    [...root.querySelectorAll(arguments[0]), ...hosts(root).flatMap((one) => search(one.shadowRoot))];
return search(document).find((one) => one.getClientRects().length);"""
SLIDER = "[aria-label='Steering strength']"
STEERED = "[data-testid=steered-text]"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, app_home):
    folder = tmp_path_factory.mktemp("www") / "site"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LRH_HOME", str(app_home))
        finish(output.into_folder(contents.Request(lessons=False), folder))
    return folder


@pytest.fixture(scope="module")
def display():
    with subprocess.Popen([find_tool("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE) as xvfb:
        yield f":{int(xvfb.stdout.readline())}"
        xvfb.terminate()


@pytest.fixture(params=["firefox", "webkit"])
def driver(request, display):
    environment = os.environ | {"DISPLAY": display}
    if request.param == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = find_tool("firefox-esr")
        started = webdriver.Firefox(options, webdriver.FirefoxService(find_tool("geckodriver"), env=environment))
    else:
        service = webdriver.WebKitGTKService(find_tool("WebKitWebDriver"), env=environment)
        started = webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)
    with started:
        started.set_window_size(1280, 900)
        yield started


def until(driver, condition):
    """A page may be loading again meanwhile."""
    return WebDriverWait(driver, PATIENCE_MS / 1000, ignored_exceptions=[WebDriverException]).until(condition)


def shown(driver, selector):
    """Also inside the shadow roots of the app's components."""
    return until(driver, lambda _: driver.execute_script(_FIND, selector))


def written(driver, within=""):
    found = shown(driver, f"{within} .lab-stage:not(.lab-writing), [data-testid=problem]")
    assert found.get_attribute("data-testid") != "problem", found.text


def slider_changes_the_text(driver):
    shown(driver, SLIDER).send_keys(Keys.HOME)
    lowest = shown(driver, STEERED).text
    shown(driver, SLIDER).send_keys(Keys.END)
    return until(driver, lambda _: shown(driver, STEERED).text != lowest)


def test_the_website_plays_its_recordings_and_runs_the_model(driver, folder):
    with website.hosted(folder) as host:
        driver.get(f"{host.address}/concept-sentiment.html")
        assert shown(driver, "[data-widget=chart] svg .role-mark > *")
        driver.get(f"{host.address}/index.html")
        assert slider_changes_the_text(driver)
        shown(driver, "[data-part=ownConcept]").send_keys("puffins")
        shown(driver, "[data-part=ownPrompt]").send_keys("The hotel room was", Keys.ENTER)
        shown(driver, "[data-part=load]").click()
        written(driver, ".lab-live")
        assert shown(driver, ".lab-prompt").text == "The hotel room was"
        assert slider_changes_the_text(driver)

        shown(driver, ".lab-live summary").click()
        for side, lines in enumerate(LISTS):
            driver.execute_script(
                "arguments[0].value = arguments[1]", shown(driver, f"[data-part=list{side}]"), "\n".join(lines)
            )
        driver.find_element(By.CSS_SELECTOR, "[data-part=listsForm] button").click()
        assert "held-out" in shown(driver, "[data-part=scores] [data-testid=verdict]").text
        assert shown(driver, "[data-part=scores] svg .role-mark > *")


def test_the_app_probes_projects_and_steers(driver, app):
    driver.get(f"{app.address}/probe")
    assert shown(driver, "[data-testid=verdict]").text
    driver.get(f"{app.address}/project")
    assert shown(driver, "[data-testid=projection]")
    driver.get(f"{app.address}/steer?v=2&prompt=Dear+all")
    written(driver)
    assert slider_changes_the_text(driver)
