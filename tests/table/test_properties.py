"""Seeded runs of random input, and of honest dealing through every kind of fault."""

import hashlib
import random
from contextlib import suppress
from decimal import Decimal

import pytest

from faro_common.cards import PACK, RANKS
from faro_common.errors import InputError
from faro_hw.game.book.requests import Buy, Join, Place
from faro_hw.game.deal import first_repeat
from faro_hw.records.format import commands
from faro_hw.records.state import REMEDIES
from tests.table.bench import EMPTY, SUPERVISOR, UNKNOWN, TableHarness, restarted, shuffled
from vision.sightings import Transition

PARTS = [(), ("camera",), ("box",), ("camera", "box")]
REPORTS = ["slit_entered", "pushed_back", "lid_opened", "emptied", "booted", "overflow"]


def any_command(rng, state):
    card = rng.choice(rng.choice([PACK, RANKS]))
    remedies = [remedy for alert in state.alerts for remedy in REMEDIES[alert.code]]
    if remedies and rng.random() < 0.7:
        return commands.Resolve(remedy=rng.choice(remedies), cards=(card,))
    change = rng.choice(["replace", "insert", "remove"])
    position = rng.randint(1, min(len(state.deal.counted) + 1, 52))
    request = rng.choice([Join("P"), Buy("P", Decimal(50)), Place("P", card[0], Decimal(5))])
    return rng.choice(
        [
            *[commands.Key(card=card)] * 8,
            *[commands.UseBook(request=request)] * 4,
            *[commands.SetMode(mode="open")] * 4,
            commands.SetMode(mode=rng.choice(["paused", "setup", "closed"])),
            commands.Correct(change=change, position=position, card=card, reason="other"),
            commands.Undo(),
            rng.choice([commands.NewDeal(), commands.EndDeal(), commands.Void(reason="other")]),
        ]
    )


def do_anything(rng, bench):
    unseen = [card for card in PACK if card not in bench.state.deal.cards] or PACK
    face = rng.choice([*[rng.choice(unseen)] * 12, rng.choice(PACK), UNKNOWN, EMPTY])
    actions = [lambda: bench.do(any_command(rng, bench.state), SUPERVISOR)] * 12
    actions += [lambda: bench.pull(face)] * 8 + [lambda: bench.advance(rng.choice([0.1, 3, 11]))]
    if "camera" in bench.state.present:
        actions += [lambda: bench.cover(face), lambda: bench.show(face), bench.see_motion]
        actions += [lambda: bench.show(face, rng.choice(list(Transition)))]
        actions += [lambda: bench.unusable(rng.choice([None, None, "It is dark."]))]
    if "box" in bench.parts:
        actions += [lambda: bench.box_report(rng.choice(REPORTS))]
        actions += [lambda: bench.report_pull(rng.choice(["one", "two"]))]
    for part in bench.parts:
        actions += [lambda part=part: bench.presence(part, rng.random() < 0.8)]
    with suppress(InputError):
        rng.choice(actions)()


def cards_by_events(events):
    """Follows the deal as an outside program would, and checks each event as it comes."""
    cards, holding, dealing = [], set(), False
    for event in events:
        match event["type"]:
            case "deal_started":
                assert not dealing and not holding
                cards, dealing = [], True
            case "card":
                assert dealing and not holding and event["position"] == len(cards) + 1
                cards.append(event["card"])
            case "turn":
                assert not holding
                assert [event["loser"], event["winner"]] == cards[2 * event["turn"] - 1 :][:2]
            case "correction":
                place = slice(event["position"] - 1, event["position"] - (not event["before"]))
                cards[place] = [event["after"]] if event["after"] else []
                dealing = dealing or event["reason"] == "undo"
            case "alert" if event["holds"]:
                holding.add(event["seq"])
            case "alert_cleared":
                holding.discard(event["alert"])
            case "deal_ended":
                assert not holding and (dealing or event["revised"])
                dealing = False
    return cards


