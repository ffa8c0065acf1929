"""The commented settings file, made from the settings models."""

import json
import textwrap
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from itertools import groupby

from pydantic.fields import FieldInfo

from faro_hw.game.settings import RulesSettings
from faro_hw.service.settings import all_settings

_WIDTH = 96
_HEADER = """\
# Settings for faro-hw. Give this file to a command with --config.
# A line that starts with # does nothing: take the # off a setting to change it.
# A relative path starts from this file's folder.
"""
_EXAMPLES = {
    "data": "data",
    "deck": "house.deck",
    "backup": "/media/usb/faro",
    "time_zone": "Europe/Paris",
    "camera.source": "rpicam",
    "camera.mains_hz": 50,
    "camera.shutter_us": 4000,
    "camera.gain": 2.0,
    "camera.awb_gains": [1.8, 1.6],
    "camera.lens_position": 5.0,
    "camera.usb_gain": 32,
    "camera.usb_white_balance_k": 4000,
    "camera.usb_focus": 40,
    "camera.corners": [[210, 90], [430, 90], [430, 390], [210, 390]],
    "box.port": "auto",
    "mqtt.broker": "mqtts://pit.local:8883",
    "mqtt.user": "main",
    "mqtt.password": "change me",
    "mqtt.password_file": "mqtt-password",
    "mqtt.ca_file": "ca.crt",
}


def settings_text(chosen: Mapping[str, object]) -> str:
    """Every setting with its description. Those not in `chosen` are commented out."""
    blocks = [_HEADER]
    chosen = {"version": 1, **chosen}
    for section, fields in groupby(all_settings().items(), lambda item: _split(item[0])[0]):
        if section:
            blocks.append(f"\n[{section}]\n")
        blocks += [_entry(name, field, chosen) for name, field in fields]
    return "\n".join(blocks)


def description_of(field: FieldInfo) -> str:
    return (field.description or "").rstrip(".") + "."


def default_of(name: str, field: FieldInfo) -> str | None:
    """As it is written in the file. None if the setting is unset, or depends on the machine."""
    section, key = _split(name)
    default = None if field.default_factory else field.default
    if section == "rules" and default is None:
        preset = files("faro_hw.defaults") / "rules" / f"{RulesSettings().preset}.toml"
        default = tomllib.loads(preset.read_text("utf-8"))[key]
    return None if default is None else _toml(default)


def _entry(name: str, field: FieldInfo, chosen: Mapping[str, object]) -> str:
    key, description = _split(name)[1], description_of(field)
    if name in chosen:
        line = f"{key} = {_toml(chosen[name])}"
    elif default := default_of(name, field):
        line = f"#{key} = {default}"
    else:
        line = f"#{key} = {_toml(_EXAMPLES[name])}"
        description += " For example:"
    comment = textwrap.fill(description, _WIDTH, initial_indent="# ", subsequent_indent="# ")
    return f"{comment}\n{line}\n"


def _split(name: str) -> tuple[str, str]:
    section, _, key = name.rpartition(".")
    return section, key


def _toml(value: object) -> str:
    """JSON spells text, numbers, booleans and lists as TOML does."""
    return json.dumps(value, ensure_ascii=False)
