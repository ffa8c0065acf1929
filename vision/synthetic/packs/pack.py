"""A pack of French-suited cards, drawn with Pillow: for the demo, for tests and to train on."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from faro_common.cards import PACK, RANKS, is_court
from vision.synthetic.packs.courts import draw_back_pattern, draw_court, draw_jester
from vision.synthetic.packs.lettering import has_glyphs, stroked, typeset, with_heavy_uprights
from vision.synthetic.packs.pips import pip_mask, pip_places
from vision.synthetic.packs.style import DEFAULT, Rgb, Style


@dataclass(frozen=True)
class Lettering:
    mask: Image.Image
    width: float
    """A multiple of the style's index width."""


def letter_index(text: str, style: Style) -> Lettering:
    """In the style's typeface, or in strokes if it has none or the typeface lacks a letter."""
    if has_glyphs(text, style.typeface):
        mask = typeset(text, style.typeface, style.weight)
    else:
        mask = stroked(text, style.seed, style.weight)
    mask = with_heavy_uprights(mask, style.upright_gain)
    if len(text) > 1 and not text.isdigit():
        squeezed = random.Random(style.seed).uniform(1.2, 1.9)
        return Lettering(mask, min(squeezed, 0.24 / style.index_width))
    widths = {"1": 0.55, "J": 0.8, "Q": 1.1}
    return Lettering(mask, widths.get(text, 1.25 if len(text) > 1 else 1))


@dataclass(frozen=True)
class Borrowed:
    """Artwork from another pack, to stand in for what would be drawn."""

    pips: Mapping[str, Image.Image] = field(default_factory=dict)
    """Masks, by suit."""
    picture: Image.Image | None = None
    """Fills the panel of a court, an ace or a joker."""
    picture_lacks_pips: bool = False
    index: Lettering | None = None
    """Stands in the indices in place of the card's own rank."""


