"""Starting the Streamlit server."""

import contextlib
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Sequence

from lrh_core.cli.terminal import Meter
from lrh_core.errors import LabError
from lrh_core.hosting import Hosting
from lrh_core.paths import APP_ROOT

_FIRST_PORT = 8501


def launch(port: int | None, browser: bool, classroom: bool, models: Sequence[str]) -> None:
    address = "0.0.0.0" if classroom else "127.0.0.1"
    port = _choose_port(address, port)
    hosting = Hosting(classroom, tuple(models))
    if classroom or models:
        _fetch(hosting.models if classroom else models)
    hosting.announce()
    print(f"Linear Lab is at http://localhost:{port}")
    if classroom:
        print("Anyone on this network can use it, at:", *(f"http://{ip}:{port}" for ip in _own_addresses()))
    print("Press Ctrl+C to stop it.", flush=True)

    if browser:
        threading.Thread(target=_open_when_ready, args=(port,), daemon=True).start()

    from streamlit.web.cli import main

    # These are flags, and not only in config.toml, so that no other Streamlit setting on the computer overrides them.
    flags = {
        "server.address": address,
        "server.port": port,
        "server.headless": True,
        "browser.serverAddress": "localhost",
        "browser.gatherUsageStats": False,
        "logger.hideWelcomeMessage": True,
    }
    main(
        ["run", str(APP_ROOT / "app.py"), *(f"--{name}={value}" for name, value in flags.items())],
        standalone_mode=False,
    )


def _open_when_ready(port: int) -> None:
    while True:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            break
        time.sleep(0.1)
    webbrowser.open(f"http://localhost:{port}")


def _fetch(models: Sequence[str]) -> None:
    from lrh_core.models.hub.downloads import download_steps
    from lrh_core.runtime.steps import finish

    meter = Meter()
    for model in models:
        finish(download_steps(model), meter)
    meter.clear()


def _choose_port(address: str, wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 65536:
        raise LabError(f"There is no port {wanted}. Choose one from 1024 to 65535.")
    for port in [wanted] if wanted else range(_FIRST_PORT, _FIRST_PORT + 100):
        with socket.socket() as trial:
            if os.name != "nt":  # Lets us have a port that a server has just left. On Windows it would steal one.
                trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                trial.bind((address, port))
            except OSError:
                continue
        return port
    raise LabError(f"Port {wanted or _FIRST_PORT} is taken or not allowed. Choose another with --port.")


def _own_addresses() -> list[str]:
    import psutil

    interfaces = [entry for entries in psutil.net_if_addrs().values() for entry in entries]
    addresses = [entry.address for entry in interfaces if entry.family == socket.AF_INET]
    return [ip for ip in addresses if not ip.startswith(("127.", "169.254."))] or [socket.gethostname()]
