"""The soak in short: every fault once. `python -m tests.soak` is the long one."""

from datetime import date
from random import Random

import pytest

from tests.soak import dealer
from tests.soak.evening import Evening
from tests.soak.faults import FATAL, SURVIVED


@pytest.fixture
def programs(program):
    return program("mosquitto"), program("gcc")


@pytest.mark.slow
def test_every_fault_is_survived(tmp_path, programs):
    faults = SURVIVED | FATAL
    turns = iter(Random(1).sample(list(faults.items()), len(faults)))
    outcome = Evening(tmp_path, 1, turns, 10, programs).play(deals=3)
    # Printed apart, so that its length does not bury the findings in pytest's summary.
    print((tmp_path / "service.log").read_text())
    assert not outcome.findings, "\n".join(outcome.findings)
    assert outcome.faults == dict.fromkeys(faults, 1)
    alerts = {event["code"] for event in outcome.events if event["type"] == "alert"}
    assert alerts >= {"gap", "log_failed", "camera_lost", "box_lost", "broker_lost"}
    years = {int(event["time"][:4]) for event in outcome.events}
    assert min(years) < date.today().year < max(years)
    assert outcome.bets


@pytest.mark.slow
def test_a_card_that_the_table_loses_in_silence_fails_the_soak(tmp_path, programs, monkeypatch):
    load = dealer.Dealer.load

    def load_without_the_second_card(self, cards):
        yield from load(self, [cards[0], *cards[2:]])
        self.packs[-1] = cards

    monkeypatch.setattr(dealer.Dealer, "load", load_without_the_second_card)
    turns = iter([("slow sync", SURVIVED["slow sync"])] * 13)
    outcome = Evening(tmp_path, 1, turns, 13, programs).play(deals=1)
    assert any("was published as card 2" in finding for finding in outcome.findings)
    assert any("a state that was dealing showed" in finding for finding in outcome.findings)
