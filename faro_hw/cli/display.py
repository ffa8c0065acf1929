"""`faro-hw display`: the display server alone, for a machine other than the table's."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from faro_common.errors import InputError
from faro_hw.cli.common.signals import interruption_flag


def display(
    broker: Annotated[
        str, typer.Option(metavar="mqtt://HOST:PORT", help="The broker that the tables publish to.")
    ],
    http: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where to serve. By default 127.0.0.1:8080."),
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show this table only, not all of them.")
    ] = None,
    user: Annotated[str | None, typer.Option(help="The name to give the broker.")] = None,
    password_file: Annotated[
        Path | None, typer.Option(help="A file whose first line is that user's password.")
    ] = None,
    ca_file: Annotated[
        Path | None, typer.Option(help="For mqtts://, the certificate that signed the broker's.")
    ] = None,
) -> None:
    """Serve the table display and the pit view from a broker, until interrupted."""
    from pydantic import ValidationError

    from faro_hw.mqtt.settings import MqttSettings
    from faro_hw.web.display.relay import Display
    from faro_hw.web.server import WebServer
    from faro_hw.web.settings import WebSettings

    try:
        mqtt = MqttSettings(broker=broker, user=user, password_file=password_file, ca_file=ca_file)
        web = WebSettings() if http is None else WebSettings(http=http)
    except ValidationError as error:
        fault = error.errors()[0]
        flags = "".join(f"--{field}: " for field in fault["loc"])
        raise InputError(flags + fault["msg"].removeprefix("Value error, ")) from None

    interrupted = interruption_flag()
    relay = Display(mqtt, broker, table)
    server = WebServer(web, relay.routes)
    with ExitStack() as running:
        for part in (relay, server):
            part.start()
            running.callback(part.stop)
        typer.echo(f"The display is at {server.url}/ and the pit at {server.url}/pit", err=True)
        while not interrupted.is_set():
            time.sleep(0.2)
            if not (server.alive and relay.alive):
                raise RuntimeError("A thread of the display server has died.")
