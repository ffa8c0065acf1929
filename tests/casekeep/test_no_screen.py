"""The real table, run from the case keep alone."""

from contextlib import closing, contextmanager

import pytest

from faro_hw.audit.log.writer import Log
from faro_hw.casekeep.buzzer import REFUSAL_S
from faro_hw.records.format.values import Setup
from faro_hw.table import inputs
from faro_hw.table.loop import Table
from faro_hw.table.settings import TimingSettings
from tests.casekeep.rig import Rig
from tests.support import wait_for
from tests.table.bench import UNKNOWN, TableHarness, shuffled


class RigAtTable(Rig):
    def __init__(self, table):
        super().__init__(lamps=True, buttons=True, tick_ms=0)
        self.table = table
        table.watch(lambda _state, public: self.keep.show(public))
        self.keep.show(table.public)

    def submit(self, command):
        self.table.submit(command)


@contextmanager
def rig_at_table(data):
    with closing(Log(data, "main")) as log:
        table = Table("main", log, TimingSettings())
        table.start()
        try:
            table.submit(inputs.Started(Setup(parts=("lamps", "buttons")), None))
            with RigAtTable(table) as rig:
                yield rig
        finally:
            table.stop()


def test_cases_are_kept_undone_and_voided(tmp_path):
    with rig_at_table(tmp_path) as rig:
        for name in ("new_deal", "7", "K", "undo", "7", "7", "7"):
            rig.press(name)
        wait_for(lambda: rig.lights()["7"] == ["soda", "doublet", "doublet", "lost"])
        assert (rig.lights()["K"], list(rig.sounds_s)) == ([], [])
        rig.press("7")
        assert wait_for(lambda: rig.sounds_s)[0] >= REFUSAL_S
        rig.hold("key")
        rig.press("void")
        wait_for(lambda: rig.table.state.deal.outcome == "void")
        assert rig.table.state.deal.cards == ("7",) * 4


@pytest.mark.parametrize(("button", "named"), [("Q", ["Q"]), ("carry_on", [])])
def test_an_unreadable_card_is_settled_by_one_button(tmp_path, button, named):
    before = shuffled()[:3]
    with TableHarness(tmp_path) as bench:
        bench.deal([*before, UNKNOWN])
    with rig_at_table(tmp_path) as rig:
        wait_for(lambda: rig.held_lamp)
        rig.press(button)
        wait_for(lambda: not rig.held_lamp)
        assert list(rig.table.state.deal.cards) == before + named
