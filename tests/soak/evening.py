"""One evening: whole deals, with faults falling among them, and then the checks."""

import json
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain
from random import Random

from faro_common.cards import PACK, RANKS
from faro_hw.audit.log.reader import LogReader
from tests.soak import checks
from tests.soak.dealer import Dealer, GaveUp
from tests.soak.faults import NO_SENSORS
from tests.soak.machine import STAGE
from tests.soak.room import Room
from tests.support import faro_hw
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Scene

MOVES = 1 + len(PACK)
"""Lifting the old pack out, loading the new one, and 51 pulls."""
_MOVES_TO_BEGIN = 3
_MAX_MOVES_IN_A_FAULT = 4


@dataclass
class Outcome:
    deals: int = 0
    bets: int = 0
    findings: list = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    events: list = field(default_factory=list)
    memory_mb: list = field(default_factory=list)
    """After each deal, since the service last started."""
    peak_mb: float = 0.0
    clock_s: float = 0.0


class Evening:
    """`faults` gives (name, fault) for as long as faults are wanted."""

    def __init__(self, folder, seed, faults, faults_a_deal, programs):
        self.outcome = Outcome()
        self._rng, self._faults, self._faults_a_deal = Random(seed), faults, faults_a_deal
        faces = draw_pack()
        self._room = Room(folder, faces, *programs)
        self._dealer = Dealer(Scene(faces, STAGE, seed), self._room)
        self._heard, self._states = [], []
        self._measured_service = None

    def play(self, deals, on_deal=lambda outcome: None):
        outcome, room, dealer = self.outcome, self._room, self._dealer
        with room:
            began_s = room.machine.now_s
            try:
                dealer.answer_alerts()
                for request in ({"kind": "join"}, {"kind": "buy", "amount": "100000"}):
                    dealer.do("book", request={"player": "Seat 1", **request})
                for outcome.deals in range(1, deals + 1):
                    self._deal()
                    on_deal(outcome)
                self._stop()
            except GaveUp as reason:
                outcome.findings.append(f"Deal {outcome.deals}: {reason}")
                # So that what the table has published is heard, and checked too.
                with suppress(GaveUp, AssertionError):
                    self._stop()
            self._listen()
            outcome.clock_s = room.machine.now_s - began_s
        outcome.peak_mb = room.peak_mb
        self._check()
        return outcome

    def _deal(self):
        dealer, rng = self._dealer, self._rng
        pack = rng.sample(PACK, len(PACK))
        moves = [dealer.lift_out(), dealer.load(pack), *(dealer.pull() for _ in pack[1:])]
        starts, done = self._starts_of_faults(), 0
        while done < MOVES:
            fault = next(self._faults, None) if done in starts else None
            if fault and fault[0] == NO_SENSORS and done < _MOVES_TO_BEGIN:
                self._faults, fault = chain([fault], self._faults), None
            span = moves[done : done + (rng.randint(1, _MAX_MOVES_IN_A_FAULT) if fault else 1)]
            if fault:
                self._inject(*fault, span)
            else:
                dealer.make(span[0])
            done += len(span)
            if done > 1 and (fault or done in (2, MOVES) or dealer.read_log().held):
                dealer.answer_alerts()
            if done % 10 == 4:
                bet = {"kind": "place", "player": "Seat 1", "on": rng.choice(RANKS), "stake": "1"}
                self.outcome.bets += dealer.do("book", request=bet)
        dealer.wait_until(lambda: self._is_shown(pack), "the subscriber and the display")
        if self._room.service is not self._measured_service:
            self._measured_service, self.outcome.memory_mb = self._room.service, []
        self.outcome.memory_mb.append(self._room.memory_mb())

    def _starts_of_faults(self):
        """A deal's two ends get far more than their share, since most can go wrong there."""
        step = _MAX_MOVES_IN_A_FAULT
        starts = range(self._rng.randrange(step), MOVES, step)

        def priority(start):
            return self._rng.expovariate(5 if start in (starts[0], starts[-1]) else 1)

        return sorted(starts, key=priority)[: self._faults_a_deal]

    def _inject(self, name, fault, moves):
        # A stream of its own, so that a seed's packs and faults do not depend on timing.
        dealer, rng = self._dealer, Random(self._rng.random())
        keys = rng.random() < 0.5
        for _ in range(rng.randrange(6)):
            self._room.show(next(moves[0]))
        self._room.note(f"{name}, at card {len(dealer.faces_shown)} for {len(moves)} moves")
        with fault(dealer, rng):
            for move in moves:
                dealer.make(move)
                if keys:
                    dealer.key_if_asked()
        self.outcome.faults[name] += 1

    def _listen(self):
        messages = self._room.subscriber.messages
        for message in [messages.pop(0) for _ in range(len(messages))]:
            if message.topic.endswith("/event"):
                self._heard.append(json.loads(message.payload))
            elif message.topic.endswith("/state"):
                state = json.loads(message.payload)
                self._states.append((state["deal"], state["phase"], state["cards"]))

    def _is_shown(self, pack):
        self._listen()
        if self._states[-1:] != [(self.outcome.deals, "ended", pack)]:
            return False
        table = self._dealer.meanwhile(self._room.displayed).get("table/main", {})
        return table.get("link") == "live" and table["state"]["cards"] == pack

    def _stop(self):
        room = self._room
        room.service.terminate()
        self._dealer.wait_until(lambda: not room.running, "the service to stop")
        if room.service.returncode:
            raise GaveUp(f"The service stopped with status {room.service.returncode}.")
        room.await_subscriber()

    def _check(self):
        outcome, packs = self.outcome, self._dealer.packs
        with closing(LogReader(self._room.data)) as log:
            outcome.events = log.events_after(0, -1)
        verified = faro_hw("audit", "verify", "--data", self._room.data)
        outcome.findings += [
            *(f"In the log: {found}" for found in checks.check_events(packs, outcome.events)),
            *checks.check_delivery(outcome.events, self._heard),
            *checks.check_states(packs, self._states),
            *checks.check_memory(outcome.memory_mb, outcome.peak_mb),
            *([f"The log does not verify: {verified.stdout}"] if verified.returncode else []),
        ]


def in_turn(faults, rng):
    """Every fault once, in a new order each time round."""
    while True:
        yield from rng.sample(list(faults.items()), len(faults))
