"""Card faces of many kinds. What they say does not matter, only that they look like cards."""

from dataclasses import replace

import cv2
import numpy as np

from faro_common.cards import PACK
from vision.locating.detector import SQUARE
from vision.pictures import Image, straighten
from vision.synthetic.occluders import shade_edge
from vision.synthetic.packs.pack import draw_card
from vision.synthetic.packs.style import Style
from vision.synthetic.renderer import card_texture
from vision.synthetic.rng import Rng
from vision.synthetic.textures import smooth_noise
from vision.training.artwork import DRAWN_PX, Artwork

_SIZE_PX = (100, 140)
_FACES_A_PACK = 10


def varied_pack(rng: Rng, artwork: Artwork) -> list[Image]:
    """Textures of a few cards that belong together."""
    if artwork.faces and rng.chance(0.3):
        pack = int(rng.integers(len(artwork.faces) // 52))
        faces = [
            artwork.faces[52 * pack + at].picture for at in rng.permutation(52)[:_FACES_A_PACK]
        ]
        faces[0] = rng.pick(artwork.others)
    else:
        faces = _drawn(rng, artwork)
    trim, black = rng.uniform(0, (0.1, 0.07)) * rng.chance(0.5), rng.chance(0.04)
    askew, shading = rng.uniform(0, 0.035) * rng.chance(0.5), rng.uniform(0, 0.1) * rng.chance(0.3)
    paper = rng.uniform(0.75, 1) * np.array([rng.uniform(0.72, 1), rng.uniform(0.93, 1), 1])
    paper = paper if rng.chance(0.4) else rng.uniform(0.88, 1, 3).clip(0.94) * rng.uniform(0.68, 1)
    fade, stain = rng.uniform(0, 0.45) * rng.chance(0.5), rng.uniform(0, 0.04) * rng.chance(0.3)
    textures = []
    for face in faces:
        shades: Image = _recut(rng, face, trim, askew).astype(np.float32)
        shades *= 1 - shading * smooth_noise(rng, (2, 2), _SIZE_PX).clip(0)[..., None]
        if black:
            ink = 255 - shades.min(axis=2, keepdims=True)
            shades = 30 + ink * (rng.uniform(0.3, 1), 0.8, 0.9)
        else:
            shades = (255 * fade + (1 - fade) * shades) * paper
        shades *= 1 + stain * smooth_noise(rng, (6, 8), _SIZE_PX)[..., None]
        textures.append(card_texture(shades.clip(0, 255).astype(np.uint8)))
    return textures


def _recut(rng: Rng, face: Image, trim: Image, askew: float) -> Image:
    """Print is seldom centred, may run to the edge, and an old card's edges are soiled."""
    height, width = face.shape[:2]
    corners = (
        SQUARE * (0.5 - trim) + 0.5 + rng.normal(0, askew / 3, (4, 2)) + rng.normal(0, askew / 2, 2)
    )
    # The ends may be left longer, so that the indices lie far from them.
    corners[:, 1] += SQUARE[:, 1] * rng.uniform(0, 0.08) * (askew > 0.025)
    face = straighten(face, (corners * (width, height)).astype(np.float32), _SIZE_PX, oversample=2)
    if askew and rng.chance(0.3):
        shade_edge(face, int(rng.integers(4)), int(rng.integers(1, 4)), rng.uniform(0.5, 0.95))
    return face


def _drawn(rng: Rng, artwork: Artwork) -> list[Image]:
    style = replace(Style.random(int(rng.integers(2**62))), size_px=DRAWN_PX)
    period = rng.chance(0.35)
    if period:
        style = replace(
            style,
            corners=0,
            spot_panel=None,
            pip_height=rng.uniform(0.13, 0.22),
            pip_spread=(rng.uniform(0.2, 0.34), rng.uniform(0.28, 0.38)),
            one_way=rng.chance(0.5),
            panel=(rng.uniform(0.4, 0.49), rng.uniform(0.43, 0.49)),
        )
    cards = [rng.pick(["joker", "back"]), *(rng.pick(PACK) for _ in range(_FACES_A_PACK - 1))]
    faces: list[Image] = [draw_card(card, style) for card in cards]
    for place, card in enumerate(cards):
        if period and card in artwork.panels and card[0] != "A" and rng.chance(0.6):
            panel = rng.pick(artwork.panels[card])
            half = panel[: len(panel) * rng.pick([6, 10]) // 10, :, rng.permutation(3)]
            rim, paper = int(rng.integers(1, 9)), style.paper[::-1]
            faces[place] = cv2.copyMakeBorder(
                half, rim, rim, rim, rim, cv2.BORDER_CONSTANT, value=paper
            )
    return faces
