"""`faro-hw audit list`, `show` and `report`."""

import json
from collections import deque
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from faro_hw.cli.audit import options
from faro_hw.cli.table_options import data_folder


def list_(
    bundle: options.BundleFile = None,
    data: options.Data = None,
    last: Annotated[int, typer.Option(min=1, max=10**9, help="How many deals to list.")] = 50,
    as_json: options.AsJson = False,
) -> None:
    """List the latest deals."""
    from faro_hw.audit import deals
    from faro_hw.audit.log.reader import LogReader
    from faro_hw.audit.reports import text

    if bundle:
        with options.opened(data, bundle) as segment:
            listed = list(deque(deals.summaries(segment), maxlen=last))
    else:
        with closing(LogReader(data_folder(data))) as reader:
            listed = deals.list_deals(reader, limit=last)[::-1]
    if as_json:
        options.print_lines(json.dumps(text.summary_json(deal)) for deal in listed)
    else:
        options.print_lines(text.list_lines(listed))


def show(deal: options.Deal, bundle: options.BundleFile = None, data: options.Data = None) -> None:
    """Print one deal: its cards, tab, alerts, corrections and bet book."""
    from faro_hw.audit import deals
    from faro_hw.audit.reports import text

    with options.opened(data, bundle, deals.with_deal_before(deal)) as segment:
        options.print_lines(text.text_lines(deals.deal_in(segment, deal)))


def report(
    deal: options.Deal,
    out: Annotated[Path, typer.Option(metavar="REPORT.html", help="The page to write.")],
    bundle: options.BundleFile = None,
    data: options.Data = None,
    key: options.KeyFile = None,
    checkpoints: options.CheckpointsFile = None,
) -> None:
    """Write one deal as a printable page, with its pictures and the result of verifying it."""
    from faro_common.files import atomic_write
    from faro_hw.audit import deals
    from faro_hw.audit.log import keys
    from faro_hw.audit.reports.page import page
    from faro_hw.audit.verify import verifier

    against = verifier.Against(keys.read_public_key(key) if key else None, checkpoints)
    with options.opened(data, bundle, deals.with_deal_before(deal)) as segment:
        options.require_elsewhere(out, segment.path)
        with options.progress_bar() as progress:
            verdict = verifier.verify(segment, against, progress)
        html = page(segment, deals.deal_in(segment, deal), verdict)
    with atomic_write(out) as draft:
        draft.write_text(html, encoding="utf-8")
    options.tell_written(out)
    options.exit_if_failed(verdict)
