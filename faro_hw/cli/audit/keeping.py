"""`faro-hw audit export`, `backup` and `prune`."""

from pathlib import Path
from typing import Annotated

import typer

from faro_hw.cli.audit import options
from faro_hw.cli.table_options import data_folder


def export(
    out: Annotated[
        Path, typer.Option(metavar="BUNDLE.zip", help="A name ending in .csv gives a spreadsheet.")
    ],
    data: options.Data = None,
    deal: options.Deals = None,
) -> None:
    """Export deals as a bundle that verifies by itself, or as CSV."""
    from faro_hw.audit.backup.pruning import require_no_pruned_pictures
    from faro_hw.audit.log.bundle import open_bundle, write_bundle
    from faro_hw.audit.reports.spreadsheet import write_csv
    from faro_hw.audit.verify.verifier import verify

    chosen = options.deal_range(deal)
    with options.opened(data, None, chosen) as segment, options.progress_bar() as progress:
        options.require_elsewhere(out, segment.path)
        require_no_pruned_pictures(out, segment)
        if out.suffix.lower() == ".csv":
            write_csv(segment, out, progress)
            verdict = verify(segment, progress=progress)
        else:
            write_bundle(segment, out, progress)
            with open_bundle(out) as bundle:
                verdict = verify(bundle, progress=progress)
    options.tell_written(out)
    options.exit_if_failed(verdict)


def backup(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder, or an earlier backup.")],
    data: options.Data = None,
    with_key: Annotated[
        bool, typer.Option("--with-key", help="Copy the signing key too. Lock that copy away.")
    ] = False,
) -> None:
    """Copy the log, even while the table runs."""
    from faro_hw.audit.backup import copying

    options.tell_written(copying.backup(data_folder(data), out, with_key=with_key))
    if with_key:
        typer.echo("The signing key is with it. Whoever has that can sign as this table.")
    else:
        typer.echo("A table can carry on from it only with its signing key: see --with-key.")


def prune(
    through_deal: Annotated[int, typer.Option(min=1, metavar="N", help="The last to be pruned.")],
    out: Annotated[Path, typer.Option(metavar="BUNDLE.zip", help="Where the pictures are kept.")],
    data: options.Data = None,
) -> None:
    """Export old deals, then drop their pictures from the log. Stop the table first."""
    from faro_hw.audit.backup import pruning

    data = data_folder(data)
    options.require_elsewhere(out, data)
    with options.progress_bar() as progress:
        pruned = pruning.prune(data, through_deal, out, progress)
    options.tell_written(out)
    if pruned.verdict.fault:
        typer.echo("It does not verify, so nothing was pruned.", err=True)
    options.exit_if_failed(pruned.verdict)
    typer.echo(f"Pruned {pruned.pictures:,} pictures. That bundle is now their only copy.")
