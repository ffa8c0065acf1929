"""What stays the same through a simulated evening: the box, table, light, dealer and camera.

Lengths are millimetres. The table is z = 0, the pack stands on the origin, cards leave along +x,
and the dealer sits towards +y. Colours are blue, green and red, from 0 to 255.
"""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from vision.synthetic.rng import Rng

Bgr = tuple[float, float, float]
Finish = Literal["plain", "felt", "wood", "metal", "carpet", "tiles"]

CARD_WIDTH_MM, CARD_LENGTH_MM, CARD_THICKNESS_MM = 63.5, 88.9, 0.3

_TABLE_FINISHES: list[Finish] = ["felt"] * 4
_TABLE_FINISHES += ["wood", "wood", "plain", "carpet", "tiles"]
_PALEST_SKIN, _DARKEST_SKIN = np.array([190, 205, 245]), np.array([36, 48, 72])


def _bgr(levels: object) -> Bgr:
    blue, green, red = np.clip(np.asarray(levels, float), 4, 255).tolist()
    return blue, green, red


def _near(rng: Rng, *colours: Bgr) -> Bgr:
    return _bgr(np.array(rng.pick(colours)) * rng.uniform(0.7, 1.25) * rng.uniform(0.88, 1.12, 3))


def any_colour(rng: Rng) -> Bgr:
    return _bgr(rng.uniform(15, 255) * rng.uniform(rng.pick([0.2, 0.6, 0.9]), 1, 3))


def any_skin(rng: Rng) -> Bgr:
    tone = _DARKEST_SKIN + rng.random() * (_PALEST_SKIN - _DARKEST_SKIN)
    return _bgr(tone * (rng.uniform(0.7, 1.1), rng.uniform(0.8, 1.08), 1))


@dataclass(frozen=True)
class BoxShape:
    """The defaults are the box of hardware/cad."""

    colour: Bgr = (46, 44, 46)
    floor: Bgr = (50, 48, 50)
    finish: Finish = "plain"
    height_mm: float = 36.5
    lip_mm: float = 1.6
    """How much of the card each lip hides."""
    back_mm: float = 8.4
    end_mm: float = 9.4
    nose_mm: float = 18.4
    """How far the box reaches beyond the card: behind it, at each end, and where it leaves."""
    lid_mm: float = 3.6
    floor_depth_mm: float = 0.0
    open_mouth: bool = False
    """There is no lip on the side where cards leave."""
    fittings: bool = True
    """Screws, a hinged lid, and a sensor in the floor."""

    @classmethod
    def random(cls, rng: Rng) -> Self:
        metal = (205, 205, 210), (215, 220, 228), (70, 165, 205), (80, 110, 180)
        wood = (45, 75, 125), (110, 160, 205)
        finish: Finish = rng.pick(["metal", "metal", "metal", "wood", "plain", "plain", "plain"])
        colour = _near(rng, *metal) if finish == "metal" else _near(rng, *wood)
        if finish == "plain":
            colour = any_colour(rng) if rng.chance(0.6) else _near(rng, (40, 40, 42))
        floor = _bgr(np.array(colour) * rng.uniform(0.45, 1.1))
        if rng.chance(0.35):
            floor = any_colour(rng) if rng.chance(0.6) else _near(rng, (36, 36, 38))
        if rng.chance(0.25):
            return cls(colour, floor, finish)
        wall = rng.uniform(1, rng.pick([4, 8, 16]))
        return cls(
            colour,
            floor,
            finish,
            height_mm=rng.uniform(18, 48),
            lip_mm=rng.uniform(0.5, rng.pick([2.5, 4.5])),
            back_mm=wall,
            end_mm=wall * rng.uniform(0.8, 1.3),
            nose_mm=wall if rng.chance(0.75) else rng.uniform(2, 22),
            lid_mm=rng.uniform(0, rng.pick([1, 3, 6])),
            floor_depth_mm=rng.pick([0, 0, rng.uniform(0, 14)]),
            open_mouth=rng.chance(0.1),
            fittings=rng.chance(0.15),
        )


@dataclass(frozen=True)
class Lighting:
    towards_lamp: tuple[float, float] = (0.1, -0.35)
    """How far a shadow is thrown back from the lamp, for each millimetre of height."""
    shadow: float = 0.25
    """The share of the picture's level that a shadow takes."""
    penumbra_mm: float = 5.0
    colour: Bgr = (255, 255, 255)
    unevenness: float = 0.1
    glare: float = 0.0
    """The share of white that the lamp's reflection adds at its middle."""
    flicker: float = 0.0
    flicker_hz: float = 100.0

    @classmethod
    def random(cls, rng: Rng, harshness: float) -> Self:
        x, y = rng.normal(0, 0.45, 2).clip(-1.2, 1.2).tolist()
        cast = rng.uniform(1 - rng.pick([0.08, 0.15, 0.4 * harshness]), 1, 3)
        return cls(
            towards_lamp=(x, y),
            shadow=rng.uniform(0.05, 0.4 + 0.35 * harshness),
            penumbra_mm=rng.uniform(0.5, rng.pick([4, 16])),
            colour=_bgr(255 * cast / cast.max()),
            unevenness=rng.uniform(0, rng.pick([0.15, 0.3, 0.8 * harshness])),
            glare=rng.uniform(0, 0.55 * harshness) * rng.chance(0.25),
            flicker=rng.uniform(0, 0.14 * harshness) * rng.chance(0.25),
            flicker_hz=rng.pick([100, 120]) + rng.uniform(-1.5, 1.5),
        )


