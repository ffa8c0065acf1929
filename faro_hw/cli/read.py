"""`faro-hw read`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from faro_hw.cli.common import table_options as options
from vision.errors import VisionError


def read(
    images: Annotated[
        list[str], typer.Argument(metavar="IMAGE...", help="Pictures of one card each.")
    ],
    deck: options.Deck = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line a picture.")] = False,
) -> None:
    """Read the card in each picture, or refuse it."""
    from vision.capture.picture_files import load_picture
    from vision.recognition.loading import load_reader
    from vision.recognition.stills import read_picture

    reader = load_reader(deck)
    failed = False
    for name in images:
        line: dict[str, object] = {"file": name, "card": None, "confidence": 0.0}
        try:
            reading = read_picture(reader, load_picture(Path(name)))
        except VisionError as error:
            # The other pictures are still read, and each keeps its line.
            typer.echo(f"faro-hw: {error}", err=True)
            failed = True
            if as_json and len(images) > 1:
                typer.echo(json.dumps(line | {"error": str(error)}))
            continue
        line |= {"card": reading.card, "confidence": round(reading.confidence, 3)}
        plain = f"{name}: {reading.card or 'refused'} ({reading.confidence:.2f})"
        typer.echo(json.dumps(line) if as_json else plain)
    if failed:
        raise typer.Exit(2)
