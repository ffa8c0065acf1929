"""Seeded pulls over a bad line, with unplugs and restarts, checked against what was really done."""

import random
from collections import Counter
from fnmatch import fnmatchcase

from firmware_bridge.link import BoxLink
from firmware_bridge.messages import Report

STEP_MS = 100
FAULTS_PER_BYTE = 0.005


class Soak:
    def __init__(self, board, seed, survivable=False):
        """If `survivable`, power is never cut and the Pi is never away for too long."""
        self._weights = (10, 10, 10, 0, 0) if survivable else (10, 10, 10, 3, 1)
        self.faults = Counter()
        self.log = []
        self._board = board
        self._random = random.Random(seed)
        self._pulled = [""]
        """For each boot, the thickness of each pull: "1121"."""
        self._now_s = 0.0
        self._restart_pi()

    def run(self, pulls):
        """Asserts that the log is true, and gives how many pulls it marks as missing."""
        self._catch_up()
        faults = [self._restart_pi, self._unplug, self._reset, self._cut_power, self._long_absence]
        for _ in range(pulls):
            cards = self._random.choice((1, 1, 1, 2))
            self._board.enter_slit()
            self._board.finish_pull(cards)
            self._pulled[-1] += str(cards)
            self._step()
            self._step()
            if self._random.random() < 0.04:
                (fault,) = self._random.choices(faults, self._weights)
                self.faults[fault.__name__.strip("_")] += 1
                fault()
        self._catch_up()
        logged = {}
        for report in self.log:
            logged.setdefault(report.boot, []).append(report)
        boots = list(zip(self._pulled, logged.values(), strict=True))
        return sum(_marked_missing(*boot, power_cut=boot is not boots[-1]) for boot in boots)

    def _restart_pi(self):
        """What was delivered but not yet logged dies with the process."""
        self._unlogged = []
        self._away_steps = 0
        self._link = BoxLink((self.log[-1].boot, self.log[-1].number) if self.log else None, 1.0)

    def _unplug(self):
        self._link.disconnect()
        self._away_steps = self._random.randrange(15)

    def _long_absence(self):
        self._away_steps = 150

    def _reset(self):
        self._board.reset()

    def _cut_power(self):
        self._board.set_power(False)
        self._board.set_power(True)
        self._pulled.append("")
        # So that every boot is in the log, and can be matched with what was pulled in it.
        ended_boot = self.log[-1].boot
        while self.log[-1].boot == ended_boot:
            self._step()

    def _catch_up(self):
        for _ in range(200):
            self._step()

    def _step(self):
        self._now_s += STEP_MS / 1000
        sent = self._board.exchange(self._over_the_line(self._link.bytes_to_send()), STEP_MS)
        events = self._link.receive(self._over_the_line(sent), self._now_s)
        self._unlogged += [item for item in events if isinstance(item, Report)]
        self._away_steps = max(0, self._away_steps - 1)
        while self._unlogged and self._random.random() < 0.9:
            self.log.append(self._unlogged.pop(0))
            self._link.acknowledge(self.log[-1].boot, self.log[-1].number)

    def _over_the_line(self, data):
        if self._away_steps:
            return b""
        spoiled, at = bytearray(data), 0
        while (at := at + 1 + int(self._random.expovariate(FAULTS_PER_BYTE))) <= len(spoiled):
            fault = self._random.choice(("drop", "flip", "repeat"))
            self.faults[fault] += 1
            if fault == "drop":
                del spoiled[at - 1]
            elif fault == "flip":
                spoiled[at - 1] ^= 1 << self._random.randrange(8)
            else:
                spoiled[at:at] = spoiled[max(0, at - self._random.choice((1, 1, 60))) : at]
        return bytes(spoiled)


def _marked_missing(pulled, reports, power_cut):
    """The logged pulls must be the real ones, with gaps only at an overflow or a power cut."""
    assert reports[0].kind == "booted"
    assert [report.number for report in reports] == list(range(1, len(reports) + 1))
    digits = {"one": "1", "two": "2", "unsure": "u", None: ""}
    logged = "".join("*" if r.kind == "overflow" else digits[r.thickness] for r in reports)
    assert fnmatchcase(pulled, logged + "*" * power_cut)
    return len(pulled) - len(logged.replace("*", ""))
