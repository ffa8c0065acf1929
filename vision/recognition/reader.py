"""What a reader is, and the reader of an enrolled pack."""

from typing import Protocol

from vision.enrollment.deck import Deck
from vision.pictures import Image
from vision.recognition.templates.corner_view import CornerView
from vision.recognition.templates.ink import is_dark_stock
from vision.recognition.templates.whole_faces import WholeFaces
from vision.sightings import UNREAD, Reading


class Reader(Protocol):
    def read(self, face: Image) -> Reading:
        """Names the straightened BGR face, which may be of any size and either way up."""


class NoReader:
    """For following faces that need not, or cannot, be named."""

    def read(self, face: Image) -> Reading:
        return UNREAD


class EnrolledReader:
    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        pictures = {card: deck.picture(card) for card in deck.cards}
        self.dark_stock = deck.view == "face" and is_dark_stock(pictures.values())
        self._pack: Reader = (CornerView if deck.view == "corner" else WholeFaces)(pictures)

    def read(self, face: Image) -> Reading:
        return self._pack.read(face)
