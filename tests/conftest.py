import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# As the command does, and before NumPy is loaded. On busy cores, idle pools spin for minutes.
os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Also run the tests marked slow.")


def pytest_collection_modifyitems(config, items):
    def is_slow(test):
        return "samples" in test.fixturenames or test.get_closest_marker("slow") is not None

    if config.getoption("--slow"):
        # Slow tests start first, so that none runs alone at the end.
        items.sort(key=is_slow, reverse=True)
    else:
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [test for test in items if not is_slow(test)]


@pytest.fixture(scope="session")
def samples():
    """The folder of real pictures (cards/) and videos (deals/)."""
    folder = os.environ.get("FARO_SAMPLES")
    if not folder:
        pytest.skip("FARO_SAMPLES does not name a folder of sample pictures")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def program():
    """Finds a system program. Its absence skips the test, or fails it in CI."""

    def find(name):
        path = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
        if path is None:
            absent = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            absent(f"{name} is not installed")
        return path

    return find
