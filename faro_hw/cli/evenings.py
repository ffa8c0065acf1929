"""`faro-hw audit summary` and `slip`: the figures of evenings."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from faro_common.errors import InputError
from faro_common.files import atomic_write
from faro_hw.cli.common import audit_options as options

if TYPE_CHECKING:
    from faro_hw.audit.evenings.reading import LoggedEvening
    from faro_hw.audit.log.segment import Progress

_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_DATE_SEPARATORS = str.maketrans("-/.,", "    ")

_Source = tuple[Path | None, Path | None]
"""A data folder, or a bundle."""


class TotalsBy(StrEnum):
    date = "date"
    dealer = "dealer"
    table = "table"


def summary(
    bundles: Annotated[
        list[Path] | None, typer.Argument(metavar="[BUNDLE.zip]...", help="Bundles to include.")
    ] = None,
    data: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A table's data folder or backup. It can be repeated."),
    ] = None,
    since: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="The first day, as 2027-01-31.")
    ] = None,
    until: Annotated[str | None, typer.Option("--to", metavar="DATE", help="The last day.")] = None,
    by: Annotated[
        TotalsBy | None, typer.Option(case_sensitive=False, help="Give only these totals.")
    ] = None,
    as_json: options.AsJson = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write a spreadsheet instead.")
    ] = None,
) -> None:
    """List the evenings of one or more tables, with totals by date, dealer and table."""
    from faro_hw.audit.backup.overwriting import require_replaceable
    from faro_hw.audit.evenings import totals
    from faro_hw.audit.reports.spreadsheet import write_summary
    from faro_hw.audit.reports.summary import summary_lines

    first, last = _date("--from", since) or date.min, _date("--to", until) or date.max
    if first > last:
        raise InputError(f"--from {first} is after --to {last}.")
    if out and (as_json or out.suffix.lower() != ".csv"):
        raise InputError("--out writes CSV: give it a name that ends in .csv, and no --json.")
    if out:
        require_replaceable(out)
    evenings = [each for each in _read(data, bundles) if first <= totals.date_of(each) <= last]
    grouping = cast("totals.Grouping | None", by and by.value)
    if not (out or as_json):
        options.print_lines(summary_lines(evenings, grouping))
        return
    rows = totals.totals_json(evenings, grouping) if by else map(totals.evening_json, evenings)
    if out:
        if not (listed := list(rows)):
            raise InputError("There is nothing to write: no evening, or no deal, in those dates.")
        write_summary(listed, out)
        options.print_lines([f"Wrote {out}."])
    else:
        options.print_lines(map(json.dumps, rows))


def slip(
    out: Annotated[Path, typer.Option(metavar="SLIP.html", help="The page to write.")],
    bundle: options.BundleFile = None,
    data: options.Data = None,
    deal: Annotated[
        int | None,
        typer.Option(metavar="N", help="Any deal of the evening. By default, the last to close."),
    ] = None,
) -> None:
    """Write an evening's closing slip as a printable page."""
    from faro_hw.audit.backup.overwriting import require_replaceable
    from faro_hw.audit.reports.slip import slip_html

    require_replaceable(out)
    with options.progress_bar() as progress:
        evenings = _read_one((data, bundle), progress)
    if deal is None:
        found = [each for each in evenings if each.closed] or evenings
    else:
        found = [each for each in evenings if each.totals.has_deal(deal)]
    if not found:
        raise InputError(f"There is no evening that has deal {deal}. See `faro-hw audit list`.")
    with atomic_write(out) as draft:
        draft.write_text(slip_html(found[-1]), encoding="utf-8")
    options.print_lines([f"Wrote {out}."])


def _read(folders: Sequence[Path] | None, bundles: Sequence[Path] | None) -> list["LoggedEvening"]:
    """Several sources are read side by side, since a bundle or an older log is read whole."""
    from concurrent.futures import ProcessPoolExecutor

    from faro_hw.audit.evenings.totals import merged

    sources: list[_Source] = [(path, None) for path in folders or ()]
    sources += [(None, path) for path in bundles or ()]
    if len(sources) <= 1:
        with options.progress_bar() as progress:
            return merged(_read_one(sources[0] if sources else (None, None), progress))
    evenings = []
    with ProcessPoolExecutor(min(len(sources), os.cpu_count() or 1)) as pool:
        results = pool.map(_read_one, sources)
        with options.progress_bar() as progress:
            for done, found in enumerate(results, start=1):
                evenings += found
                progress("Adding up", done, len(sources))
    return merged(evenings)


def _read_one(source: _Source, progress: "Progress | None" = None) -> list["LoggedEvening"]:
    from faro_hw.audit.evenings.reading import evenings_in
    from faro_hw.audit.log.segment import no_progress

    with options.open_records(*source) as segment:
        return evenings_in(segment, progress or no_progress)


def _date(flag: str, typed: str | None) -> date | None:
    if typed is None:
        return None
    readings = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            readings.add(datetime.strptime(typed.translate(_DATE_SEPARATORS).strip(), form).date())
    if len(readings) == 1:
        return readings.pop()
    cause = f"could be {' or '.join(map(str, sorted(readings)))}" if readings else "is not a date"
    raise InputError(f"{flag} {typed!r} {cause}. Write it as year-month-day, such as 2027-01-31.")
