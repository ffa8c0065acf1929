"""The settings file and the flags that override it, as one validated, frozen value."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from faro_common.errors import InputError
from faro_common.models import Frozen
from faro_common.time_zones import checked_zone
from faro_hw.audit.log.folder import default_data
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.game.settings import RulesSettings
from faro_hw.mqtt.settings import MqttSettings
from faro_hw.mqtt.topics import TableName
from faro_hw.table.camera.packs import Packs
from faro_hw.table.settings import TimingSettings
from faro_hw.web.settings import WebSettings
from firmware_bridge.settings import BoxSettings
from vision.settings import CameraSettings, Corners, kind_of_source

if TYPE_CHECKING:
    from vision.enrollment.deck import Deck

MAX_BYTES = 256 * 1024
FREE_PORTS = {"mqtt.embedded_port": 0, "web.http": "127.0.0.1:0"}
"""Overrides for a table that must not take the ports of a real one."""

_PATHS = ("data", "deck", "backup", "mqtt.password_file", "mqtt.ca_file", "camera.source")
_MAY_HOLD_SECRETS = ("mqtt.", "camera.source")
_HINTS = {
    "string_type": ' Put it in "quotes".',
    "float_parsing": " Write it with a decimal point and no unit.",
    "int_parsing": " Write digits only.",
    "tuple_type": " Write a list in [brackets], with commas.",
}


class Settings(Frozen):
    version: Literal[1] = Field(default=1, description="The format of this file.")
    table: TableName = Field(
        default=TableName("main"), description="The table's name, in topics and on displays."
    )
    data: Path = Field(
        default_factory=default_data,
        description="The folder of the log, its key, the operators and the named packs.",
    )
    deck: Path | None = Field(
        default=None,
        description="A deck file to read with. Unset, it is the pack chosen on the console, "
        "or else the built-in reader.",
    )
    backup: Path | None = Field(
        default=None,
        description="A second folder for the backup that closing the table makes, on a USB stick "
        "or a network share. The first is always the folder backup inside data.",
    )
    time_zone: Annotated[str, AfterValidator(checked_zone)] | None = Field(
        default=None,
        description="The table's time zone, for reports and the dates of evenings. "
        "Unset, it is this machine's.",
    )
    camera: CameraSettings = CameraSettings()
    box: BoxSettings = BoxSettings()
    case_keep: CaseKeepSettings = CaseKeepSettings()
    mqtt: MqttSettings = MqttSettings()
    web: WebSettings = WebSettings()
    rules: RulesSettings = RulesSettings()
    timing: TimingSettings = TimingSettings()

    def pack_in_use(self) -> "tuple[str | None, Deck | None]":
        """Its name and its deck. Both are None for the built-in reader."""
        from vision.enrollment.deck import Deck

        if self.deck:
            return self.deck.name, Deck.load(self.deck)
        packs = Packs(self.data)
        name = packs.chosen()
        return name, None if name is None else packs.deck(name)

    def corners_in_use(self) -> Corners | None:
        """The window as set here, or else as saved from the console."""
        return self.camera.corners or Packs(self.data).corners()


def all_settings() -> dict[str, FieldInfo]:
    """Every setting, in the file's order, under a name like "camera.source"."""
    fields: dict[str, FieldInfo] = {}
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, BaseModel):
            inner = type(field.default).model_fields
            fields |= {f"{name}.{key}": inner[key] for key in inner}
        else:
            fields[name] = field
    return fields


def load_settings(file: Path | None, overrides: Mapping[str, object] | None = None) -> Settings:
    """`overrides` are keyed like "camera.source". One that is None overrides nothing."""
    values = _read(file) if file else {}
    given = {name: value for name, value in (overrides or {}).items() if value is not None}
    for name, value in given.items():
        section, key = _section_and_key(name, values)
        section[key] = value

    def origin(name: str) -> tuple[str, Path]:
        if file is None or name in given:
            return "The command line", Path()
        return str(file), file.parent

    for name in _PATHS:
        _resolve_path(name, values, *origin(name))
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = error.errors()
        name = _name_of(faults[0])
        others = {_name_of(fault) for fault in faults} - {name}
        more = f" Also check {', '.join(sorted(others)[:5])}." if others else ""
        raise InputError(f"{origin(name)[0]}: {_explain(faults[0])}{more}") from None


