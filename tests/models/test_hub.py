import select
import socket
import socketserver
from pathlib import Path

import pytest
from huggingface_hub import close_session, constants, snapshot_download

from lrh_core.errors import LabError
from lrh_core.models.hub.downloads import download_steps, look_up
from lrh_core.models.hub.files import locate
from lrh_core.models.text.loading import load
from lrh_core.runtime.steps import finish
from tests.hub import COMMIT, listening, serving


def point_at(address, monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def asked(tiny, monkeypatch, tmp_path):
    with serving(tiny("llama")) as (address, asked):
        point_at(address, monkeypatch, tmp_path)
        yield asked


def test_the_size_is_known_before_anything_is_downloaded(asked):
    assert look_up("lab/tiny").size > 100_000
    assert not [path for method, path, _ in asked if method == "GET" and "/resolve/" in path]
    assert locate("lab/tiny") is None


def test_a_model_downloads_once_without_its_code_and_then_needs_no_network(asked):
    files = finish(download_steps("lab/tiny"))
    assert not list(files.folder.glob("*.py"))
    asked.clear()
    assert load(finish(download_steps("lab/tiny"))).generate("The soup")
    assert not asked
    assert Path(snapshot_download("lab/tiny", local_files_only=True)) == files.folder


def test_a_copy_is_named_by_the_revision_served_where_a_mirror_lists_another(asked):
    assert finish(download_steps("lab/tiny")).folder.name == COMMIT


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("lab/tyni", "Check the spelling"),
        ("lab/gated", "gated.*hf auth login"),
        ("lab/gguf", "choose the original model"),
        ("lab/huge", "of memory.*smaller model"),
        ("lab/busy", "Try again in a few minutes"),
        ("lab/stale-token", "rejected the token.*Public models need none"),
        ("lab/forbidden", "does not allow this computer"),
        ("lab/filtered", "school's filter"),
        ("lab/portal", "sign-in page"),
        ("lab/proxy", "proxy.*password"),
        ("not a name!", "neither a folder nor"),
        ("./no-such-folder", "has no config.json"),
    ],
)
def test_each_failure_has_its_own_advice(asked, name, advice):
    with pytest.raises(LabError, match=advice):
        finish(download_steps(name))
    assert not [path for method, path, _ in asked if method == "GET" and "/resolve/" in path]


def test_no_network_has_its_own_advice(tiny, monkeypatch, tmp_path):
    with serving(tiny("llama")) as (address, _):
        point_at(address, monkeypatch, tmp_path)
    with pytest.raises(LabError, match="Connect to the internet"):
        finish(download_steps("lab/tiny"))


def starts(asked):
    return [start for _, path, start in asked if path.endswith("safetensors")]


def is_whole(files, tiny):
    return (files.folder / "model.safetensors").read_bytes() == Path(tiny("llama"), "model.safetensors").read_bytes()


def test_stop_stops_and_the_next_try_goes_on_from_there(asked, tiny):
    steps = download_steps("lab/slow")
    before = next(progress.fraction for progress in steps if (progress.fraction or 0) > 0.3)
    steps.close()
    assert locate("lab/slow") is None
    assert before < 0.6
    assert is_whole(finish(download_steps("lab/slow")), tiny)
    size = Path(tiny("llama"), "model.safetensors").stat().st_size
    assert starts(asked)[0] == 0 < starts(asked)[1] < 0.7 * size


@pytest.mark.parametrize("name", ["lab/dropping", "lab/rangeless"])
def test_a_dropped_connection_is_taken_up_again(asked, tiny, name):
    assert is_whole(finish(download_steps(name)), tiny)
    assert starts(asked)[:2] == [0, 100_000]


@pytest.mark.parametrize(
    ("name", "advice"),
    [("lab/garbling", "damaged on its way"), ("lab/files-filtered", "filter"), ("lab/files-portal", "filter")],
)
def test_weights_that_are_not_the_models_are_never_kept(asked, name, advice):
    with pytest.raises(LabError, match=advice):
        finish(download_steps(name))
    assert locate(name) is None


@pytest.fixture
def proxy(monkeypatch):
    def use(address):
        for scheme in ("http", "https", "no"):
            monkeypatch.delenv(f"{scheme}_proxy", raising=False)
            monkeypatch.delenv(f"{scheme}_proxy".upper(), raising=False)
        monkeypatch.setenv("all_proxy", address)
        close_session()

    yield use
    close_session()


def test_a_socks_proxy_works(asked, proxy, tiny):
    carried = []

    class Socks(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(3)
            self.request.sendall(b"\5\0")
            port = int.from_bytes(self.request.recv(10)[-2:])
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            carried.append(port)
            with socket.create_connection(("127.0.0.1", port)) as hub:
                other = {hub: self.request, self.request: hub}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with listening(Socks) as port:
        proxy(f"socks5://127.0.0.1:{port}")
        assert is_whole(finish(download_steps("lab/tiny")), tiny)
    assert len(carried) == len(asked)


@pytest.mark.parametrize(("scheme", "advice"), [("socks4", "must begin with"), ("socks5", "proxy.*may be the cause")])
def test_an_unusable_proxy_is_named_as_the_cause(asked, proxy, scheme, advice):
    with listening(socketserver.BaseRequestHandler) as port:
        proxy(f"{scheme}://127.0.0.1:{port}")
    with pytest.raises(LabError, match=advice):
        finish(download_steps("lab/tiny"))
