"""The public views of the log: an event for each public record, and the public state.

They hold all that a display or a lamp needs, and nothing that players cannot see.
"""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from faro_common.cards import Card, Rank
from faro_hw.game import calls, deal
from faro_hw.game.deal import Bead, Outcome
from faro_hw.game.odds import chances
from faro_hw.game.rules import HouseRules, describe
from faro_hw.game.settling import call_offer, turn_outcomes
from faro_hw.records.format.entries import Entry
from faro_hw.records.state import TableState

_RULES = TypeAdapter(HouseRules)
# A field that is not listed here never appears in an event.
_PUBLIC_FIELDS: dict[str, set[str]] = {
    "deal_started": set(),
    "card": {"position", "role", "card", "source", "frame"},
    "turn": {"turn", "loser", "winner", "doublet", "bets", "revised"},
    "last_turn": {"ranks", "call"},
    "alert": {"code", "message", "holds"},
    "alert_cleared": {"code", "alert"},
    "correction": {"position", "before", "after", "operator", "reason"},
    "deal_ended": {"outcome", "missing", "revised"},
}


def event_of(entry: Entry) -> dict[str, Any] | None:
    """The entry's event, ready for JSON, or None if the record is private."""
    record = entry.record
    if entry.seq is None or record.type not in _PUBLIC_FIELDS:
        return None
    place = {"seq": entry.seq, "time": entry.time, "table": entry.table, "deal": entry.deal}
    fields = record.model_dump(
        mode="json", include=_PUBLIC_FIELDS[record.type], exclude_defaults=True
    )
    return {**place, "type": record.type, **fields}


class _View(BaseModel):
    # Unknown fields and codes pass, so that an older display can follow a newer table.
    model_config = ConfigDict(frozen=True, from_attributes=True)


class PublicAlert(_View):
    seq: int | None = Field(description="Null for log_failed, which could not be logged")
    code: str
    message: str
    holds: bool


class PublicTurn(_View):
    turn: int
    loser: Card
    winner: Card
    doublet: bool
    bets: dict[str, Any]


class PublicCorrection(_View):
    seq: int
    position: int
    before: Card | None
    after: Card | None
    reason: str


class PublicState(_View):
    table: str
    seq: int = Field(description="Of the latest event. The state can change between events")
    deal: int = Field(description="The latest deal to have started, or 0")
    phase: str = Field(description="idle, ready, dealing, held, ended, paused, setup or closed")
    turn: int = Field(description="How many turns are complete")
    cards: list[Card] = Field(description="In order from the soda")
    cases: dict[Rank, int] = Field(description="How many cards of each rank are out")
    tab: dict[Rank, str]
    beads: dict[Rank, list[Bead]] = Field(description="How each card of each rank came out")
    last_turn: PublicTurn | None = Field(description="The latest complete turn")
    last_three: list[Rank] | None = Field(description="The unseen ranks after turn 24")
    call: dict[str, Any] | None = Field(description="The call on offer on those")
    chances: dict[str, Any] | None
    betting_open: bool
    ranks_wanted: int = Field(description="Cards that were pulled and wait to be keyed in")
    outcome: Outcome | None
    missing: list[Card]
    alerts: list[PublicAlert]
    corrections: list[PublicCorrection]
    rules: dict[str, Any]
    rule_lines: list[str] = Field(description="The house rules in words")


def public_state(state: TableState, table: str) -> PublicState:
    outcome = None if state.deal.ready else state.deal.outcome
    return PublicState(
        table=table,
        seq=state.seq,
        deal=state.deal.number,
        phase=state.phase,
        betting_open=state.betting_open,
        ranks_wanted=state.sensors.ranks_wanted,
        outcome=outcome,
        alerts=[PublicAlert.model_validate(alert) for alert in state.alerts],
        corrections=[
            PublicCorrection.model_validate(c)
            for c in state.deal.corrections
            if not state.deal.ready
        ],
        **_card_fields(state.cards_shown, state.rules_shown, ended=outcome is not None),
    )


def with_log_failed(public: PublicState, message: str) -> PublicState:
    """The one thing that is shown without having been logged."""
    alert = PublicAlert(seq=None, code="log_failed", message=message, holds=True)
    changes = {"phase": "held", "betting_open": False, "alerts": [*public.alerts, alert]}
    return public.model_copy(update=changes)


@lru_cache(maxsize=1)
def _card_fields(cards: tuple[Card, ...], rules: HouseRules, *, ended: bool) -> dict[str, Any]:
    """The fields derived from the cards. Cached, since consecutive states often share them."""
    calling = not ended and calls.last_turn_pending(cards)
    return {
        "turn": len(deal.turns(cards)),
        "cards": list(cards),
        "cases": deal.cases(cards),
        "tab": deal.tab(cards),
        "beads": deal.beads(cards),
        "last_turn": _latest_turn(cards, rules),
        "last_three": calls.last_three(cards) if calling else None,
        "call": call_offer(cards, rules) if calling else None,
        "chances": chances(cards, rules) if cards and not ended else None,
        "missing": deal.missing(cards) if ended else [],
        "rules": _RULES.dump_python(rules, mode="json"),
        "rule_lines": describe(rules),
    }


def _latest_turn(cards: tuple[Card, ...], rules: HouseRules) -> PublicTurn | None:
    turns = deal.turns(cards)
    if not turns:
        return None
    turn = turns[-1]
    return PublicTurn(
        turn=turn.number,
        loser=turn.loser,
        winner=turn.winner,
        doublet=turn.doublet,
        bets=turn_outcomes(cards, turn.number, rules),
    )