def names_a_file(source: str) -> bool:
    """Whether a camera's source is a video file, and no device or stream."""
    return kind_of_source(source) == "file"


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: the settings cannot be read ({error.strerror}).") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{file}: over {MAX_BYTES // 1024} KB, so not a settings file.")
    try:
        values = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{file}: not UTF-8 text. Save the settings as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file}: not valid TOML: {error}. Write each setting once, as name = value, with "
            'text in straight "quotes", decimals with a point, true or false in lower case, '
            "and # before a remark."
        ) from None
    return _normalized_keys(values, file)


def _resolve_path(name: str, values: dict[str, Any], place: str, folder: Path) -> None:
    """A relative path starts from `folder`, whichever folder the table is run from."""
    section, key = _section_and_key(name, values)
    if not isinstance(section.get(key), str | Path):
        return
    text = str(section[key]).strip()
    if not text or "\0" in text:
        raise InputError(f"{place}: {name} names nothing. Give it a value, or leave it out.")
    if name == "camera.source" and not names_a_file(text):
        return
    try:
        section[key] = str((folder / Path(text).expanduser()).absolute())
    except RuntimeError:
        raise InputError(
            f"{place}: {name} starts with ~ and a user who does not exist. Write the whole path."
        ) from None


def _normalized_keys(values: dict[str, Any], file: Path, *, top: bool = True) -> dict[str, Any]:
    """Names count the same in either letter case, and with - or a space for _."""
    normalized: dict[str, Any] = {}
    for typed, value in values.items():
        name = typed.lower().replace("-", "_").replace(" ", "_")
        if name in normalized:
            raise InputError(f"{file}: {name} is set twice, once as {typed}. Keep one.")
        is_section = top and isinstance(value, dict)
        normalized[name] = _normalized_keys(value, file, top=False) if is_section else value
    return normalized


def _section_and_key(name: str, values: dict[str, Any]) -> tuple[dict[str, Any], str]:
    section_name, _, key = name.rpartition(".")
    section = values.setdefault(section_name, {}) if section_name else values
    # A section that is not a TOML table is left for validation to name.
    return (section if isinstance(section, dict) else {}), key


def _name_of(fault: ErrorDetails) -> str:
    return ".".join(str(part) for part in fault["loc"][:2])


def _explain(fault: ErrorDetails) -> str:
    name = _name_of(fault)
    if fault["type"] == "extra_forbidden":
        return f"there is no setting called {name}. {_suggestion(name)}"
    if name == "version":
        return "these settings are not of version 1. Upgrade faro-hw, or write version = 1."
    if fault["type"] == "model_type":
        return f"{name} is a section. Write [{name}] on a line, and its settings below that."
    if fault["type"] == "value_error":
        return f"{name}: {fault['msg'].removeprefix('Value error, ')}".rstrip(".") + "."
    hidden = name.startswith(_MAY_HOLD_SECRETS) or isinstance(fault["input"], dict)
    value = "" if hidden else f" = {str(fault['input'])[:60]!r}"
    return f"{name}{value}: {fault['msg']}.{_HINTS.get(fault['type'], '')}"


def _suggestion(name: str) -> str:
    key = name.rpartition(".")[2]
    names = list(all_settings() | Settings.model_fields)
    elsewhere = [other for other in names if other.rpartition(".")[2] == key]
    likely = elsewhere or difflib.get_close_matches(name, names, n=1, cutoff=0.7)
    if not likely:
        return "`faro-hw init` writes a file that lists them all."
    if likely[0] not in all_settings():
        return f"Did you mean the section [{likely[0]}]?"
    section, _, key = likely[0].rpartition(".")
    if section:
        return f"Did you mean {key}, under [{section}]?"
    return f"Did you mean {key}{', above the first section' if '.' in name else ''}?"
