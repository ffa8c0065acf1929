"""What the `audit` commands share: where the records come from, and the progress bar."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faro_common.errors import InputError
from faro_hw.cli.common.table_options import data_folder

if TYPE_CHECKING:
    from faro_hw.audit.log.segment import Progress, Redaction, Segment
    from faro_hw.audit.verify.result import Verification

Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The table's data folder, or a backup. By default, run's."),
]
BundleFile = Annotated[
    Path | None, typer.Argument(metavar="[BUNDLE.zip]", help="A bundle, in place of --data.")
]
Deal = Annotated[int, typer.Option(metavar="N", help="The deal's number.")]
Deals = Annotated[
    str | None, typer.Option("--deal", metavar="N[-M]", help="One deal or a range. By default all.")
]
KeyFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The table's public key, from `audit key`.")
]
CheckpointsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Payloads of the checkpoint topic, one a line.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_LONG_WORK_STEPS = 50_000


def deal_range(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:-|–|\.\.)\s*(\d{1,9})\s*)?", text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise InputError(f"--deal {text!r}: give a deal's number, such as 7, or a range, as 7-12.")
    return int(found[1]), int(found[2] or found[1])


@contextmanager
def open_records(
    data: Path | None, bundle: Path | None, deals: tuple[int, int] | None = None
) -> Iterator["Segment"]:
    """These deals of the log, or the whole of a bundle."""
    from faro_hw.audit.log.bundle import open_bundle
    from faro_hw.audit.log.reader import LogReader
    from faro_hw.audit.log.segment import log_segment

    if bundle is None:
        with closing(LogReader(data_folder(data))) as reader, log_segment(reader, deals) as segment:
            yield segment
    elif data is not None:
        raise InputError("Give either a bundle or --data, not both.")
    elif bundle.is_dir():
        raise InputError(f"{bundle}: a folder, not a bundle. For a data folder, use --data.")
    else:
        with open_bundle(bundle) as whole:
            yield whole


@contextmanager
def open_deal(data: Path | None, bundle: Path | None, deal: int) -> Iterator["Segment"]:
    from faro_hw.audit.log.segment import LogSegment

    with open_records(data, bundle, (deal, deal)) as segment:
        if isinstance(segment, LogSegment):
            segment.lead_in(deal)
        yield segment


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """With no terminal to draw on, long work prints a line for each tenth."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    bar = Bar(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", visible=False)
    shown = ("", 0)

    def show(doing: str, done: int, total: int) -> None:
        nonlocal shown
        percent = 100 * done // max(total, 1)
        if (doing, percent) == shown:
            return
        shown = (doing, percent)
        bar.update(task, description=doing, completed=done, total=total, visible=True)
        if bar.disable and total >= _LONG_WORK_STEPS and percent % 10 == 0:
            print(f"{doing}: {percent}%", file=sys.stderr)

    with bar if console.is_terminal else nullcontext():
        yield show


def print_lines(lines: Iterable[str], *, err: bool = False) -> None:
    from faro_hw.audit.wording import printable

    for line in lines:
        typer.echo(printable(line).rstrip(), err=err)


def exit_if_failed(verdict: "Verification") -> None:
    if verdict.fault:
        print_lines(verdict.lines(), err=True)
        raise typer.Exit(1)


def print_written(out: Path, redaction: "Redaction | None" = None) -> None:
    if redaction is None:
        holds = "contains the names of operators and players, and their bets"
    elif redaction.player is None:
        holds = "has no name and no bet"
    else:
        holds = f"has the name and the bets of {redaction.player}, and nobody else's"
    print_lines([f"Wrote {out}. It {holds}."])
