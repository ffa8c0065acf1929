"""Indices that the reader must refuse, many of them a small change to one that it knows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from vision.synthetic.packs.lettering import STROKED_LETTERS, has_glyphs
from vision.synthetic.packs.pack import Lettering, letter_index
from vision.synthetic.packs.style import Style
from vision.synthetic.rng import Rng

_KNOWN_LETTERS = "AJQKVDRBHET"
# Left out are those that no eye could tell from a known sign, such as I and the Cyrillic Ze.
_LATIN = "CFGLMNOPSUWXYZ"
_OTHERS = (
    "acdefhkmnprsuvwxyz",
    "БГЖИЙЛПФЦЧШЩЪЫЭЮЯ",
    "ΓΘΛΞΠΣΦΨΩβδλπ",
    "ÁÀÄÅÆÉËĎĐĴĶŘŔŤĦØÞß",
    "אבגהלמנסעצקש",
    "بجشصعقكمي٢٣٤٧٨",
    "ԱԲԳԹՄՔაბდვმ",
    "&%#@?$£€¥§+*=†★☆☀♔♕♘♛♞⚜",
)
_WORDS = "Kx Qu Da Ac Re Jr As Ko Kg Kr Dr Bu Va Ro Ja Ki Kv Ca Ob Un 11 12 13 14 15 20 21"
_ASYMMETRIC = (*"2345679JKKDRBE", "10", "Kn")


def unknown_index(style: Style, typefaces: Sequence[Path], rng: Rng) -> Lettering:
    if rng.chance(0.14):
        known = letter_index(rng.pick(_ASYMMETRIC), style)
        return replace(known, mask=ImageOps.mirror(known.mask))
    if rng.chance(0.05):
        known = letter_index(rng.pick("AJKVRT47"), style)
        return replace(known, mask=ImageOps.flip(known.mask))
    if rng.chance(0.07):
        return _ideogram(rng)
    if rng.chance(0.06):
        return _marked(letter_index(rng.pick(_KNOWN_LETTERS), style), rng)
    text = _unknown_text(rng)
    if not has_glyphs(text, style.typeface) and not set(text) <= set(STROKED_LETTERS):
        able = [typeface for typeface in typefaces if has_glyphs(text, typeface)]
        if not able:
            return _ideogram(rng)
        style = replace(style, typeface=rng.pick(able))
    return letter_index(text, style)


def _unknown_text(rng: Rng) -> str:
    if rng.chance(0.3):
        return rng.pick(_LATIN)
    if rng.chance(0.4):
        return rng.pick(rng.pick(_OTHERS))
    if rng.chance(0.3):
        return rng.pick(_WORDS.split())
    known, small = rng.pick(_KNOWN_LETTERS + "KKQJD"), rng.pick("abcdegkmnnoprsstuvxyz")
    capital = rng.pick(_LATIN + _KNOWN_LETTERS + "2479")
    pairs = [*[known + small] * 4, known + capital, capital + known, rng.pick(_LATIN) + small]
    text = rng.pick(pairs)
    return _unknown_text(rng) if text.title() in ("Kn", "Es") else text


def _ideogram(rng: Rng) -> Lettering:
    """Random strokes stand for the scripts that no training typeface has."""
    mask = Image.new("L", (96, 96))
    pen, width = ImageDraw.Draw(mask), int(rng.integers(6, 13))
    for _ in range(rng.integers(4, 9)):
        left, right, top, bottom = rng.uniform((4, 56, 4, 56), (40, 92, 40, 92)).tolist()
        at = rng.uniform(8, 88)
        lines = [(left, at, right, at), (at, top, at, bottom), (at, top, 96 - at, bottom)]
        if rng.chance(0.2):
            pen.arc((left, top, right, bottom), at * 4, at * 4 + 200, 255, width)
        else:
            pen.line(rng.pick(lines), 255, width)
    return Lettering(mask.crop(mask.getbbox()), rng.uniform(1, 1.4))


def _marked(known: Lettering, rng: Rng) -> Lettering:
    """A known sign with a ring, a cross or a block above it or beside it."""
    width, height = known.mask.size
    size = round(height * rng.uniform(0.35, 0.5))
    above = rng.chance(0.5)
    grown = (max(width, size), height + size + 6) if above else (width + size + 6, height)
    mask = Image.new("L", grown)
    mask.paste(known.mask, (0, grown[1] - height))
    left, top = (grown[0] - size) // (2 if above else 1), 0 if above else rng.pick([0, size])
    pen, box = ImageDraw.Draw(mask), (left, top, left + size, top + size)
    if rng.chance(0.5):
        pen.ellipse(box, rng.pick([0, 255]), 255, size // 4)
    else:
        pen.line(box, 255, size // 4)
        pen.line((left, top + size, left + size, top), 255, size // 4)
    return Lettering(mask, known.width * grown[0] / width)
