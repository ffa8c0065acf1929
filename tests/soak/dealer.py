"""A dealer who knows what he has dealt, and answers alerts as a person would.

He puts nothing right unless the table asks, so a card that it loses in silence stays lost.
"""

import time
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import chain

from faro_common.errors import InputError
from faro_hw.audit.log.reader import LogReader
from faro_hw.records.fold import apply
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.values import Sighted
from faro_hw.records.state import REMEDIES, TableState
from faro_hw.sim import dealer
from vision.synthetic.scene import FPS

_RESTING_PERIOD_S = 0.2
TIMEOUT_S = 60
"""In real time. It only stops a hang."""


class GaveUp(Exception):
    """The evening cannot go on."""


class Dealer(dealer.Dealer):
    def __init__(self, scene, room):
        super().__init__(scene, room.box)
        self.room = room
        self.packs = []
        """The truth: every pack that has been loaded, in its order."""
        self.state = TableState()
        """The table, as the log had it at the last `read_log`."""
        self._records_read = 0
        self._pulled_at_s = []
        self._position_pictured = {}
        self._last_refusal = None

    @property
    def faces_shown(self):
        return self.packs[-1][: len(self._pulled_at_s) + 1] if self.packs else []

    def load(self, cards):
        self.packs.append(list(cards))
        self._pulled_at_s = []
        yield from super().load(cards)

    def pull(self, count=1):
        self._pulled_at_s.append(self.room.machine.now_s + 2 / FPS)
        yield from super().pull(count)

    def make(self, move):
        for picture in chain(move, self.scene.rest(3)):
            self.room.show(picture)
        self.rest(0.4)

    def rest(self, seconds):
        """Few frames are spent on a picture in which nothing moves."""
        for picture in self.scene.rest(round(seconds / _RESTING_PERIOD_S)):
            self.room.show(picture, _RESTING_PERIOD_S)

    def read_log(self):
        query = "SELECT n, body FROM records WHERE n > ? ORDER BY n"
        try:
            with closing(LogReader(self.room.data)) as log, log.snapshot() as db:
                rows = db.execute(query, (self._records_read,)).fetchall()
        except InputError:  # The service has yet to make its log.
            rows = []
        for self._records_read, body in rows:
            record = Entry.model_validate_json(body).record
            self.state = apply(self.state, record)
            if isinstance(record, Sighted):
                self._position_pictured[record.id] = bisect_left(self._pulled_at_s, record.at_s) + 1
        return self.state

    def wait_until(self, condition, what):
        deadline_s = time.monotonic() + TIMEOUT_S
        while not condition():
            if time.monotonic() > deadline_s:
                alerts = [alert.code for alert in self.state.alerts]
                raise GaveUp(
                    f"Timed out waiting for {what}. The table is {self.state.phase}, with "
                    f"{len(self.state.cards_shown)} of {len(self.faces_shown)} cards, alerts "
                    f"{alerts}, and last refused: {self._last_refusal}"
                )
            self.room.show(next(self.scene.rest(1)), period_s=0.1)
            time.sleep(0.03)

    def answer_alerts(self):
        """Stop dealing, and answer alerts until the table agrees with the piles."""
        self.wait_until(self._answer_or_agree, "the table to agree with the cards dealt")

    def do(self, action, **fields):
        """Whether it was carried out."""
        self._last_refusal = self.meanwhile(
            self.room.command, self.read_log().seq, {"do": action, **fields}
        )
        return self._last_refusal is None

    def meanwhile(self, work, *arguments):
        """The clock and the camera go on while he waits for it."""
        with ThreadPoolExecutor() as pool:
            result = pool.submit(work, *arguments)
            self.wait_until(lambda: wait([result], timeout=0.1).done, "an answer")
        return result.result()

    def key_if_asked(self):
        state = self.read_log()
        told_to = state.alert("camera_lost") and state.deal.is_open and not state.held
        if told_to and len(state.deal.cards) < len(self.faces_shown):
            self.do("key", card=self.faces_shown[len(state.deal.cards)])

    def _answer_or_agree(self):
        state, shown = self.read_log(), self.faces_shown
        if alert := next((alert for alert in state.alerts if REMEDIES[alert.code]), None):
            self._answer(alert)
            return False
        if state.deal.is_open and list(state.deal.cards) != shown[: len(state.deal.cards)]:
            raise GaveUp(f"The table counted {' '.join(state.deal.cards)} for {' '.join(shown)}.")
        settled = state.camera_sees_window and not (state.sensors.waiting or state.alerts)
        return settled and len(state.present) == 3 and list(state.cards_shown) == shown

    def _answer(self, alert):
        def resolve(remedy, cards=()):
            self.do("resolve", alert=alert.seq, remedy=remedy, cards=cards)

        counted, remedies = len(self.state.deal.cards), REMEDIES[alert.code]
        # The console shows him the alert's picture, and he finds that card in the piles.
        pictured = self._position_pictured[alert.sighting.id] if alert.sighting else counted + 1
        uncounted = self.faces_shown[counted:pictured]
        if "name_card" not in remedies:
            resolve("carry_on")
        elif not uncounted:
            resolve("no_card")
        elif len(uncounted) > 1 and "missed_cards" in remedies:
            resolve("missed_cards", uncounted[:-1])
        elif len(uncounted) > 1:
            missed = {"position": counted + 1, "card": uncounted[0], "reason": "missed_card"}
            self.do("correct", change="insert", **missed)
        elif "carry_on" in remedies and alert.sighting and alert.sighting.card == uncounted[0]:
            resolve("carry_on")
        else:
            resolve("name_card", uncounted)
