"""Cards as text: "TH" is the ten of hearts, and "T" a ten keyed in without its suit."""

from faro_common.errors import InputError

Card = str
Rank = str

RANKS: tuple[Rank, ...] = tuple("A23456789TJQK")
SUITS = tuple("SHDC")
PACK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)

# U+FE0F is the invisible mark that phone keyboards put after a suit sign.
_SUIT_SIGNS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", "\ufe0f")
_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king".split()  # noqa: SIM905
_SUIT_NAMES = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}


def parse_card(text: str) -> Card:
    """Read a card or a bare rank as people type it: TH, th, 10h, 10♥, T or 10."""
    card = text.strip().upper().translate(_SUIT_SIGNS).replace("10", "T", 1)
    if card not in RANKS and card not in PACK:
        raise InputError(
            f"{text!r} is not a card. Give a rank (A, 2 to 10, J, Q, K) "
            "and perhaps a suit (S, H, D, C), such as 10H."
        )
    return card


def rank_of(card: Card) -> Rank:
    return card[0]


def suit_of(card: Card) -> str | None:
    return card[1:] or None


def rank_value(rank: Rank) -> int:
    """Ace 1 to king 13."""
    return RANKS.index(rank) + 1


def spoken(card: Card) -> str:
    """The card in a sentence: "ten of hearts", or "ten"."""
    name = _RANK_NAMES[RANKS.index(rank_of(card))]
    suit = suit_of(card)
    return f"{name} of {_SUIT_NAMES[suit]}" if suit else name
