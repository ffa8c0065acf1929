"""An evening's closing slip, as one page to print."""

from collections.abc import Iterator
from decimal import Decimal

from faro_common.time_zones import zone_name
from faro_hw.audit import wording
from faro_hw.audit.evenings.figures import Figures, figures_of
from faro_hw.audit.evenings.reading import LoggedEvening
from faro_hw.audit.evenings.totals import evening_json
from faro_hw.audit.reports.page import TEMPLATES
from faro_hw.game.money import money_text
from faro_hw.records.format.evening import Evening


def slip_html(evening: LoggedEvening) -> str:
    totals, figures = evening.totals, figures_of(evening.totals)
    return TEMPLATES.get_template("slip.html").render(
        evening=evening,
        totals=totals,
        figures=figures,
        fields=evening_json(evening),
        checks=_checks(totals),
        warnings=list(_warnings(evening, figures)),
        zone=zone_name(totals.time_zone),
        when=lambda time: wording.time_text(time, totals.time_zone),
        money=lambda amount: money_text(amount).replace("-", "−"),
        wording=wording,
    )


def _checks(totals: Evening) -> dict[Decimal, list[int | str]]:
    """For each value, how many were counted at opening and at closing."""
    counts = [
        {stack.value: stack.number for stack in count.checks} if count else {}
        for count in (totals.opening, totals.closing)
    ]
    values = sorted({value for count in counts for value in count})
    return {value: [count.get(value, "") for count in counts] for value in values}


def _warnings(evening: LoggedEvening, figures: Figures) -> Iterator[str]:
    totals = evening.totals
    if evening.partial:
        yield "The bundle holds only a part of this evening, and these figures are of that part."
    if totals.records_lost:
        yield "The log was restored, and some of this evening's records may be missing."
    if totals.closing and totals.closing.book != figures.book:
        yield "A correction changed the payouts after the closing count. Count the bank again."
    if totals.booked and figures.basis != "book":
        yield "Some cash was not in the bet book, so only the two counts can give the win."
