"""A board wired to a link, on a clock that the test moves."""

from firmware_bridge.link import BoxLink
from firmware_bridge.messages import Report

STEP_MS = 20
SILENCE_S = 1.0


class Wired:
    def __init__(self, board):
        self.board = board
        self.now_s = 0.0
        self.logging = True
        self.last_logged = None
        self.restart_pi()
        self.greeting = self.reports()

    def restart_pi(self):
        self.link = BoxLink(self.last_logged, SILENCE_S)

    def advance(self, seconds=0.3, connected=True):
        """The reports and changes of presence that come in this time."""
        events = []
        for _ in range(round(seconds * 1000 / STEP_MS)):
            self.now_s += STEP_MS / 1000
            outgoing = self.link.bytes_to_send()
            incoming = self.board.exchange(outgoing if connected else b"", STEP_MS)
            for item in self.link.receive(incoming if connected else b"", self.now_s):
                events.append(item)
                if self.logging and isinstance(item, Report):
                    self.log(item)
        return events

    def log(self, report):
        self.last_logged = (report.boot, report.number)
        self.link.acknowledge(*self.last_logged)

    def reports(self, seconds=0.3):
        return [item for item in self.advance(seconds) if isinstance(item, Report)]

    def kinds(self, seconds=0.3):
        return [report.kind for report in self.reports(seconds)]

    def pull(self, cards=1):
        self.board.enter_slit()
        self.board.finish_pull(cards)

    def measure_pull(self, cards=1):
        """Pull, and give the report."""
        self.pull(cards)
        entered, pull = self.reports()
        assert (entered.kind, pull.kind) == ("slit_entered", "pull")
        return pull

    def cut_power(self):
        self.board.set_power(False)
        self.board.set_power(True)