@dataclass(frozen=True)
class HandShape:
    skin: Bgr = (125, 155, 210)
    sleeve: Bgr | None = (70, 50, 45)
    size: float = 1.0
    plumpness: float = 1.0
    relief: float = 0.35
    """How much darker a finger's edge is than its back."""
    nail: Bgr | None = None
    """The colour of nail varnish, if any."""

    @classmethod
    def random(cls, rng: Rng) -> Self:
        return cls(
            skin=any_skin(rng) if rng.chance(0.93) else any_colour(rng),
            sleeve=any_colour(rng) if rng.chance(0.6) else None,
            size=rng.uniform(0.82, 1.15),
            plumpness=rng.uniform(0.8, 1.25),
            relief=rng.uniform(0.1, 0.6) * rng.chance(0.9),
            nail=any_colour(rng) if rng.chance(0.12) else None,
        )


@dataclass(frozen=True)
class Optics:
    """The defaults are the camera on the mast of hardware/cad."""

    size_px: tuple[int, int] = (640, 480)
    card_share: float = 0.5
    """The card's length, as a share of the picture's shorter side."""
    distance_mm: float = 240.0
    tilt_degrees: float = 0.0
    bearing_degrees: float = 90.0
    """The side of the table that the camera leans towards."""
    roll_degrees: float = 1.0
    centre: tuple[float, float] = (0.47, 0.5)
    """Where the pack is, as shares of the picture's width and height."""
    stretch: float = 1.0
    automatic: bool = False
    """Exposure follows the picture's mean."""
    exposure: float = 1.0
    gamma: float = 1.0
    shutter_s: float = 0.006
    readout_s: float = 0.015
    """The rolling shutter's time from the first row to the last."""
    defocus: float = 0.0
    hunting: float = 0.0
    """The blur at the worst of a search for focus. Both are in card widths."""
    noise: float = 2.0

    @classmethod
    def random(cls, rng: Rng, harshness: float) -> Self:
        size = rng.pick([(640, 480), (640, 480), (640, 480), (640, 360), (800, 600)])
        return cls(
            size_px=size,
            card_share=rng.uniform(135 / size[1], 0.58),
            distance_mm=rng.uniform(230, 700),
            tilt_degrees=rng.uniform(0, rng.pick([10, 25, 45])),
            bearing_degrees=rng.uniform(0, 360),
            roll_degrees=rng.pick([0, 90, 180, 270, rng.uniform(0, 360)]) + rng.uniform(-8, 8),
            centre=(rng.uniform(0.36, 0.64), rng.uniform(0.44, 0.56)),
            stretch=rng.uniform(0.75, 1.35) if rng.chance(0.1) else 1.0,
            automatic=rng.chance(0.75),
            exposure=rng.uniform(1 - 0.65 * harshness, 1.15),
            gamma=rng.uniform(0.8, 1.3),
            shutter_s=rng.uniform(0.002, rng.pick([0.012, 0.03])),
            readout_s=rng.uniform(0.005, 0.03),
            defocus=rng.uniform(0, 0.012 * harshness) * rng.chance(0.5),
            hunting=rng.uniform(0.005, 0.03) * rng.chance(0.2),
            noise=rng.uniform(0.5, rng.pick([3, 9 * harshness])),
        )


@dataclass(frozen=True)
class Stage:
    box: BoxShape | None = BoxShape()
    table: Bgr = (62, 104, 36)
    table_finish: Finish = "felt"
    clutter: int = 0
    """Checks, papers and the like, lying about."""
    lighting: Lighting = Lighting()
    hands: HandShape = HandShape()
    optics: Optics = Optics()
    piles: tuple[tuple[float, float], ...] = ((92, 0), (168, 4))
    """Where dealt cards are laid, in turn. With none they are carried out of sight."""

    def sized(self, width: int, height: int) -> Self:
        return replace(self, optics=replace(self.optics, size_px=(width, height)))

    @classmethod
    def random(cls, seed: int, harshness: float = 0.6) -> Self:
        """At a `harshness` of 1, some pictures are too poor for a person to read."""
        rng = Rng(seed)
        box = BoxShape.random(rng) if rng.chance(0.68) else None
        finish = rng.pick(_TABLE_FINISHES)
        table = any_colour(rng)
        if finish == "felt" and rng.chance(0.75):
            table = _near(rng, (62, 110, 30), (85, 135, 45), (40, 30, 130), (125, 65, 30))
        elif finish == "wood":
            table = _near(rng, (45, 75, 125), (105, 145, 185), (35, 45, 75))
        elif rng.chance(0.3):
            table = _near(rng, (205, 208, 210))
        near = CARD_WIDTH_MM + (box.nose_mm if box else 4) + rng.uniform(7, 35)
        far = near + rng.uniform(68, 90) if rng.chance(0.75) else -rng.uniform(90, 130)
        return cls(
            box=box,
            table=table,
            table_finish=finish,
            clutter=rng.pick([0, 0, 0, 3, 12]),
            lighting=Lighting.random(rng, harshness),
            hands=HandShape.random(rng),
            optics=Optics.random(rng, harshness),
            piles=((near, rng.normal(0, 8)), (far, rng.normal(0, 14))),
        )
