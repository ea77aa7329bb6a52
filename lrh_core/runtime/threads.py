"""How the numerical libraries share a small processor."""

import os


def share_cores() -> None:
    """Make idle worker threads sleep rather than spin. It must run before torch or NumPy is imported.

    A spinning thread waits for a partner that the browser has pushed off its core, and on two cores that makes
    each token up to ten times slower.
    """
    for name, value in {
        "GOMP_SPINCOUNT": "10000",
        "KMP_BLOCKTIME": "0",
        "OPENBLAS_THREAD_TIMEOUT": "16",
    }.items():
        os.environ.setdefault(name, value)
