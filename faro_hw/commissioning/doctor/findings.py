"""What a check concludes, and the person who may be asked to look."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Finding:
    """The message of a warning or a failure gives its cause, and then its remedy."""

    result: Literal["ok", "warning", "FAILED", "skipped"]
    message: str


class Person(Protocol):
    def tell(self, message: str) -> None: ...

    def agrees(self, statement: str) -> bool: ...
