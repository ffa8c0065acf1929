"""A table with no threads, on a real log and a clock that the test moves."""

import itertools
import random
import uuid

from faro_common.cards import PACK
from faro_hw.audit.log.writer import Log
from faro_hw.game.rules import HouseRules
from faro_hw.records.fold import apply
from faro_hw.records.format.commands import Command, Resolve
from faro_hw.records.format.facts import ServiceStarted
from faro_hw.records.format.values import Operator, Setup
from faro_hw.records.public import event_of, public_state
from faro_hw.table import inputs
from faro_hw.table.committer import Committer
from faro_hw.table.settings import TimingSettings
from firmware_bridge.messages import Report
from vision.sightings import MotionStarted, Sighting, Transition, Usability

DEALER = Operator(name="Dealer", badge=1)
SUPERVISOR = Operator(name="Supervisor", badge=2, supervisor=True)
UNKNOWN, EMPTY = "unknown", "empty"


def shuffled(seed=0):
    return random.Random(seed).sample(PACK, len(PACK))


def restarted(state):
    """The state after a restart, which resets the fields that the log does not carry."""
    return apply(state, ServiceStarted(setup=state.setup))


class TableHarness:
    """`picture(face, frame)` makes the bytes that are stored with each sighting."""

    def __init__(
        self, data, parts=("camera",), rules=None, picture=None, deck=None, log=Log, time_zone=None
    ):
        self.data, self.parts, self.rules, self.deck = data, parts, rules or HouseRules(), deck
        self.entries, self.time_zone = [], time_zone
        self.now_s = 100.0
        self.log = None
        self._picture = picture or (lambda face, frame: f"{face} at frame {frame}".encode())
        self._open_log = log
        self._numbers = itertools.count(1)
        self._face = None
        self.restart()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def state(self):
        return self.committer.state

    @property
    def public(self):
        return public_state(self.state, "main")

    @property
    def events(self):
        return [event for entry in self.entries if (event := event_of(entry))]

    @property
    def alerts(self):
        return [alert.code for alert in self.state.alerts]

    def events_of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def restart(self):
        self.close()
        self.log = self._open_log(self.data, "main")
        self.committer = Committer(self.log, TimingSettings())
        setup = Setup(
            software="bench", rules=self.rules, parts=tuple(self.parts), time_zone=self.time_zone
        )
        self.give(inputs.Started(setup, self.deck))
        for part in ("camera", "box"):
            if part in self.parts:
                self.presence(part, True)

    def close(self):
        if self.log:
            self.log.close()
            self.log = None

    def give(self, given):
        self.entries += self.committer.commit(given, self.now_s)

    def advance(self, seconds):
        self.now_s += seconds
        self.give(inputs.Tick())

    def presence(self, part, present):
        self.give(inputs.Presence(part, present))

    def see_motion(self):
        self.give(MotionStarted(self.now_s, round(self.now_s * 30)))

    def show(self, face, transition=None):
        """A sighting of a card, UNKNOWN or EMPTY, with no report from the box."""
        self.now_s += 0.05
        frame = round(self.now_s * 30)
        shows, card = (face, None) if face in (UNKNOWN, EMPTY) else ("card", face)
        transition = transition or (
            Transition.UNMOVED if face == self._face else Transition.CHANGED
        )
        self._face = face
        picture = self._picture(face, frame)
        self.give(Sighting(shows, card, 0.99, self.now_s, frame, picture, transition))

    def unusable(self, cause):
        self.give(Usability(self.now_s, cause))

    def box_report(self, kind, thickness=None):
        """A report from the box, with no sighting."""
        self.now_s += 0.05
        counts = {"one": 38, "two": 77, "unsure": 57}.get(thickness)
        self.give(Report(7, next(self._numbers), kind, thickness, counts, self.now_s))

    def report_pull(self, thickness="one"):
        self.box_report("slit_entered")
        self.box_report("pull", thickness)

    def cover(self, face, seconds=1.0):
        """A hand covers the window, and leaves this face."""
        self.see_motion()
        self.advance(seconds)
        if face == self._face:
            self.show(face, Transition.RETURNED)
        else:
            loaded = self._face in (None, EMPTY) and face != EMPTY
            self.show(face, Transition.LOADED if loaded else Transition.COVERED)
        self.advance(0.5)

    load = cover

    def pull(self, face, thickness="one"):
        """The top card is pulled, and every part that answers reports it."""
        watching = "camera" in self.state.present
        if watching:
            self.see_motion()
        if "box" in self.state.present:
            self.report_pull(thickness)
        if watching:
            self.show(face, Transition.PULLED)
        self.advance(0.5)

    def deal(self, cards):
        self.load(cards[0])
        self.pull_each(cards[1:])

    def pull_each(self, faces):
        for face in faces:
            self.pull(face)

    def do(self, action, operator=DEALER):
        name = uuid.uuid4().hex
        self.give(Command(id=name, based_on=self.state.seq, operator=operator, action=action))

    def resolve(self, remedy, *cards, operator=DEALER, position=None):
        self.do(Resolve(remedy=remedy, cards=cards, position=position), operator)
