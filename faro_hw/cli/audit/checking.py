"""`faro-hw audit verify`, `key` and `stats`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faro_common.errors import InputError
from faro_hw.cli.audit import options

if TYPE_CHECKING:
    from faro_hw.audit.verify.pictures import ReadPicture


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

    against = verifier.Against(
        key=keys.read_public_key(key) if key else None,
        checkpoints=checkpoints,
        fingerprints=fingerprint or (),
        reader_of_deck=_reader_of_deck if reread else None,
    )
    with options.opened(data, bundle) as segment, options.progress_bar() as progress:
        verdict = verifier.verify(segment, against, progress)
    options.print_lines(verdict.lines())
    if verdict.fault:
        raise typer.Exit(1)


def key(data: options.Data = None) -> None:
    """Print the table's public key, for players and inspectors to keep."""
    from faro_hw.audit.log import database, keys

    with options.opened(data, None) as log:
        try:
            typer.echo(keys.public_pem(keys.public_from_hex(log.public_key)), nl=False)
        except ValueError as error:
            raise database.damaged(log.path, "its key cannot be read") from error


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
    from faro_hw.audit.stats import summary, tallies

    chosen = options.deal_range(deal)
    with options.opened(data, bundle, chosen) as segment, options.progress_bar() as progress:
        summaries = deals.summaries(segment, progress)
        counted = tallies.tally(
            s for s in summaries if not chosen or chosen[0] <= s.number <= chosen[1]
        )
    if not counted.outcomes:
        raise InputError(f"{segment.path}: it holds no {'such ' if chosen else ''}deal to test.")
    if out:
        from faro_hw.audit.stats.plots import save_plots

        save_plots(counted, summary.heading(counted), out)
    if as_json:
        typer.echo(json.dumps(summary.as_json(counted)))
    else:
        options.print_lines(summary.text_lines(counted))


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