@pytest.mark.parametrize("seed", range(12))
def test_whatever_happens_the_events_keep_the_contract_and_the_log_gives_the_state(tmp_path, seed):
    rng = random.Random(seed)
    with TableHarness(tmp_path, parts=PARTS[seed % 4]) as bench:
        for _ in range(300):
            do_anything(rng, bench)
            assert first_repeat(bench.public.cards) is None
            if rng.random() < 0.02:
                assert restarted(bench.log.resume()) == restarted(bench.state)
                bench.restart()
        events = bench.events
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        if bench.state.deal.is_open or bench.state.deal.outcome:
            assert tuple(cards_by_events(events)) == bench.state.deal.cards


class HonestDealer:
    """Deals a pack through every kind of trouble, and answers each alert with the truth."""

    def __init__(self, data, seed):
        self.rng, self.pack = random.Random(seed), shuffled(seed)
        self.showing, self.position_in, self.answered = 2, {}, []
        self.bench = TableHarness(data, parts=PARTS[1 + seed % 2 * 2], picture=self.photograph)

    @property
    def state(self):
        return self.bench.state

    def photograph(self, face, frame):
        picture = f"{face} at frame {frame}".encode()
        self.position_in[hashlib.sha256(picture).hexdigest()] = self.showing
        return picture

    def deal(self):
        self.bench.deal(self.pack[:2])
        while self.showing < len(self.pack):
            self.pull(
                self.rng.choice(["covered", "restart", "camera", "box", "unread", *[None] * 9])
            )
            # Sometimes the dealer deals on without noticing the hold.
            if self.rng.random() < 0.7 or "camera" not in self.state.present:
                self.answer_alerts()
            self.check()
        self.look_again()
        self.answer_alerts()

    def pull(self, trouble):
        bench = self.bench
        if trouble == "restart":
            bench.restart()
        elif trouble in bench.parts:
            self.answer_alerts()
            bench.presence(trouble, trouble not in self.state.present)
        self.showing += 1
        face = UNKNOWN if trouble == "unread" else self.pack[self.showing - 1]
        hidden = trouble == "covered" or self.state.sensors.in_motion or self.state.sensors.blind
        if "camera" not in self.state.present or not hidden:
            bench.pull(face)
            return
        bench.see_motion()
        if "box" in self.state.present:
            bench.report_pull()
        if self.rng.random() < 0.5:
            bench.cover(face)

    def look_again(self):
        if "camera" in self.state.present:
            self.bench.cover(self.pack[self.showing - 1])

    def answer_alerts(self):
        while alert := next((alert for alert in self.state.alerts if alert.holds), None):
            self.check()
            self.answered.append(alert.code)
            self.bench.resolve(*self.truth_about(alert))
        while "camera" not in self.state.present and len(self.state.deal.cards) < self.showing:
            self.bench.do(commands.Key(card=self.pack[len(self.state.deal.cards)]))
            self.answer_alerts()

    def truth_about(self, alert):
        counted = len(self.state.deal.cards)
        position = self.position_in[alert.sighting.picture] if alert.sighting else counted + 1
        if position <= counted:
            return ("no_card",)
        if position == counted + 1:
            return "name_card", self.pack[counted]
        assert alert.code == "gap", "cards were missed, and the alert does not ask for them"
        return "missed_cards", *self.pack[counted : position - 1]

    def check(self):
        cards = list(self.state.deal.cards)
        assert cards == self.pack[: len(cards)]


@pytest.mark.parametrize("seed", [*range(16), 115, 143])
def test_no_card_is_ever_counted_out_of_its_place(tmp_path, seed):
    dealer = HonestDealer(tmp_path, seed)
    with dealer.bench:
        dealer.deal()
    assert (list(dealer.state.deal.cards), dealer.state.deal.outcome) == (dealer.pack, "complete")
    assert dealer.answered
