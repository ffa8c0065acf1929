"""A log that cannot be written holds the deal and loses nothing."""

import pytest

from faro_common.errors import InputError
from faro_hw.audit.log.writer import Log, LogFailed
from faro_hw.records.format.commands import EndDeal
from faro_hw.table.committer import MAX_KEPT_FROM_CAMERA
from tests.table.bench import UNKNOWN, TableHarness, shuffled

PACK = shuffled()


class FillingLog(Log):
    full = False

    def append(self, steps, files):
        if self.full and steps:
            raise LogFailed("The disk is full.")
        return super().append(steps, files)


@pytest.fixture
def table(tmp_path):
    with TableHarness(tmp_path, parts=("camera", "box"), log=FillingLog) as bench:
        yield bench


def test_what_was_dealt_meanwhile_is_applied_once_the_dealer_carries_on(table):
    table.deal(PACK[:3])
    table.log.full = True
    before = table.state
    table.pull_each(PACK[3:7])
    with pytest.raises(InputError, match="log cannot be written"):
        table.do(EndDeal())
    assert (table.committer.log_failed, table.state) == (True, before)
    table.log.full = False
    table.advance(1)
    assert (table.alerts, len(table.state.deal.cards)) == (["log_failed"], 3)
    table.resolve("carry_on")
    assert (table.alerts, list(table.state.deal.cards)) == ([], PACK[:7])


def test_a_deal_that_was_held_already_needs_no_second_answer(table):
    table.deal([*PACK[:3], UNKNOWN])
    table.log.full = True
    table.pull(PACK[4])
    table.log.full = False
    table.advance(1)
    assert [event["code"] for event in table.events_of("alert")] == [
        "unreadable_card",
        "log_failed",
    ]
    table.resolve("name_card", PACK[3])
    assert list(table.state.deal.cards) == PACK[:5]


def test_a_buffer_overflow_ends_in_a_hold_and_misplaces_no_card(table):
    table.presence("box", False)
    table.deal(PACK[:3])
    table.log.full = True
    table.pull_each(PACK[3:6])
    for _ in range(MAX_KEPT_FROM_CAMERA):
        table.show(PACK[5])
    table.log.full = False
    table.advance(1)
    table.resolve("carry_on")
    assert (table.alerts[-1], len(table.state.deal.cards)) == ("gap", 3)
