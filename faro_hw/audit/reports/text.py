"""One deal in words, for both `audit show` and the HTML report."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from faro_hw.audit import wording
from faro_hw.audit.deals import DealSummary, StoredCorrection, StoredDeal
from faro_hw.game import deal as dealing
from faro_hw.game.book.entries import DealFollowed
from faro_hw.game.book.payouts import payouts
from faro_hw.records.format.commands import Resolve
from faro_hw.records.format.values import Setup


class TimelineItem(NamedTuple):
    time: str
    text: str
    picture: str | None = None


def details(deal: StoredDeal) -> dict[str, str]:
    carried = deal.opening.carried
    setup = carried.setup
    doubt = "" if deal.opening.clock_trusted else ", by a clock that was not known to be right"
    absent = [part for part in ("camera", "box") if part in set(setup.parts) - set(carried.present)]
    return {
        "Outcome": wording.ending_text(deal.outcome, dealing.missing(deal.cards)),
        "Started": f"{wording.time_text(deal.started)} UTC{doubt}",
        "Ended": f"{wording.time_text(deal.ended)} UTC" if deal.ended and deal.outcome else "no",
        "Operator": wording.operator_text(deal.operator),
        "House rules": deal.rules.name,
        "Parts": ", ".join(p + " (not answering)" * (p in absent) for p in setup.parts) or "none",
        "Read by": _reader_text(setup),
        "Software": setup.software or "not recorded",
    }


def timeline(deal: StoredDeal) -> dict[str, list[TimelineItem]]:
    """Under each heading, in the order logged."""
    return {
        "Alerts": list(_alerts(deal)),
        "Corrections": list(map(_correction, deal.corrections)),
        "Other commands": [
            TimelineItem(time, did)
            for time, command in deal.commands
            if not isinstance(command.action, Resolve) and (did := wording.command_text(command))
        ],
        "Restarts": [
            TimelineItem(
                time, f"Software {setup.software}. From here, read by {_reader_text(setup)}."
            )
            for time, setup in deal.restarts
        ],
        "Bet book": [
            TimelineItem(time, wording.booking_text(entry))
            for time, entry in deal.bookings
            if not isinstance(entry, DealFollowed)
        ],
    }


def summary_json(deal: DealSummary) -> dict[str, Any]:
    return {
        "deal": deal.number,
        "started": deal.started,
        "clock_trusted": deal.clock_trusted,
        "outcome": deal.outcome,
        "cards": deal.cards,
        "alerts": deal.alerts,
        "corrections": len(deal.corrections),
    }


def list_lines(deals: Sequence[DealSummary]) -> Iterator[str]:
    if not deals:
        yield "No deal has been started."
        return
    yield "  Deal  Started (UTC)         Outcome    Cards  Alerts  Corrections"
    for deal in deals:
        started = wording.time_text(deal.started) + "?" * (not deal.clock_trusted)
        counts = f"{len(deal.cards):>5}  {deal.alerts:>6}  {len(deal.corrections):>11}"
        yield f"{deal.number:>6}  {started:<20}  {deal.outcome or 'open':<9}  {counts}"
    if not all(deal.clock_trusted for deal in deals):
        yield "? The table's clock was not known to be right."


def text_lines(deal: StoredDeal) -> Iterator[str]:
    yield f"Deal {deal.number} at table {deal.table}"
    yield from (f"  {name:<12} {value}" for name, value in details(deal).items())
    yield from ("", "Cards (* on an operator's word)")
    shown = [f"{c.card}{'*' * (c.source == 'operator')}".ljust(3) for c in deal.counted]
    for soda in shown[:1]:
        yield f"  soda     {soda}"
    for turn, at in enumerate(range(1, min(len(shown), dealing.PACK_SIZE - 1), 2), start=1):
        yield f"  turn {turn:>2}  " + "  ".join(
            f"{card} {verb}"
            for card, verb in zip(shown[at:], _turn_verbs(deal, turn), strict=False)
        )
    for hock in shown[dealing.PACK_SIZE - 1 :]:
        yield f"  hock     {hock}"
    yield from ("", "Tab")
    yield "  " + "  ".join(f"{rank} {marks}" for rank, marks in dealing.tab(deal.cards).items())
    for heading, listed in timeline(deal).items():
        if listed:
            yield from ("", heading)
            yield from (f"  {wording.time_text(item.time)[11:]}  {item.text}" for item in listed)
    if players := payouts(deal.state.book)["players"]:
        yield from ("", "Checks in hand afterwards")
        yield from (f"  {player['balance']:>10}  {player['player']}" for player in players)


def _reader_text(setup: Setup) -> str:
    if "camera" not in setup.parts:
        return "an operator"
    if setup.deck is None:
        return "the built-in reader"
    return f"the deck {setup.deck_name or 'file'}, SHA-256 {setup.deck}"


def _turn_verbs(deal: StoredDeal, turn: int) -> tuple[str, str]:
    doublet = any(played.doublet for played in dealing.turns(deal.cards)[turn - 1 : turn])
    return ("and  ", "make a doublet") if doublet else ("loses", "wins")


def _correction(made: StoredCorrection) -> TimelineItem:
    text = f"{wording.correction_text(made.change)} By {wording.operator_text(made.operator)}."
    return TimelineItem(made.time, text, made.picture)


def _alerts(deal: StoredDeal) -> Iterator[TimelineItem]:
    for alert in deal.alerts:
        raised = alert.raised
        text = f"{wording.code_text(raised.code).capitalize()}: {raised.message} "
        if alert.cleared_time is None:
            text += "It was still open when the deal was left."
        else:
            answer = alert.answer and wording.command_text(alert.answer)
            text += f"At {wording.time_text(alert.cleared_time)[11:]} {answer or 'it cleared.'}"
        yield TimelineItem(alert.time, text, raised.sighting.picture if raised.sighting else None)
