"""`faro-hw meter`."""

from typing import Annotated

import typer

from faro_hw.cli.common import table_options as options


def meter(
    context: typer.Context,
    config: options.Config = None,
    camera: options.Camera = None,
    data: options.Data = None,
    forget: Annotated[
        bool, typer.Option("--forget", help="Go back to automatic exposure, focus and colour.")
    ] = False,
) -> None:
    """Fix the camera's exposure, focus and white balance on the card in the window."""
    from faro_hw.commissioning.metering import meter_and_save
    from faro_hw.service.settings import load_settings
    from faro_hw.table.camera.controls import SavedControls

    settings = load_settings(config, options.overrides(context))
    if forget:
        SavedControls(settings.data, settings.camera).forget()
        typer.echo("The metering is forgotten, from the next time that the camera is opened.")
        return
    typer.echo("Metering. Keep hands out of the picture.", err=True)
    typer.echo(meter_and_save(settings).summary())
