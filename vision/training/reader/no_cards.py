"""Negative examples: what a window may show that must be refused."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import PIL.Image

from faro_common.cards import COURT_RANKS, PACK, SUITS
from vision.pictures import Image
from vision.recognition.network.views import FACE_PX
from vision.synthetic.augmentation import with_finger
from vision.synthetic.occluders import with_hand
from vision.synthetic.packs.pack import Borrowed, draw_card
from vision.synthetic.packs.style import Style
from vision.synthetic.rng import Rng
from vision.training.artwork import DRAWN_PX, IGNORED, Artwork
from vision.training.reader.faces import Example, borrowed_panel, scribble
from vision.training.reader.photographing import framed


@dataclass(frozen=True)
class NoCards:
    """Makes them from one pack's style and a few of its faces."""

    style: Style
    faces: Sequence[Image]
    artwork: Artwork
    rng: Rng

    def any(self) -> Example:
        rng = self.rng
        if rng.chance(0.06):
            bare = draw_card(rng.pick(PACK), replace(self.style, corners=0))
            return framed(Example(bare, rank=IGNORED), rng)
        if self.style.corners == 2 and rng.chance(0.04):
            mirrored = cv2.flip(rng.pick(self.faces), 1)
            return framed(Example(mirrored, rank=IGNORED), rng)
        if rng.chance(0.42):
            make = rng.pick(
                [*[self._joker] * 3, self._back, self._sideways, self._blots, self._cloth]
            )
            return framed(Example(make()), rng)
        make = rng.pick([*[self._slid] * 9, *[self._under_hand] * 2, self._blurred, self._part])
        # A corner of such a picture may still show a true index.
        return framed(Example(make(), (IGNORED, IGNORED)), rng)

    def _joker(self) -> Image:
        rng, paper = self.rng, self.style.paper
        if not self.artwork.panels or rng.chance(0.4):
            return draw_card("joker", self.style)
        art = borrowed_panel(rng.pick(COURT_RANKS) + rng.pick(SUITS), self.artwork, rng)
        width, height = art.size
        middle = art.crop((width * 3 // 10, 0, width * 7 // 10, height * 2 // 3))
        figure = PIL.Image.new("RGB", art.size, paper)
        figure.paste(middle.resize((width * 2 // 3, height * 3 // 4)), (width // 6, height // 8))
        figure = figure.rotate(rng.uniform(-30, 30), fillcolor=paper)
        return draw_card("joker", self.style, Borrowed(picture=figure))

    def _back(self) -> Image:
        borrow = self.artwork.others and self.rng.chance(0.4)
        back = self.rng.pick(self.artwork.others) if borrow else draw_card("back", self.style)
        return np.ascontiguousarray(back[:, :, self.rng.permutation(3)])

    def _sideways(self) -> Image:
        return cv2.rotate(self.rng.pick(self.faces), cv2.ROTATE_90_CLOCKWISE)

    def _blots(self) -> Image:
        """An empty box, or writing and stains on paper."""
        rng = self.rng
        ground = rng.colour() if rng.chance(0.4) else [245.0] * 3
        picture = np.full((*DRAWN_PX[::-1], 3), ground, np.uint8)
        for _ in range(rng.pick([0, 1, 3, 8, 25])):
            place, ink = rng.integers(-10, DRAWN_PX).tolist(), rng.colour()
            if rng.chance(0.6):
                scribble(picture, place, rng.uniform(0.3, 1.2), ink, rng)
            else:
                axes, turn = rng.integers(3, 45, 2).tolist(), rng.uniform(0, 180)
                cv2.ellipse(picture, place, axes, turn, 0, 360, ink, rng.pick([cv2.FILLED, 2]))
        return picture

    def _cloth(self) -> Image:
        """Carpet, felt or the grain of wood."""
        weave = self.rng.normal(1, self.rng.uniform(0.05, 0.5), self.rng.integers(3, 60, 2))
        shades = np.clip(weave[..., None] * self.rng.colour(), 0, 255).astype(np.uint8)
        return cv2.resize(shades, FACE_PX, interpolation=cv2.INTER_CUBIC)

    def _slid(self) -> Image:
        rng = self.rng
        top, below = rng.permutation(len(self.faces))[:2]
        moving = cv2.blur(self.faces[top], (rng.pick([1, 1, 3, 9]), 1))
        picture = self.faces[below].copy()
        if rng.chance(0.12):
            picture[:] = rng.colour()
        axis = rng.pick([1, 1, 1, 1, 0])
        # A card that is nearly out is the hardest to notice.
        shift = round(rng.uniform(rng.pick([0.16, 0.55]), 0.82) * picture.shape[axis])
        along = picture.swapaxes(0, axis)
        along[shift:] = moving.swapaxes(0, axis)[:-shift]
        along[shift - 1] = along[shift - 1] * rng.uniform(0.3, 1)
        return np.asarray(picture)

    def _under_hand(self) -> Image:
        rng = self.rng
        if rng.chance(0.6):
            return with_hand(rng.pick(self.faces), rng, 0.66, 1)[0]
        return with_finger(rng.pick(self.faces), rng, rng.uniform(0.9, 1.5), rng.uniform(0.8, 1.3))

    def _blurred(self) -> Image:
        length_px = int(self.rng.integers(24, 60))
        sizes = [(length_px, 1), (length_px, 1), (1, length_px), (length_px - 6,) * 2]
        return cv2.blur(self.rng.pick(self.faces), self.rng.pick(sizes))

    def _part(self) -> Image:
        """Part of a face, as when the detector takes a court's frame for the card's edge."""
        width, height = (self.rng.uniform(0.3, 0.64, 2) * DRAWN_PX).astype(int)
        left, top = self.rng.integers(0, (DRAWN_PX[0] - width, DRAWN_PX[1] - height))
        return np.asarray(self.rng.pick(self.faces)[top : top + height, left : left + width])
