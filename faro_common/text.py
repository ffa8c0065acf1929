"""Text that people type, and text that is shown to them."""

import unicodedata


def normalized_name(typed: str) -> str:
    """With single spaces, and one spelling for each accent."""
    return unicodedata.normalize("NFC", " ".join(typed.split()))
