"""The records that one input produces, before any of them is logged."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

from faro_hw.records.fold import apply
from faro_hw.records.format import facts
from faro_hw.records.format.values import Observation
from faro_hw.records.state import TableState
from faro_hw.table.settings import TimingSettings


@dataclass
class Draft:
    """`state` is always the fold of the steps so far. Dropping the draft undoes them all."""

    state: TableState
    now_s: float
    timing: TimingSettings
    clock_trusted: Callable[[], bool]
    steps: list[tuple[facts.Record, TableState]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    def add(self, record: facts.Record) -> None:
        self.state = apply(self.state, record)
        self.steps.append((record, self.state))

    def attach(self, content: bytes) -> str:
        """Store a picture or a deck with the records, which name it by the hash returned."""
        name = hashlib.sha256(content).hexdigest()
        self.files[name] = content
        return name

    def mark_reconciled(self, *observations: Observation) -> None:
        self.add(facts.Reconciled(ids=tuple(seen.id for seen in observations)))
