"""Random moments at a table: far more varied than any dealer would make them."""

import math
from dataclasses import replace

import numpy as np

from vision.synthetic.camera import rotation
from vision.synthetic.hands import HandPose
from vision.synthetic.renderer import CardPose, Moment
from vision.synthetic.rng import Rng
from vision.synthetic.stage import CARD_LENGTH_MM, CARD_WIDTH_MM, Stage


def random_moment(rng: Rng, stage: Stage, faces: list[str]) -> tuple[Moment, CardPose | None]:
    """The moment, and the card that lies at rest in the pack's place."""

    def card(x: float, y: float, z: float, askew: float) -> CardPose:
        return CardPose(rng.pick(faces), (x, y, z), rng.normal(0, askew) + rng.pick([0, 180]))

    box = stage.box
    count = rng.pick([0, 0, 1, *[int(rng.integers(2, 53))] * 8])
    z = box.height_mm if box else 0.3 * count
    lying = []
    for x, y in stage.piles[: rng.pick([0, 1, 2, 2])]:
        mess, height = rng.uniform(0.5, 6), rng.uniform(0, 6)
        for _ in range(rng.pick([1, 2, 3])):
            lying.append(card(x + rng.normal(0, mess), y + rng.normal(0, mess), height, mess))
            height = 0
    top = card(rng.normal(0, 0.3), rng.normal(0, 0.3), z, 0.2) if count else None
    sliding = None
    if top and rng.chance(0.45):
        sliding = _slid(rng, card(0, 0, z, 0.4 if box else 3), stage)
        top = top if count > 1 else None
    if top and not box:
        if rng.chance(0.25):
            lying.append(card(rng.normal(0, 1.5), rng.normal(0, 1.5), z, 1.5))
        lying.append(top)
    carried = None
    if rng.chance(0.14):
        carried = card(rng.uniform(-100, 130), rng.normal(0, 25), z + rng.uniform(8, 45), 12)
        carried = replace(carried, velocity=(rng.normal(0, 600), rng.normal(0, 100)))
    hands = []
    if rng.chance(0.85 if sliding else 0.6):
        touched = sliding if sliding and rng.chance(0.4) else card(10 * bool(sliding), 0, z, 0)
        hands.append(_hand(rng, touched, 16 if rng.chance(0.7) else 45))
    if rng.chance(0.35):
        hands.append(_hand(rng, carried or card(*stage.piles[0], 5, 0), 25))
    lid = rng.uniform(95, 130) if box and box.fittings and not sliding and rng.chance(0.1) else 0
    boxed = top if box else None
    return Moment(tuple(lying), boxed, sliding, carried, tuple(hands), lid_degrees=lid), top


def _slid(rng: Rng, card: CardPose, stage: Stage) -> CardPose:
    turn = rng.pick([0, 0, 0, 0, 0, 0, 0, math.pi / 2]) if stage.box else 0
    if not stage.box:
        turn = rng.normal(0, 0.12) if rng.chance(0.65) else rng.uniform(0, 2 * math.pi)
    way = np.array([math.cos(turn), math.sin(turn)])
    whole = 1 / np.abs(way / (CARD_WIDTH_MM, CARD_LENGTH_MM)).max()
    x, y = way * whole * rng.uniform(*rng.pick([(0, 0.85), (0.1, 0.85), (0.05, 1), (0.96, 1.5)]))
    across, down = way * rng.uniform(0, 500) * rng.chance(0.6)
    return replace(card, place=(x, y, card.place[2]), velocity=(across, down))


def _hand(rng: Rng, card: CardPose, scatter_mm: float) -> HandPose:
    heading = rng.normal(-90, 35) if rng.chance(0.5) else rng.uniform(0, 360)
    way = rotation(heading)[:2, 0]
    reach = rng.uniform(*rng.pick([(-60, -15), (-45, 0), (-45, 0), (-35, 25), (-30, 130)]))
    x, y = card.place[:2] + way * reach + rng.normal(0, scatter_mm * 0.7, 2)
    across, down = card.velocity + rng.normal(0, 250, 2) * rng.chance(0.3)
    return HandPose(
        (x, y, card.place[2] + 7 + rng.uniform(0, 35) * rng.chance(0.3)),
        heading,
        curl=rng.pick([0, rng.random(), rng.random()]),
        spread=rng.uniform(-0.1, 1.5),
        pitch=rng.uniform(0.02, 0.4),
        left=rng.chance(0.5),
        velocity=(across, down),
    )
