"""What the display server knows of each table, and whether that can be shown as live.

Anyone on a broker may publish anything, so only what passes these models reaches a browser.

A table is live only while its heartbeat is heard. One run of it is followed at a time, and the
states of any other are never shown. Times are on the monotonic clock.
"""

import logging
import math
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from faro_common.cards import CARD_NAMES, RANKS
from faro_hw.game.deal import PACK_SIZE, turns
from faro_hw.mqtt import heartbeat
from faro_hw.mqtt.heartbeat import Sender
from faro_hw.mqtt.topics import ONLINE, Leaf
from faro_hw.records.public import PublicState

logger = logging.getLogger(__name__)

Liveness = Literal["live", "offline", "unheard", "silent", "garbled", "clash"]


class _DrawableState(PublicState):
    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        cards = [*self.cards, *self.missing, *(self.last_three or ())]
        if self.last_turn:
            cards += [self.last_turn.loser, self.last_turn.winner]
        if len(self.cards) > PACK_SIZE or not set(cards) <= CARD_NAMES:
            raise ValueError("its cards are not those of one pack")
        if len(turns(self.cards)) != (self.last_turn.turn if self.last_turn else 0):
            raise ValueError("its last turn is not that of its cards")
        if any(by_rank.keys() != set(RANKS) for by_rank in (self.cases, self.tab, self.beads)):
            raise ValueError("its case keep does not have the thirteen ranks")
        return self


class _Checkpoint(BaseModel):
    """What it says of the end of its deal, which later notices do not change."""

    run_id: str | None = Field(default=None, exclude=True)
    deal: int
    seq: int = Field(default=0, validation_alias="end_seq")
    record: int = Field(default=0, validation_alias="end_record")
    fingerprint: str = Field(default="", max_length=40, validation_alias="end_fingerprint")


@dataclass(frozen=True)
class TableView:
    """What a browser is sent of one table."""

    name: str
    link: Liveness
    state: PublicState | None
    checkpoint: _Checkpoint | None

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "link": self.link,
            "state": self.state and self.state.model_dump(mode="json"),
            "checkpoint": self.checkpoint and self.checkpoint.model_dump(),
        }


class RemoteTable:
    """With `run_id`, only that run is ever followed: a table's own display knows which it is."""

    def __init__(self, name: str, run_id: str | None = None) -> None:
        self.name = name
        self._is_own = run_id is not None
        self._run_id = run_id
        self._state: PublicState | None = None
        """Kept when it is no longer live, to be shown as not live."""
        self._checkpoint: _Checkpoint | None = None
        self._status = b""
        self._garbled = False
        self._beat_at_s = -math.inf
        self._other_run_id: str | None = None
        self._other_beat_at_s = -math.inf

    def receive(self, leaf: Leaf, payload: bytes, now_s: float, *, retained: bool = False) -> None:
        """An empty payload is how a retained message is taken off a broker."""
        if leaf == "status":
            self._status = payload
            if payload != ONLINE:
                self._beat_at_s = -math.inf
        elif leaf == "state":
            self._receive_state(payload, now_s, retained=retained)
        elif leaf == "checkpoint":
            self._receive_checkpoint(payload, now_s)

    def invalidate(self) -> None:
        """The broker was lost, so both the status and a heartbeat must be received again."""
        self._status, self._beat_at_s, self._garbled = b"", -math.inf, False

    @property
    def gone(self) -> bool:
        return not (self._state or self._status or self._checkpoint or self._garbled)

    def view(self, now_s: float) -> TableView:
        return TableView(self.name, self._liveness(now_s), self._state, self._closing_checkpoint())

    def _liveness(self, now_s: float) -> Liveness:
        beating = _is_recent(self._beat_at_s, now_s)
        if self._is_own and beating and self._status == ONLINE:
            return "garbled" if self._garbled else "live"
        # The table's alert tells a display that has only just started, and has yet to hear both.
        alerted = self._state and any(alert.code == "name_clash" for alert in self._state.alerts)
        if _is_recent(self._other_beat_at_s, now_s) or (beating and alerted):
            return "clash"
        if self._status != ONLINE:
            return "offline" if self._status else "unheard"
        if self._garbled:
            return "garbled"
        if beating:
            return "live"
        return "unheard" if self._beat_at_s == -math.inf else "silent"

    def _closing_checkpoint(self) -> _Checkpoint | None:
        """Only one that covers the whole of the ended deal, corrections included."""
        state, head = self._state, self._checkpoint
        if not (state and state.outcome and head and head.fingerprint):
            return None
        corrected = max((correction.seq for correction in state.corrections), default=0)
        is_of_deal = (head.run_id, head.deal) == (self._run_id, state.deal)
        return head if is_of_deal and corrected <= head.seq <= state.seq else None

    def _may_follow(self, run_id: str | None, now_s: float) -> bool:
        return run_id == self._run_id or not (self._is_own or _is_recent(self._beat_at_s, now_s))

    def _receive_state(self, payload: bytes, now_s: float, *, retained: bool) -> None:
        if not payload:
            self._state, self._beat_at_s, self._garbled = None, -math.inf, False
            return
        try:
            sender = Sender.model_validate_json(payload)
        except ValidationError as error:
            if not self._is_own:
                self._note_garbled(error)
            return
        is_beat = sender.heartbeat and not retained
        if not self._may_follow(sender.run_id, now_s):
            if is_beat:
                self._other_run_id, self._other_beat_at_s = sender.run_id, now_s
            return
        if sender.run_id != self._run_id:
            self._run_id, self._state, self._beat_at_s = sender.run_id, None, -math.inf
        if sender.run_id == self._other_run_id:
            self._other_beat_at_s = -math.inf
        if is_beat:
            self._beat_at_s = now_s
        try:
            self._state, self._garbled = _DrawableState.model_validate_json(payload), False
        except ValidationError as error:
            self._note_garbled(error)

    def _note_garbled(self, error: ValidationError) -> None:
        if not self._garbled:
            self._warn("state", error)
        self._garbled = True

    def _receive_checkpoint(self, payload: bytes, now_s: float) -> None:
        try:
            head = _Checkpoint.model_validate_json(payload) if payload else None
        except ValidationError as error:
            self._warn("checkpoint", error)
            head = None
        if head is None or self._may_follow(head.run_id, now_s):
            self._checkpoint = head

    def _warn(self, leaf: Leaf, error: ValidationError) -> None:
        fault = error.errors()[0]
        logger.warning(
            "The %s of table %s cannot be shown (%.40r: %.120s). Check that the table and the "
            "display run the same release, and that nothing else publishes on its topics.",
            leaf,
            self.name,
            fault["loc"][0] if fault["loc"] else "payload",
            fault["msg"],
        )


def _is_recent(beat_at_s: float, now_s: float) -> bool:
    return now_s - beat_at_s <= heartbeat.TIMEOUT_S
