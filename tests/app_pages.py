"""The app's real pages under Streamlit's AppTest: no browser, no server, and every job done at once in this process."""

import itertools
import json
import runpy
from dataclasses import asdict, dataclass
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

import streamlit as st
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

from lrh_core.errors import LabError
from lrh_core.paths import APP_ROOT
from lrh_core.runtime.local.client import Engine, Job
from lrh_core.runtime.steps import finish
from lrh_core.server import engine, policy
from lrh_core.ui.blocks import components
from lrh_core.ui.session import visits
from lrh_core.ui.session.links import to_link
from lrh_core.ui.shell import ahead, frame, jobs, navigation


class ImmediateEngine(Engine):
    def __init__(self):
        super().__init__()
        self.jobs = {}
        self.numbers = itertools.count(1)

    def request(self, visitor, slot, function, *arguments, **_):
        key = self.key(function, *arguments)
        if key not in self.jobs:
            job = Job(key=key, number=next(self.numbers))
            try:
                job.result = finish(function(*arguments))
                job.done = True
            except LabError as error:
                job.error = str(error)
            job.end()
            self.jobs[key] = job
        return self.jobs[key]


@dataclass
class Page:
    path: str
    app: AppTest

    @property
    def session(self):
        return self.app.session_state["session"]

    @property
    def request(self):
        """What is on screen."""
        return self.session.tools.on_screen

    @property
    def link(self):
        return f"{self.path}?{urlencode(to_link(self.session.choices))}"

    @property
    def text(self):
        """All the sentences, verdicts and notices."""
        return " ".join(element.proto.body for element in self.app.get("html"))

    def run(self):
        components._component.cache_clear()  # Each run has a new registry of components.
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        assert "problem of its own" not in self.text
        return self

    def go(self, path):
        self.path = self.app.session_state["test-path"] = path
        return self.run()

    def press(self, label, number=None):
        """The only button with this label, or the one of this `number` among several. Menus need no opening."""
        buttons = [button for button in self.app.button if button.label == label]
        assert len(buttons) == 1 or (buttons and number is not None), f"{len(buttons)} buttons say {label!r}"
        buttons[number or 0].click()
        return self.run()

    def widget(self, label):
        [found] = (each for each in self.app if isinstance(each, Widget) and getattr(each, "label", None) == label)
        return found

    def choose(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def more(self, opened=True):
        return self.choose("Expert views and settings", ["More"] if opened else [])

    def upload(self, files):
        """The contents by their files' names, into the page's upload box."""
        box = self.app.file_uploader[0]
        given = [(name, content, "application/octet-stream") for name, content in files.items()]
        box.set_value(given if box.accept_multiple_files else given[0])
        return self.run()

    def reload(self):
        """A new session, which has only the link and the work that the server kept under the tab's secret."""
        secret = self.session.visit.secret
        self.app = _app(self.link)
        self.app.session_state["test-secret"] = secret
        return self.run()


def _app(link):
    path, _, query = link.partition("?")
    app = AppTest.from_file(APP_ROOT / "app.py", default_timeout=300)
    app.session_state["test-path"] = path
    app.query_params.update(parse_qsl(query))
    return app


def opener(monkeypatch, *models, classroom=False):
    """Gives a function that opens a link, such as `probe?layer=2`, as a new visitor to a host with these models."""
    monkeypatch.setenv("LRH_HOSTING", json.dumps(asdict(policy.Policy(classroom=classroom, chosen=models))))
    monkeypatch.setattr(engine, "_engine", ImmediateEngine())
    monkeypatch.setattr(ahead, "start", lambda page: None)
    monkeypatch.setattr(type(st.context), "cookies", {})  # AppTest's stand-in claims to hold every cookie.
    monkeypatch.setattr(frame, "_visit", lambda: visits.resume(st.session_state.get("test-secret", "")))
    menu = navigation.route

    def route():
        """AppTest always starts on Home, so the path travels in the session state."""
        menu()
        path = st.session_state["test-path"]
        return SimpleNamespace(url_path=path, run=lambda: runpy.run_path(str(APP_ROOT / navigation.FILES[path])))

    monkeypatch.setattr(navigation, "route", route)
    monkeypatch.setattr(jobs, "ahead", lambda *job: None)

    return lambda link: Page(link.partition("?")[0], _app(link)).run()
