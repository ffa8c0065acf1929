"""Cards as text: "TH" is the ten of hearts, and "T" a ten keyed in without its suit."""

import re

from faro_common.errors import InputError

Card = str
Rank = str

RANKS: tuple[Rank, ...] = tuple("A23456789TJQK")
SUITS = tuple("SHDC")
PACK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)
CARD_NAMES = frozenset(PACK + RANKS)
COURT_RANKS: tuple[Rank, ...] = ("J", "Q", "K")

# U+FE0F is the invisible mark that phone keyboards put after a suit sign.
_SUIT_SIGNS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", "\ufe0f")
_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king".split()  # noqa: SIM905
_SUIT_NAMES = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}
_LETTER_OF_WORD = dict(zip(map(str.upper, _RANK_NAMES), RANKS, strict=True)) | {
    word.upper(): suit for suit, name in _SUIT_NAMES.items() for word in (name, name[:-1])
}
_WORD = re.compile("|".join(_LETTER_OF_WORD))
_FILLER = re.compile(r"OF|[\s_-]")


def _normalized(text: str) -> str:
    """In capitals, with a letter for a suit sign and T for 10."""
    return text.strip().upper().translate(_SUIT_SIGNS).replace("10", "T", 1)


def parse_card(text: str) -> Card:
    """Read a card or a bare rank as people type it: TH, th, 10h, 10♥, T or 10."""
    card = _normalized(text)
    if card not in CARD_NAMES:
        raise InputError(
            f"{text!r} is not a card. Give a rank (A, 2 to 10, J, Q, K) "
            "and perhaps a suit (S, H, D, C), such as 10H."
        )
    return card


def card_named(text: str) -> Card | None:
    """The card in a label or a file's name: as for `parse_card`, or H10, or ten_of_hearts.

    None if it names no card, or a rank alone.
    """
    short = _FILLER.sub("", _WORD.sub(lambda word: _LETTER_OF_WORD[word[0]], _normalized(text)))
    return next((card for card in (short, short[::-1]) if card in PACK), None)


def order_named(text: str) -> tuple[Card, ...]:
    """The cards of a sorted pack, from its suits in order (SHDC) or from every card in turn."""
    words = text.replace(",", " ").split()
    suits = "".join(words).upper()
    if sorted(suits) == sorted(SUITS):
        return tuple(rank + suit for suit in suits for rank in RANKS)
    cards: list[Card] = []
    for word in words or [text]:
        card = card_named(word)
        if card is None or card in cards:
            raise InputError(
                f"{word!r} in the order is {'there twice' if card else 'not a card'}. Give the "
                'four suits, such as SHDC, or each card once, such as "KS QS JS".'
            )
        cards.append(card)
    return tuple(cards)


def rank_of(card: Card) -> Rank:
    return card[0]


def suit_of(card: Card) -> str | None:
    return card[1:] or None


def is_court(card: Card) -> bool:
    """Whether a card, or a bare rank, is a jack, a queen or a king."""
    return rank_of(card) in COURT_RANKS


def rank_value(rank: Rank) -> int:
    """Ace 1 to king 13."""
    return RANKS.index(rank) + 1


def spoken(card: Card) -> str:
    """The card in a sentence: "ten of hearts", or "ten"."""
    name = _RANK_NAMES[RANKS.index(rank_of(card))]
    suit = suit_of(card)
    return f"{name} of {_SUIT_NAMES[suit]}" if suit else name
