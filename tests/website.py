"""A built website on a plain file server, and its live part's own modules in a browser."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import quote

from playwright.sync_api import expect

from lrh_core.export.web import assets

_LOAD = """async () => {
    const data = JSON.parse(document.querySelector("[data-widget=live] > script").textContent);
    const names = ["pieces", "network", "reading", "means-probe", "planes", "known-concepts", "writing"];
    const lab = Object.assign({}, ...(await Promise.all(names.map((name) => import(`/ui/live/worker/${name}.js`)))));
    const files = await lab.fetchAll(data, () => {});
    const network = await lab.loadNetwork(files, !data.files["embedding.table"], () => {});
    window.lab = { ...lab, network, find: await lab.conceptFinder(data, files, network) };
}"""

_CURVE = """async ([texts, sides, folds]) => {
    const { states } = await lab.pooled(lab.network, texts.map((text) => lab.network.encode(text)));
    return lab.probeLayers(states, sides, [...sides.keys()], folds).layers.map((layer) => layer.score);
}"""


@contextmanager
def hosted(folder, headers=(), tamper=None):
    """The folder as a subfolder of a server on loopback, with the paths that were `asked`.

    `tamper` is given each path, and may return other content for it.
    """
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(f"{self.path} {self.headers.get('Referer', '')}")
            if tamper and (content := tamper(self.path)) is not None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(content)
            else:
                super().do_GET()

        def translate_path(self, path):
            is_source = path.startswith("/ui/")
            return str(assets.FOLDER / path.removeprefix("/ui/")) if is_source else super().translate_path(path)

        def end_headers(self):
            for header in headers:
                self.send_header(*header)
            super().end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        server.handle_error = lambda *_: None  # A download that is stopped breaks its connection.
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(address=f"http://127.0.0.1:{server.server_port}/{quote(folder.name)}", asked=asked)
        server.shutdown()


def load_modules(page):
    """Afterwards the page's `lab` has the worker's functions, the loaded `network`, and `find` for a concept."""
    page.evaluate(_LOAD)


def ask(page, label, text):
    """Type, and load the model if that is offered."""
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Enter")
    load_if_offered(page)


def load_if_offered(page):
    load = page.get_by_role("button", name="Load the model")
    expect(load.or_(page.locator(".lab-live :is([data-part=working], [data-part=view]):visible")).first).to_be_visible()
    if load.is_visible():
        load.click()


def finished(page):
    expect(page.locator(".lab-live .lab-stage:not(.lab-writing)")).to_be_visible()
    expect(page.get_by_test_id("progress")).to_be_hidden()


def layer_curve(page, dataset, folds):
    """The browser's score at each layer, after `load_modules`."""
    return page.evaluate(_CURVE, [dataset.texts, dataset.targets.tolist(), folds.tolist()])
