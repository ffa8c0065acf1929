"""`faro-hw install`: the table as a service on Raspberry Pi OS."""

import os
from pathlib import Path
from typing import Annotated

import typer


def install(
    root: Annotated[
        Path,
        typer.Option(metavar="DIR", help="Set up a scratch folder, to see what would change."),
    ] = Path("/"),
) -> None:
    """Make the table a service that starts at boot. Settings and data that exist are kept."""
    from faro_hw.commissioning import installer

    # The service's user must be able to enter the folders that are made, whatever root's umask.
    os.umask(0o022)
    installer.install(root, typer.echo)
