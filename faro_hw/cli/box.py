"""`faro-hw box`: live readings, calibration and firmware."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from faro_common.errors import InputError

if TYPE_CHECKING:
    from firmware_bridge.messages import Heartbeat, Report

app = typer.Typer()

Port = Annotated[
    str | None,
    typer.Option("--port", "--box", help="The box's serial port. By default it is found on USB."),
]

_THICKNESS_WORDS = {"one": "one card", "two": "TWO CARDS", "unsure": "unsure"}


@app.callback(invoke_without_command=True)
def box(context: typer.Context, port: Port = None) -> None:
    """Show the dealing box's live readings, calibrate it, or flash its firmware."""
    if context.invoked_subcommand is None:
        with suppress(KeyboardInterrupt):
            _watch(_chosen_port(context, port))


@app.command()
def calibrate(context: typer.Context, port: Port = None) -> None:
    """Teach the box the thickness of this pack's cards."""
    from firmware_bridge.session import PULLS, Session

    with Session(_chosen_port(context, port)) as session:
        session.skip_backlog()
        typer.echo(f"Load the pack, shut the lid and pull {PULLS} cards, one at a time.", err=True)
        calibration = session.calibrate(
            lambda pulls, counts: typer.echo(f"{pulls:2} of {PULLS}: {counts} counts", err=True)
        )
    typer.echo(f"Stored in the box: one card is {calibration.card_counts} counts.")


@app.command()
def flash(context: typer.Context, port: Port = None) -> None:
    """Put the firmware on the box's Arduino Nano, in place of whatever it holds."""
    from firmware_bridge import flasher
    from firmware_bridge.session import Session

    device = flasher.only_nano(_chosen_port(context, port))
    flasher.flash(device)
    with Session(device) as session:
        session.skip_backlog()
    typer.echo(f"The firmware is on {device}, and the box answers.")


def _chosen_port(context: typer.Context, port: str | None) -> str:
    """The option may come before the subcommand or after it."""
    from firmware_bridge.settings import AUTO

    if port is None and context.parent is not None:
        port = context.parent.params.get("port")
    if port == "":
        raise InputError("--port is empty. Name a port such as /dev/ttyUSB0, or leave it out.")
    return port or AUTO


def _watch(port: str) -> None:
    from rich.console import Console
    from rich.live import Live

    from firmware_bridge.session import Session

    console = Console(highlight=False, markup=False)
    with Session(port) as session, Live(console=console, auto_refresh=False) as live:
        typer.echo("Handle the box to see what it feels. Ctrl-C ends.", err=True)
        while True:
            event = session.next_event()
            if isinstance(event, bool):
                console.print("The box answers." if event else "The box is lost.")
            elif event is not None:
                console.print(_report_line(event))
            live.update(
                _readings(session.port.heartbeat, session.port.damaged_frames), refresh=True
            )


def _report_line(report: "Report") -> str:
    line = f"{report.number:5}  {report.kind.replace('_', ' ')}"
    if report.thickness is None:
        return line
    return f"{line}: {_THICKNESS_WORDS[report.thickness]}, {report.counts} counts"


def _readings(heartbeat: "Heartbeat | None", damaged_frames: int) -> str:
    from firmware_bridge.messages import Inputs

    if heartbeat is None:
        return "\nNo readings.\n"
    inputs = Inputs(heartbeat.inputs)
    inner = "covered" if Inputs.INNER_BEAM_COVERED in inputs else "clear"
    outer = "covered" if Inputs.OUTER_BEAM_COVERED in inputs else "clear"
    calibration = (
        f"{heartbeat.card_counts} counts, from a rest of {heartbeat.calibrated_rest_counts}"
        if heartbeat.card_counts
        else "not calibrated"
    )
    return (
        f"\nBeams     inner {inner}, outer {outer}"
        f"\nLid       {'open' if Inputs.LID_OPEN in inputs else 'shut'}"
        f"\nPack      {'in' if Inputs.LOADED in inputs else 'none'}"
        f"\nLever     {heartbeat.lever_counts} counts, resting at {heartbeat.rest_counts}"
        f"\nOne card  {calibration}"
        f"\nLine      {damaged_frames} damaged frames\n"
    )
