from decimal import Decimal

import pytest

from faro_hw.game.book import requests as asks
from faro_hw.records.format import commands
from faro_hw.web.console.views import PayoutSteps
from tests.audit.evening import ask
from tests.table.bench import UNKNOWN, TableHarness


class Watched(TableHarness):
    """`due` holds each step's turns, with the bank's gain on each."""

    def restart(self):
        self._payout_steps = None
        super().restart()

    def give(self, given):
        self._payout_steps = self._payout_steps or PayoutSteps(self.state)
        super().give(given)
        steps = self._payout_steps.update(self.state)
        self.due = [[(turn["turn"], turn["bank"]) for turn in step] for step in steps]

    def bet(self, *ranks):
        ask(self, asks.Join("Doc"), asks.Buy("Doc", Decimal(100)))
        ask(self, *(asks.Place("Doc", rank, Decimal(10)) for rank in ranks))

    def key(self, cards):
        for card in cards:
            self.do(commands.Key(card=card))


@pytest.fixture
def by_hand(tmp_path):
    with Watched(tmp_path, parts=()) as table:
        table.key("Q")
        table.bet("K", "9")
        yield table


def test_all_that_two_holds_kept_back_falls_due_together(tmp_path):
    with Watched(tmp_path) as table:
        table.load("QS")
        table.bet("2", "5", "7")
        table.pull_each([UNKNOWN, "2S", "3S", "4S", "5S", UNKNOWN, "6S", "7S"])
        table.resolve("no_card")
        table.resolve("no_card")
        assert table.due == [[(1, "10.00"), (2, "-10.00"), (3, "-10.00")]]
        table.pull_each(["8S", "9S"])
        assert table.due == []


def test_an_undo_and_a_key_are_steps_of_their_own_until_the_next_turn(by_hand):
    by_hand.key("6K")
    by_hand.do(commands.Undo())
    by_hand.key("K")
    assert by_hand.due == [[(1, "-10.00")], [(1, "10.00")], [(1, "-10.00")]]
    by_hand.key("23")
    assert by_hand.due == []


def test_the_end_of_a_deal_joins_its_last_turn_and_a_restart_keeps_both(by_hand):
    by_hand.key("6K")
    by_hand.do(commands.EndDeal())
    assert by_hand.due == [[(1, "-10.00"), (None, "0.00")]]
    by_hand.restart()
    assert by_hand.due == [[(1, "-10.00"), (None, "0.00")]]
    by_hand.do(commands.NewDeal())
    assert by_hand.due == []
