"""The flags that say which table a command is about."""

import os
from pathlib import Path
from typing import Annotated

import typer

_CONFIG_VARIABLE = "FARO_HW_CONFIG"

Config = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", envvar=_CONFIG_VARIABLE, help="The settings. Flags override them."
    ),
]
Camera = Annotated[
    str | None,
    typer.Option(metavar="SOURCE", help="A USB camera (0), rpicam, a stream URL or a video."),
]
Deck = Annotated[
    Path | None,
    typer.Option("--deck", metavar="DECK", help="An enrolled deck, not the built-in reader."),
]
Box = Annotated[str | None, typer.Option(metavar="PORT", help="The box's serial port, or auto.")]
Broker = Annotated[
    str | None,
    typer.Option(metavar="mqtt://HOST:PORT", help="A broker, in place of the embedded one."),
]
Http = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Where the pages are served.")]
Table = Annotated[str | None, typer.Option(metavar="NAME", help="The table's name.")]
Data = Annotated[Path | None, typer.Option(metavar="DIR", help="The log's folder.")]
AsJson = Annotated[
    bool, typer.Option("--json", help="Print each event as a line of JSON, and nothing else.")
]

_SETTING_OF_FLAG = {
    "camera": "camera.source",
    "deck": "deck",
    "box": "box.port",
    "broker": "mqtt.broker",
    "http": "web.http",
    "table": "table",
    "data": "data",
}


def data_folder(data: Path | None, config: Path | None = None) -> Path:
    """The folder that `run` would use."""
    if data:
        return data.expanduser()
    from faro_hw.service.settings import load_settings

    named = config or os.environ.get(_CONFIG_VARIABLE)
    return load_settings(Path(named) if named else None).data


def overrides(context: typer.Context) -> dict[str, object]:
    """The command's flags, under the names of the settings that they override."""
    return {setting: context.params.get(flag) for flag, setting in _SETTING_OF_FLAG.items()}
