import pytest

from tests.table.bench import TableHarness


@pytest.fixture
def table(tmp_path):
    """A table with a camera and no box."""
    with TableHarness(tmp_path) as bench:
        yield bench


@pytest.fixture
def boxed(tmp_path):
    with TableHarness(tmp_path, parts=("camera", "box")) as bench:
        yield bench


@pytest.fixture
def by_hand(tmp_path):
    with TableHarness(tmp_path, parts=()) as bench:
        yield bench
