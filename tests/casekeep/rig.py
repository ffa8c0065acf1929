"""A running case keep on mock pins, and states to show on it."""

from faro_hw.casekeep.keep import CaseKeep
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.records.format.values import Alert
from faro_hw.records.public import public_state
from faro_hw.records.state import Counted, DealState, TableState
from tests.casekeep.mock_panel import MockCaseKeep


def state_of(cards="", *, alerts=(), **fields):
    """The alerts are codes, and take the seqs 101, 102 and so on."""
    open_alerts = [
        Alert(
            seq=seq, code=code, message="", holds=not code.endswith(("_lost", "_step", "_unusable"))
        )
        for seq, code in enumerate(alerts, start=101)
    ]
    counted = [Counted(card=card, source="operator") for card in cards]
    mode = fields.pop("mode", "open")
    deal = DealState(counted=counted, **{"number": 1, "is_open": "outcome" not in fields} | fields)
    return public_state(TableState(mode=mode, alerts=open_alerts, deal=deal), "main")


class Rig(MockCaseKeep):
    def __init__(self, **fields):
        self.settings = CaseKeepSettings(**fields)
        super().__init__(self.settings)
        self.commands = []
        self.keep = CaseKeep(self.settings, lambda: self.factory, self.submit)

    def __enter__(self):
        super().__enter__()
        self.keep.start()
        return self

    def __exit__(self, *_):
        self.keep.stop()
        super().__exit__()

    def submit(self, command):
        self.commands.append(command)

    @property
    def actions(self):
        return [command.action for command in self.commands]
