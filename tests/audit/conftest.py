import shutil

import pytest

from tests.audit.evening import deal_evening
from tests.table.bench import EMPTY, TableHarness, shuffled


@pytest.fixture(scope="session")
def dealt_evening(tmp_path_factory):
    return deal_evening(tmp_path_factory.mktemp("evening")).data


@pytest.fixture
def evening(dealt_evening, tmp_path):
    """A copy of the evening's data folder, which the test may change."""
    return shutil.copytree(dealt_evening, tmp_path / "data")


@pytest.fixture(scope="session")
def small_log(tmp_path_factory):
    """Few enough records to alter each in turn. Never to be changed in place."""
    with TableHarness(tmp_path_factory.mktemp("small"), deck=b"a deck file") as bench:
        bench.deal([*shuffled(1)[:3], EMPTY])
        bench.deal([*shuffled(2)[:3], EMPTY])
        bench.see_motion()
    return bench.data
