"""What the display server knows of each table, and whether that can be shown as live.

Anyone on a broker may publish anything, so only what passes these models reaches a browser.
"""

import logging
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from faro_common.cards import CARD_NAMES, RANKS
from faro_hw.game.deal import PACK_SIZE, turns
from faro_hw.mqtt.topics import ONLINE, Leaf
from faro_hw.records.public import PublicState

logger = logging.getLogger(__name__)

Liveness = Literal["live", "offline", "unheard", "garbled"]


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
    deal: int
    seq: int
    record: int
    fingerprint: Annotated[str, Field(max_length=40)]


@dataclass
class RemoteTable:
    name: str
    state: PublicState | None = None
    checkpoint: _Checkpoint | None = None
    status: bytes = b""
    state_link: Liveness = "unheard"
    """What the state alone says. An older state is kept, to be shown as not live."""

    def receive(self, leaf: Leaf, payload: bytes) -> None:
        """An empty payload is how a retained message is taken off a broker."""
        if leaf == "status":
            self.status = payload
        elif leaf == "state":
            self._receive_state(payload)
        elif leaf == "checkpoint":
            self._receive_checkpoint(payload)

    def invalidate(self) -> None:
        """The broker was lost, so both state and status must be received again."""
        self.status, self.state_link = b"", "unheard"

    @property
    def gone(self) -> bool:
        return not (self.state or self.status or self.checkpoint or self.state_link == "garbled")

    def view(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "link": self._liveness(),
            "state": self.state.model_dump(mode="json") if self.state else None,
            "checkpoint": self._closing_checkpoint(),
        }

    def _liveness(self) -> Liveness:
        if self.status == ONLINE:
            return self.state_link
        return "offline" if self.status else "unheard"

    def _closing_checkpoint(self) -> dict[str, Any] | None:
        """Only one that covers the whole of the ended deal, corrections included."""
        state, head = self.state, self.checkpoint
        if state and state.outcome and head and (head.deal, head.seq) == (state.deal, state.seq):
            return head.model_dump()
        return None

    def _receive_state(self, payload: bytes) -> None:
        if not payload:
            self.state, self.state_link = None, "unheard"
            return
        try:
            self.state, self.state_link = _DrawableState.model_validate_json(payload), "live"
        except ValidationError as error:
            if self.state_link != "garbled":
                self._warn("state", error)
            self.state_link = "garbled"

    def _receive_checkpoint(self, payload: bytes) -> None:
        try:
            self.checkpoint = _Checkpoint.model_validate_json(payload) if payload else None
        except ValidationError as error:
            self._warn("checkpoint", error)
            self.checkpoint = None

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
