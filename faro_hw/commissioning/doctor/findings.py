"""What a check concludes, and the person who may be asked to look."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Finding:
    """The words of a warning or a failure give its cause, and then its remedy."""

    result: Literal["ok", "warning", "FAILED", "skipped"]
    words: str


class Person(Protocol):
    def tell(self, words: str) -> None: ...

    def agrees(self, statement: str) -> bool: ...
