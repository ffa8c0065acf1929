"""`faro-hw demo`: a simulated table, through the real recognizer, lamps, broker and log."""

import os
import secrets
import sys
import webbrowser
from typing import Annotated

import typer


def demo(
    loop: Annotated[bool, typer.Option("--loop", help="Deal on until interrupted.")] = False,
    cheat: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Show a cheat being caught: double, 53rd-card, put-back, swapped-pack, "
            "crooked-keeper, stacked or false-shuffle.",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeat the same shuffles.")] = None,
    turn_s: Annotated[
        float, typer.Option(min=0, max=60, help="Seconds for betting between turns.")
    ] = 1.0,
    browser: Annotated[bool, typer.Option(help="Open the display in a browser.")] = True,
) -> None:
    """Deal a simulated table. It needs no hardware, and keeps nothing."""
    from faro_hw.cli.common.runner import TableRunner, addresses
    from faro_hw.sim.cheats import cheat_named
    from faro_hw.sim.demo import Demo
    from faro_hw.sim.game_night import OPERATOR

    played = cheat_named(cheat) if cheat else None
    seed = secrets.randbelow(10**6) if seed is None else seed
    show, runner = Demo(seed, turn_s, loop=loop, cheat=played), TableRunner()
    typer.echo(f"Enrolling a drawn pack. The seed is {seed}.", err=True)
    with show.running(runner.on_event):
        typer.echo(addresses(show.service))
        typer.echo(f"Sign in to the console as {OPERATOR.name}, with the PIN {show.pin}")
        if played:
            typer.echo(f"The cheat: {played.story}")
        if browser and _has_desktop():
            webbrowser.open(show.service.web_url)
        runner.supervise_until(show.service, lambda: show.finished)
        results = [] if runner.interrupted.is_set() else show.results()
    for _, line in results:
        typer.echo(line)
    raise typer.Exit(0 if all(passed for passed, _ in results) else 1)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the demo's own terminal."""
    on_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return bool(on_screen) and sys.stdout.isatty()
