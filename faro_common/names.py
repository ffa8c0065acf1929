"""The names that people type for players, operators and packs."""

import unicodedata

from faro_common.errors import InputError

MAX_NAME_CHARS = 40


def normalized_name(typed: str) -> str:
    """With single spaces, and one spelling for each accent."""
    return unicodedata.normalize("NFC", " ".join(typed.split()))


def name_key(typed: str) -> str:
    """The same for every way of typing one name."""
    return normalized_name(typed).casefold()


def checked_name(typed: str, whose: str) -> str:
    """The name as it is saved. `whose` opens the refusal, as in "A pack's"."""
    name = normalized_name(typed)
    if not 1 <= len(name) <= MAX_NAME_CHARS or not name.isprintable():
        raise InputError(f"{whose} name is 1 to {MAX_NAME_CHARS} printable characters.")
    return name
