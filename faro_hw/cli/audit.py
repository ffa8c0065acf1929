"""`faro-hw audit`: the commands on the log."""

import json
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faro_common.errors import InputError
from faro_common.files import atomic_write
from faro_hw.cli import evenings, keeping
from faro_hw.cli.common import audit_options as options
from faro_hw.cli.common.table_options import data_folder

if TYPE_CHECKING:
    from faro_hw.audit.verify.pictures import ReadPicture

app = typer.Typer(help="Read, verify and keep the audit log.", no_args_is_help=True)


@app.command("list")
def list_deals(
    bundle: options.BundleFile = None,
    data: options.Data = None,
    last: Annotated[int, typer.Option(min=1, max=10**9, help="How many deals to list.")] = 50,
    as_json: options.AsJson = False,
) -> None:
    """Verify the latest deals, and list them."""
    from faro_hw.audit import deals
    from faro_hw.audit.log.reader import LogReader
    from faro_hw.audit.reports import text
    from faro_hw.audit.verify.verifier import require_verified

    found: Iterable[deals.DealSummary | deals.UnverifiedDeal]
    with options.progress_bar() as progress:
        if bundle:
            with options.open_records(data, bundle) as segment:
                require_verified(segment, progress)
                found = deque(deals.summaries(segment), maxlen=last)
        else:
            with closing(LogReader(data_folder(data))) as reader:
                found = deals.list_deals(reader, limit=last, progress=progress)[::-1]
    listed = [deal for deal in found if isinstance(deal, deals.DealSummary)]
    failed = [deal for deal in found if isinstance(deal, deals.UnverifiedDeal)]
    if as_json:
        options.print_lines(json.dumps(text.summary_json(deal)) for deal in listed)
    elif listed or not failed:
        options.print_lines(text.list_lines(listed))
    options.print_lines((f"Deal {d.number} does not verify. {d.why}" for d in failed), err=True)
    if failed:
        raise typer.Exit(1)


@app.command()
def show(deal: options.Deal, bundle: options.BundleFile = None, data: options.Data = None) -> None:
    """Verify one deal, and print its cards, tab, alerts, corrections and bet book."""
    from faro_hw.audit import deals
    from faro_hw.audit.log.reader import LogReader
    from faro_hw.audit.reports import text
    from faro_hw.audit.verify.verifier import require_verified

    if bundle:
        with options.open_records(data, bundle) as segment, options.progress_bar() as progress:
            require_verified(segment, progress)
            stored = deals.deal_in(segment, deal)
    else:
        with closing(LogReader(data_folder(data))) as reader:
            stored = deals.load_deal(reader, deal)
    options.print_lines(text.text_lines(stored))


@app.command()
def report(
    deal: options.Deal,
    out: Annotated[Path, typer.Option(metavar="REPORT.html", help="The page to write.")],
    bundle: options.BundleFile = None,
    data: options.Data = None,
    key: options.KeyFile = None,
    checkpoints: options.CheckpointsFile = None,
) -> None:
    """Write one deal as a printable page, with its pictures and the result of verifying it."""
    from faro_hw.audit import deals
    from faro_hw.audit.backup.overwriting import require_replaceable
    from faro_hw.audit.log import keys
    from faro_hw.audit.reports.page import page
    from faro_hw.audit.verify import verifier

    against = verifier.Evidence(keys.read_public_key(key) if key else None, checkpoints)
    require_replaceable(out)
    with options.open_deal(data, bundle, deal) as segment:
        with options.progress_bar() as progress:
            verdict = verifier.verify(segment, against, progress)
        html = page(segment, deals.deal_in(segment, deal), verdict)
    with atomic_write(out) as draft:
        draft.write_text(html, encoding="utf-8")
    options.print_written(out, segment.redaction)
    options.exit_if_failed(verdict)


@app.command()
def verify(
    bundle: options.BundleFile = None,
    data: options.Data = None,
    key: options.KeyFile = None,
    checkpoints: options.CheckpointsFile = None,
    fingerprint: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="One that the display showed.")
    ] = None,
    reread: Annotated[bool, typer.Option("--reread", help="Read the pictures again.")] = False,
) -> None:
    """Check the chain, signatures and pictures, and replay the rules and the bet book."""
    from faro_hw.audit.log import keys
    from faro_hw.audit.verify import verifier

    against = verifier.Evidence(
        key=keys.read_public_key(key) if key else None,
        checkpoints=checkpoints,
        fingerprints=fingerprint or (),
        reader_of_deck=_reader_of_deck if reread else None,
    )
    with options.open_records(data, bundle) as segment, options.progress_bar() as progress:
        verdict = verifier.verify(segment, against, progress)
    options.print_lines(verdict.lines())
    if verdict.fault:
        raise typer.Exit(1)


