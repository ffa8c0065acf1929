"""The topics, and the name that sets one table's apart from another's."""

import re
from typing import Any, Literal, Self, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from faro_common.errors import InputError

Leaf = Literal["event", "state", "status", "checkpoint"]

ROOT = "faro/v1"
ONLINE = b"online"
OFFLINE = b"offline"

_TABLE_NAME = re.compile(r"\w([\w .-]{0,30}\w)?")
_LEAVES: dict[str, Leaf] = {leaf: leaf for leaf in get_args(Leaf)}


class TableName(str):
    """A name that is exactly one level of a topic, and can be a Mosquitto user's name too."""

    __slots__ = ()

    def __new__(cls, name: str) -> Self:
        if not _TABLE_NAME.fullmatch(name):
            raise InputError(
                f"{name[:40]!r} cannot name a table, because the name goes into MQTT topics. "
                "Use up to 32 letters and digits, with spaces, dots, hyphens or underscores "
                "between them, such as table-2."
            )
        return super().__new__(cls, name)

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: Any, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


def topic(table: str | None, leaf: Leaf | None = None) -> str:
    """In a subscription, None stands for every table, or for every leaf."""
    return f"{ROOT}/{'+' if table is None else TableName(table)}/{leaf or '+'}"


def parse_topic(text: str) -> tuple[TableName, Leaf] | None:
    """The table and leaf, or None for a topic that no table of this version publishes."""
    table, _, leaf = text.removeprefix(f"{ROOT}/").partition("/")
    if text.startswith(f"{ROOT}/") and leaf in _LEAVES and _TABLE_NAME.fullmatch(table):
        return TableName(table), _LEAVES[leaf]
    return None