class _Sheet:
    """A card being printed. Places and lengths are fractions of its width and height."""

    def __init__(self, style: Style, borrowed: Borrowed) -> None:
        self.style, self.borrowed = style, borrowed
        self.width, self.height = style.size_px
        self.picture = Image.new("RGB", style.size_px, style.paper)
        self.pen = ImageDraw.Draw(self.picture)

    def stamp(
        self,
        mask: Image.Image,
        ink: Rgb,
        x: float,
        y: float,
        width: float,
        height: float,
        twice: bool = False,
    ) -> None:
        """Print a mask centred on x, y. `twice` prints it at the card's other end too."""
        size = (max(1, round(width * self.width)), max(1, round(height * self.height)))
        mask = mask.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
        left, top = round(x * self.width - size[0] / 2), round(y * self.height - size[1] / 2)
        self.picture.paste(ink, (left, top), mask)
        if twice:
            opposite = (self.width - left - size[0], self.height - top - size[1])
            self.picture.paste(ink, opposite, mask.rotate(180))

    def ink(self, suit: str) -> Rgb:
        return self.style.red if suit in "HD" else self.style.black

    def pip(
        self,
        suit: str,
        x: float,
        y: float,
        height: float,
        twice: bool = False,
        turned: bool = False,
        ink: Rgb | None = None,
    ) -> None:
        mask = self.borrowed.pips.get(suit) or pip_mask(suit, self.style.seed)
        aspect = self.style.pip_aspect * {"D": 0.88, "C": 1.08}.get(suit, 1)
        width = height * aspect * self.height / self.width
        self.stamp(
            mask.rotate(180) if turned else mask, ink or self.ink(suit), x, y, width, height, twice
        )

    def panel_box(self) -> tuple[int, int, int, int]:
        across, down = self.style.panel
        left, top = round((0.5 - across) * self.width), round((0.5 - down) * self.height)
        return left, top, self.width - left, self.height - top

    def fill(self, picture: Image.Image, box: tuple[int, int, int, int]) -> None:
        size = (box[2] - box[0], box[3] - box[1])
        self.picture.paste(picture.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.5), box)

    def indices(self, rank: str, suit: str, clear_ground: bool) -> None:
        style = self.style
        lettering = self.borrowed.index or letter_index(style.sign_of(rank), style)
        mask, width = lettering.mask, style.index_width * lettering.width
        # Two letters grow inwards, so that they stay on the card.
        inset = style.index_x + style.index_width * max(0, lettering.width - 1.25) / 2
        pip_y = style.index_top + style.index_height + style.index_gap + style.index_pip_height / 2
        for x in (inset, 1 - inset)[: style.corners // 2]:
            if clear_ground:
                depth = pip_y + style.index_pip_height / 2 + 0.012
                self.stamp(
                    Image.new("L", (1, 1), 255),
                    style.paper,
                    x,
                    depth / 2,
                    width + (0 if style.indices_in_frame else 0.03),
                    depth,
                    True,
                )
            y = style.index_top + style.index_height / 2
            self.stamp(mask, self.ink(suit), x, y, width, style.index_height, twice=True)
            outward = (inset - style.index_x) * (style.seed % 2) * (1 if x > 0.5 else -1)
            self.pip(suit, x + outward, pip_y, style.index_pip_height, twice=True)

    def spots(self, count: int, suit: str) -> None:
        style = self.style
        across, down = style.pip_spread
        height = min(style.pip_height, down * 0.62)
        for x, y in pip_places(count, style.usual_layout):
            self.pip(
                suit, 0.5 + x * across, 0.5 + y * down, height, turned=y > 0 and not style.one_way
            )

    def ace(self, suit: str) -> None:
        style, rng = self.style, random.Random(self.style.seed)
        if self.borrowed.picture:
            self.fill(self.borrowed.picture, self.panel_box())
            return
        if rng.random() > (0.8 if suit == "S" else 0.12):
            self.pip(suit, 0.5, 0.5, style.pip_height * style.ace_scale)
            return
        # The maker's ace: a large engraved pip, with a name beneath.
        height = style.panel[0] * rng.uniform(1.0, 1.5)
        if rng.random() < 0.35:
            self.wreath(suit, height * 0.56, rng)
            height *= 0.75
        self.pip(suit, 0.5, 0.47, height)
        for ring, scale in enumerate(np.linspace(0.88, 0.3, rng.randint(1, 6))):
            self.pip(suit, 0.5, 0.47, height * scale, ink=None if ring % 2 else style.paper)
        for _ in range(rng.randint(0, 30)):
            x, y = rng.uniform(0, 0.45) * height, 0.47 + rng.uniform(-0.25, 0.3) * height
            ink, size = rng.choice([self.ink(suit), style.paper]), rng.uniform(0.012, 0.04)
            for side in (-1, 1):
                self.pip("C", 0.5 + side * x, y, size, ink=ink)
        imprint = ["FARO TABLE", "PLAYING CARDS", "No. 52"]
        for line, words in enumerate(imprint[: rng.randint(0, 3)]):
            y = 0.51 + height / 2 + 0.04 * line
            self.stamp(
                typeset(words, style.typeface), style.black, 0.5, y, len(words) * 0.032, 0.026
            )

    def wreath(self, suit: str, radius: float, rng: random.Random) -> None:
        across, size = radius * rng.uniform(1.0, 1.3), rng.uniform(0.02, 0.05)
        for turn in np.linspace(0, 2 * np.pi, rng.randint(18, 40)):
            x, y = 0.5 + across * np.cos(turn), 0.47 + radius * np.sin(turn)
            self.pip(rng.choice("CD"), x, y, size, ink=self.ink(suit))

    def court(self, card: str) -> None:
        style = self.style
        self.fill(self.borrowed.picture or draw_court(card, style), self.panel_box())
        if self.borrowed.picture is None or self.borrowed.picture_lacks_pips:
            across, down = style.panel
            height = min(style.pip_height, across * 0.4)
            reach, top = min(across, 0.36), 0.5 - down + height * 0.18
            if style.indices_in_frame:
                reach, top = 0.5 - style.index_x - style.index_width / 2, style.index_top
            x = 0.5 + style.court_pip_side * (reach - height * 0.72)
            self.pip(card[1], x, top + height / 2, height, twice=True)
        if style.court_framed:
            self.frame()

    def frame(self) -> None:
        self.pen.rectangle(self.panel_box(), None, self.style.black)

    def joker(self) -> None:
        style, rng = self.style, random.Random(self.style.seed)
        self.fill(self.borrowed.picture or draw_jester(style), self.panel_box())
        ink = rng.choice([style.red, style.black])
        word = style.joker_word
        height = rng.uniform(0.04, 0.085) if len(word) > 2 else style.index_height
        for x in (style.index_x, 1 - style.index_x)[: style.corners // 2]:
            for row, letter in enumerate(word):
                y = style.index_top + height * (0.5 + 1.15 * row)
                width = min(style.index_width, height * 1.2)
                self.stamp(typeset(letter, style.typeface, 1), ink, x, y, width, height, twice=True)

    def back(self) -> None:
        border = round(self.width * 0.06)
        box = (border, border, self.width - border, self.height - border)
        self.fill(draw_back_pattern(self.style), box)


def draw_card(
    card: str, style: Style = DEFAULT, borrowed: Borrowed | None = None
) -> NDArray[np.uint8]:
    """A card like "TH", or "joker", or "back", as an upright BGR picture with square corners."""
    sheet = _Sheet(style, borrowed or Borrowed())
    if card == "joker":
        sheet.joker()
    elif card == "back":
        sheet.back()
    elif card in PACK:
        rank, suit = card[0], card[1]
        if style.spot_panel and not is_court(card):
            sheet.pen.rectangle(sheet.panel_box(), style.spot_panel, style.black)
        if is_court(card):
            sheet.court(card)
        elif rank == "A":
            sheet.ace(suit)
        else:
            sheet.spots(RANKS.index(rank) + 1, suit)
        sheet.indices(rank, suit, clear_ground=is_court(card))
        if is_court(card) and style.indices_in_frame:
            sheet.frame()
    else:
        raise ValueError(f'{card!r} cannot be drawn. Give a card such as "TH", "joker" or "back".')
    return np.ascontiguousarray(np.asarray(sheet.picture)[:, :, ::-1])


def draw_pack() -> dict[str, NDArray[np.uint8]]:
    """The 52 faces, ace to king of spades, hearts, diamonds and clubs."""
    return {card: draw_card(card) for card in PACK}
