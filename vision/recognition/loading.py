"""Choosing the reader."""

from pathlib import Path

from vision.enrollment.deck import Deck
from vision.recognition.reader import EnrolledReader, Reader


def load_reader(deck: Path | None) -> Reader:
    """The reader of an enrolled deck file, or with None the built-in one."""
    return reader_of(None if deck is None else Deck.load(deck))


def reader_of(deck: Deck | None) -> Reader:
    if deck is not None:
        return EnrolledReader(deck)
    from vision.recognition.network.reader import BuiltinReader

    return BuiltinReader()