@app.command()
def key(data: options.Data = None) -> None:
    """Print the table's public key, for players and inspectors to keep."""
    from faro_hw.audit.log import database, keys

    with options.open_records(data, None) as log:
        try:
            typer.echo(keys.public_pem(keys.public_from_hex(log.public_key)), nl=False)
        except ValueError as error:
            raise database.damaged(log.path, "its key cannot be read") from error


@app.command()
def stats(
    bundle: options.BundleFile = None,
    data: options.Data = None,
    deal: options.Deals = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PLOTS.png", help="Draw plots, as PNG, SVG or PDF.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Test the shuffles against honest ones, and count corrections by operator."""
    from faro_hw.audit import deals
    from faro_hw.audit.backup.overwriting import require_replaceable
    from faro_hw.audit.stats import significance, tallies
    from faro_hw.audit.verify.verifier import require_verified

    chosen = options.deal_range(deal)
    if out:
        require_replaceable(out)
    with options.open_records(data, bundle, chosen) as segment, options.progress_bar() as progress:
        require_verified(segment, progress)
        summaries = deals.summaries(segment, progress)
        counted = tallies.tally(
            s for s in summaries if not chosen or chosen[0] <= s.number <= chosen[1]
        )
    if not counted.outcomes:
        raise InputError(f"{segment.path}: it holds no {'such ' if chosen else ''}deal to test.")
    if out:
        from faro_hw.audit.stats.plots import save_plots

        save_plots(counted, significance.heading(counted), out)
    if as_json:
        typer.echo(json.dumps(significance.as_json(counted)))
    else:
        options.print_lines(significance.text_lines(counted))


@app.command()
def export(
    out: Annotated[
        Path, typer.Option(metavar="BUNDLE.zip", help="A name ending in .csv gives a spreadsheet.")
    ],
    data: options.Data = None,
    deal: options.Deals = None,
    public: Annotated[bool, typer.Option("--public", help="Leave out every name and bet.")] = False,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Leave out everyone but this player.")
    ] = None,
) -> None:
    """Export deals as a bundle that verifies by itself, or as CSV."""
    from faro_hw.audit.backup.exporting import export_bundle
    from faro_hw.audit.backup.overwriting import require_replaceable
    from faro_hw.audit.redaction import redacted
    from faro_hw.audit.reports.spreadsheet import write_csv
    from faro_hw.audit.verify.verifier import require_verified

    if public and player is not None:
        raise InputError("Give either --public or --player, not both.")
    chosen, verdict = options.deal_range(deal), None
    with options.open_records(data, None, chosen) as whole, options.progress_bar() as progress:
        segment = redacted(whole, player, progress) if public or player is not None else whole
        if out.suffix.lower() == ".csv":
            require_replaceable(out)
            if not segment.redaction:
                require_verified(segment, progress)
            write_csv(segment, out, progress)
        else:
            verdict = export_bundle(segment, out, progress)
    options.print_written(out, segment.redaction)
    if verdict:
        options.exit_if_failed(verdict)


@app.command()
def software() -> None:
    """Print the hashes of this installation, to compare with those that a deal logged."""
    from faro_hw.service.software import code_sha256, models_sha256

    options.print_lines([f"Code    SHA-256 {code_sha256()}", f"Models  SHA-256 {models_sha256()}"])


app.command()(evenings.summary)
app.command()(evenings.slip)
app.command()(keeping.backup)
app.command()(keeping.restore)
app.command()(keeping.accept_loss)
app.command()(keeping.prune)


def _reader_of_deck(deck: bytes | None) -> "ReadPicture":
    import cv2
    import numpy as np

    from vision.enrollment.deck import Deck
    from vision.recognition.loading import reader_of
    from vision.recognition.stills import read_picture

    reader = reader_of(Deck.from_bytes(deck, "The logged deck") if deck else None)

    def read(jpeg: bytes) -> str | None:
        image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        return None if image is None else read_picture(reader, image).card

    return read
