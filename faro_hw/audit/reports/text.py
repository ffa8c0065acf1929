"""One deal in words, for both `audit show` and the HTML report."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from faro_common.time_zones import local_time, zone_name
from faro_hw.audit import wording
from faro_hw.audit.deals import DealSummary
from faro_hw.audit.stored_deal import StoredCorrection, StoredDeal
from faro_hw.game import deal as dealing
from faro_hw.game.book.entries import DealFollowed
from faro_hw.game.money import NOTHING, money_text
from faro_hw.game.settling import HOCK_TURN
from faro_hw.records.format.commands import Resolve
from faro_hw.records.format.values import Setup


class TimelineItem(NamedTuple):
    time: str
    text: str
    picture: str | None = None


class PlayerResult(NamedTuple):
    player: str
    net: Decimal
    balance: Decimal


def details(deal: StoredDeal) -> dict[str, str]:
    carried = deal.opening.carried
    setup = carried.setup
    doubt = "" if deal.opening.clock_trusted else ", by a clock that was not known to be right"
    absent = [part for part in ("camera", "box") if part in set(setup.parts) - set(carried.present)]
    started, ended = (
        time and wording.time_text(time, deal.time_zone) for time in (deal.started, deal.ended)
    )
    dealers = ", then ".join(map(wording.operator_text, deal.dealers))
    hashes = {"Code": setup.code_sha256, "Models": setup.models_sha256}
    return {
        "Outcome": wording.ending_text(deal.outcome, dealing.missing(deal.cards)),
        "Started": f"{started}{doubt}",
        "Ended": ended if ended and deal.outcome else "no",
        "Time zone": _zone_text(deal),
        "Dealer": "left out" if deal.redaction else dealers or wording.dealer_text(None),
        "House rules": deal.rules.name,
        "Parts": ", ".join(p + " (not answering)" * (p in absent) for p in setup.parts) or "none",
        "Read by": _reader_text(setup),
        "Software": setup.software or "not recorded",
        **{name: f"SHA-256 {sha256}" for name, sha256 in hashes.items() if sha256},
    }


def turn_time(deal: StoredDeal, turn: int) -> str:
    """When its last card showed. The soda is turn 0, and the hock follows the last turn."""
    known = [time for time in deal.times[max(2 * turn - 1, 0) : 2 * turn + 1] if time]
    return wording.clock_text(known[-1], deal.time_zone) if known else ""


def results(deal: StoredDeal) -> list[PlayerResult]:
    """The bank's result is the opposite of their sum."""
    nets = dict.fromkeys(deal.balances, NOTHING)
    for line in deal.state.book.ledger:
        nets[line.player] = nets.get(line.player, NOTHING) - line.to_bank
    return [PlayerResult(name, net, deal.balances.get(name, NOTHING)) for name, net in nets.items()]


def bank_result(deal: StoredDeal) -> Decimal | None:
    """None if other players are left out."""
    return None if deal.redaction else -sum((each.net for each in results(deal)), NOTHING)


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
        "Staff and set-up": [
            TimelineItem(entry.time, wording.staff_text(entry.record) or "") for entry in deal.staff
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
    zone = zone_name(deals[-1].time_zone)
    yield f"  Deal  {'Started':<20}  Outcome    Cards  Alerts  Corrections"
    for deal in deals:
        started = f"{local_time(deal.started, zone):%Y-%m-%d %H:%M:%S}"
        started += "?" * (not deal.clock_trusted)
        counts = f"{len(deal.cards):>5}  {deal.alerts:>6}  {len(deal.corrections):>11}"
        yield f"{deal.number:>6}  {started:<20}  {deal.outcome or 'open':<9}  {counts}"
    yield f"Times are in {zone}."
    if not all(deal.clock_trusted for deal in deals):
        yield "? The table's clock was not known to be right."


def text_lines(deal: StoredDeal) -> Iterator[str]:
    yield f"Deal {deal.number} at table {deal.table}"
    yield from (f"  {name:<12} {value}" for name, value in details(deal).items())
    yield from ("", "Cards (* on an operator's word)")
    shown = [f"{c.card}{'*' * (c.source == 'operator')}".ljust(3) for c in deal.counted]
    for soda in shown[:1]:
        yield f"  soda     {soda:<31}{turn_time(deal, 0)}"
    for turn, at in enumerate(range(1, min(len(shown), dealing.PACK_SIZE - 1), 2), start=1):
        words = "  ".join(
            f"{card} {verb}"
            for card, verb in zip(shown[at:], _turn_verbs(deal, turn), strict=False)
        )
        yield f"  turn {turn:>2}  {words:<31}{turn_time(deal, turn)}"
    for hock in shown[dealing.PACK_SIZE - 1 :]:
        yield f"  hock     {hock:<31}{turn_time(deal, HOCK_TURN)}"
    yield from ("", "Tab")
    yield "  " + "  ".join(f"{rank} {marks}" for rank, marks in dealing.tab(deal.cards).items())
    for heading, listed in timeline(deal).items():
        if listed:
            yield from ("", heading)
            for item in listed:
                yield f"  {wording.clock_text(item.time, deal.time_zone)}  {item.text}"
    if players := results(deal):
        yield from ("", "Results of this deal", f"  {'Result':>10}  {'In hand':>10}")
        for name, net, balance in players:
            yield f"  {money_text(net):>10}  {money_text(balance):>10}  {name}"
        if (bank := bank_result(deal)) is not None:
            yield f"  {money_text(bank):>10}  {'':>10}  The bank"


def _zone_text(deal: StoredDeal) -> str:
    name = zone_name(deal.time_zone)
    return name if name == deal.time_zone else f"{name}, this machine's: the table's is not known"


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
            cleared = wording.clock_text(alert.cleared_time, deal.time_zone)
            text += f"At {cleared} {answer or 'it cleared.'}"
        yield TimelineItem(alert.time, text, raised.sighting.picture if raised.sighting else None)
