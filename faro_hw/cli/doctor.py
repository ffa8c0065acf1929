"""`faro-hw doctor`: which part is at fault, and what to do about it."""

import shutil
import sys
import textwrap

import typer

from faro_hw.cli.common import table_options as options

_COLOURS = {"ok": "green", "warning": "yellow", "FAILED": "red", "skipped": None}
_INDENT = " " * 18


def doctor(
    context: typer.Context,
    config: options.Config = None,
    camera: options.Camera = None,
    deck: options.Deck = None,
    box: options.Box = None,
    broker: options.Broker = None,
    table: options.Table = None,
    data: options.Data = None,
) -> None:
    """Check the camera, window, deck, box, lamps, buttons, broker, disk and clock in turn."""
    from faro_hw.commissioning.doctor.checks import run_checks
    from faro_hw.service.app import Devices
    from faro_hw.service.settings import load_settings

    settings = load_settings(config, options.overrides(context))
    person = _TerminalUser() if sys.stdin.isatty() else None
    failed = []
    for part, finding in run_checks(settings, Devices(), person):
        result = typer.style(f"{finding.result:<9}", fg=_COLOURS[finding.result])
        typer.echo(f"{part:<9}{result}{_wrapped(finding.message)}")
        if finding.result == "FAILED":
            failed.append(part)
    if failed:
        typer.echo(f"Failed: {', '.join(failed)}. Put the first right, and check again.", err=True)
        raise typer.Exit(1)


class _TerminalUser:
    def tell(self, message: str) -> None:
        typer.echo(_INDENT + message, err=True)

    def agrees(self, statement: str) -> bool:
        return typer.confirm(f"{_INDENT}{_wrapped(statement)} Is that so?", default=None, err=True)


def _wrapped(words: str) -> str:
    """In a pipe each part keeps to one line."""
    if not sys.stdout.isatty():
        return words
    width = max(40, shutil.get_terminal_size().columns - len(_INDENT))
    lines = textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False)
    return f"\n{_INDENT}".join(lines)
