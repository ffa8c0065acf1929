"""Frames through the pipeline and the table's own decisions, with no log, threads or box."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from faro_hw.records.format import facts
from faro_hw.records.format.commands import Command, Resolve
from faro_hw.records.format.values import Operator, Setup
from faro_hw.records.state import TableState
from faro_hw.table import inputs
from faro_hw.table.decide import decide
from faro_hw.table.draft import Draft
from faro_hw.table.settings import TimingSettings
from vision.capture.cameras import Frame
from vision.pipeline import Pipeline
from vision.recognition.reader import Reader
from vision.settings import CameraSettings

DEALER = Operator(name="Dealer", badge=1)


@dataclass
class Followed:
    state: TableState = field(default_factory=TableState)
    records: list[facts.Record] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.give(inputs.Started(Setup(parts=("camera",))), 0)
        self.give(inputs.Presence("camera", True), 0)

    def give(self, given: inputs.Input, time_s: float) -> None:
        draft = Draft(self.state, time_s, TimingSettings(), lambda: True)
        decide(draft, given)
        self.state = draft.state
        self.records += [record for record, _ in draft.steps]

    def answer(self, time_s: float, remedy: str, cards: Sequence[str] = ()) -> None:
        action = Resolve(remedy=remedy, cards=tuple(cards))
        name, seq = str(len(self.records)), self.state.seq
        self.give(Command(id=name, based_on=seq, operator=DEALER, action=action), time_s)

    def of(self, kind: type) -> list:
        return [record for record in self.records if isinstance(record, kind)]

    @property
    def cards(self) -> list[str]:
        return [record.card for record in self.of(facts.CardCounted)]

    @property
    def holds(self) -> list[str]:
        return [alert.code for alert in self.of(facts.AlertRaised) if alert.holds]

    @property
    def outcomes(self) -> list[str]:
        return [ending.outcome for ending in self.of(facts.DealEnded)]


def follow(frames: Iterable[Frame], reader: Reader) -> Followed:
    pipeline, followed = Pipeline(reader, CameraSettings()), Followed()
    for frame in frames:
        for event in pipeline.see(frame):
            followed.give(event, frame.time_s)
    return followed
