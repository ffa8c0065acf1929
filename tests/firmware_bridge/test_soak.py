"""benchmarks/box_soak.py gives the firmware the full 10,000 pulls."""

import pytest

from tests.firmware_bridge.pluggable import PluggableBoard
from tests.firmware_bridge.soak import Soak

pytestmark = pytest.mark.slow


def test_ten_thousand_pulls_none_lost_silently_and_none_twice():
    soak = Soak(PluggableBoard(), seed=1)
    marked_missing = soak.run(10_000)
    assert 0 < marked_missing < 1000
    assert any(report.kind == "overflow" for report in soak.log)
    for fault in ("drop", "flip", "repeat", "unplug", "restart_pi", "reset", "cut_power"):
        assert soak.faults[fault] > 10


def test_with_power_and_room_no_pull_is_lost_at_all(new_board):
    assert Soak(new_board(), seed=2, survivable=True).run(400) == 0


class SkipsAPull(PluggableBoard):
    pulls = 0

    def finish_pull(self, cards):
        self.pulls += 1
        if self.pulls != 50:
            super().finish_pull(cards)


def test_the_check_notices_one_pull_lost_silently():
    with pytest.raises(AssertionError):
        Soak(SkipsAPull(), seed=2, survivable=True).run(100)
