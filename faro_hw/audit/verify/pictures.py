"""Reading the stored pictures again, with a recognizer that is passed in."""

from collections.abc import Callable

from faro_common.cards import Card, rank_of
from faro_hw.audit.log.segment import Segment
from faro_hw.audit.verify.result import Fault
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry
from faro_hw.records.state import Counted, TableState

_MAX_NAMED = 100

ReadPicture = Callable[[bytes], Card | None]
ReaderOfDeck = Callable[[bytes | None], ReadPicture]
"""Given a deck file, or None for the built-in reader."""


class Rereading:
    """A picture that reads as another card is a fault, unless an operator corrected that card.

    Unreadable pictures are only counted. Cards that an operator entered and that differ from
    their pictures are listed, for a person to judge.
    """

    def __init__(self, segment: Segment, reader_of_deck: ReaderOfDeck) -> None:
        self._segment, self._reader_of_deck = segment, reader_of_deck
        self._reader: tuple[str | None, ReadPicture] | None = None
        self._deck: str | None = None
        """That of the latest deal, which may be corrected after the pack has been changed."""
        self._agreed = self._refused = self._corrected = 0
        self._disputed: dict[str | None, Fault] = {}
        self._overruled: list[str] = []
        self._overruled_count = 0

    def follow(self, entry: Entry, before: TableState) -> None:
        record = entry.record
        if isinstance(record, facts.DealFiled | facts.DealStarted):
            self._close_deal(before)
        if before.deal.is_open:
            self._deck = before.setup.deck
        if not (isinstance(record, facts.CardCounted) and record.source == "camera"):
            return
        picture = record.picture and self._segment.file(record.picture, "picture")
        if not picture:
            return
        card = self._read_with(self._deck)(picture)
        self._agreed += card == record.card
        self._refused += card is None
        if card not in (record.card, None):
            why = f"it counts {record.card}, but its picture reads as {card}. Look at the picture."
            self._disputed[record.picture] = Fault(entry.n, why)

    def conclude(self, state: TableState) -> list[str]:
        self._close_deal(state)
        counts = (
            f"Pictures read again: {self._agreed:,} as logged, {self._refused:,} refused, "
            f"{self._corrected:,} as another card where an operator had put that right. "
            f"Cards that an operator counted against the picture: {self._overruled_count:,}."
        )
        return [counts, *self._overruled]

    def _close_deal(self, state: TableState) -> None:
        for position, counted in enumerate(state.deal.counted, start=1):
            if counted.source == "operator":
                self._compare(state, position, counted)
            elif counted.picture in self._disputed:
                raise self._disputed[counted.picture]
        self._corrected += len(self._disputed)
        self._disputed.clear()

    def _compare(self, state: TableState, position: int, counted: Counted) -> None:
        picture = counted.picture and self._segment.file(counted.picture, "picture")
        card = self._read_with(self._deck)(picture) if picture else None
        if card is None or counted.card in (card, rank_of(card)):
            return
        self._overruled_count += 1
        if len(self._overruled) < _MAX_NAMED:
            self._overruled.append(
                f"In deal {state.deal.number} an operator made card {position} {counted.card}, "
                f"but its picture reads as {card}. Look at the picture."
            )

    def _read_with(self, deck: str | None) -> ReadPicture:
        if self._reader is None or self._reader[0] != deck:
            content = self._segment.file(deck, "deck") if deck else None
            self._reader = deck, self._reader_of_deck(content)
        return self._reader[1]
