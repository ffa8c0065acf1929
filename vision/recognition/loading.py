"""Choosing the reader."""

from pathlib import Path

from vision.enrollment.deck import Deck
from vision.errors import VisionError
from vision.recognition.network.reader import BuiltinReader
from vision.recognition.reader import EnrolledReader, Reader


def load_reader(deck: Path | None) -> Reader:
    """The reader of an enrolled deck file, or with None the built-in one."""
    return reader_of(None if deck is None else Deck.load(deck))


def table_reader_of(deck: Deck | None) -> Reader:
    """The reader for following a deal, which is shown whole faces."""
    if deck is not None and deck.view == "corner":
        raise VisionError(
            "This deck was enrolled from close views of the cards' corners, and following a deal "
            "needs whole faces. Enroll the pack from pictures of whole cards or from a pass "
            "through the box. A deck of corners works only with pictures of corners."
        )
    return reader_of(deck)


def reader_of(deck: Deck | None) -> Reader:
    return BuiltinReader() if deck is None else EnrolledReader(deck)
