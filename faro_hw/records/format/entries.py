"""An entry is a record with its number and time in the log. Every released format is read."""

from typing import Any, Literal

from pydantic_core import from_json

from faro_common.models import Frozen
from faro_hw.records.format import version_1
from faro_hw.records.format.facts import Record

FORMAT_VERSION: Literal[2] = 2


class Entry(Frozen):
    format: Literal[1, 2]
    """The version that it was written in, and whose rules it is verified by."""
    n: int
    time: str
    """UTC, ISO 8601. A Pi's clock can jump, so order by `n`."""
    table: str
    deal: int
    """The latest deal to have started, or 0."""
    seq: int | None
    salt: str | None
    """Random for a private record, so that its content cannot be guessed from its hash."""
    record: Record

    def columns(self) -> tuple[int, int, int | None, str]:
        """The values of the database's columns n, deal, seq and type."""
        renamed = version_1.OLD_TYPE_NAMES if self.format == 1 else {}
        return self.n, self.deal, self.seq, renamed.get(self.record.type, self.record.type)


def decode(body: bytes) -> list[Entry]:
    """One stored entry, as today's records. An old one may give several, which share its `n`.

    Raises ValueError if the body is not a valid entry.
    """
    stored: Any = from_json(body)
    try:
        if stored.get("format") == FORMAT_VERSION:
            return [Entry.model_validate(stored)]
        return [Entry.model_validate(entry) for entry in version_1.upgraded(stored)]
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("a field is missing or of the wrong kind") from error
