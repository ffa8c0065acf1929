"""Rendered moments, cut and labelled as each network's input and targets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.locating import inspector
from vision.locating.detector import CELL_MIDDLE, STRIDE_PX, encode_shape
from vision.locating.inspector import WINDOW_IN_CROP, WINDOW_PX, State, crop_of
from vision.pictures import (
    Image,
    Quad,
    from_jpeg,
    overlap,
    peak_level,
    quarter_turned,
    shrink,
    side_lengths,
    to_jpeg,
)
from vision.synthetic.camera import Sensor, rotation
from vision.synthetic.canvas import Canvas, PixelClass
from vision.synthetic.occluders import shade_edge
from vision.synthetic.renderer import CardPose, Moment, Renderer
from vision.synthetic.rng import Rng
from vision.synthetic.stage import Optics, Stage, any_colour, any_skin
from vision.training.artwork import IGNORED
from vision.training.locator.moments import random_moment

PATCH_PX = 96
CELLS = PATCH_PX // STRIDE_PX

_SCENE_PX = 224
_MOMENTS_A_STAGE = 4
_MASKS = (
    (PixelClass.OCCLUDER, PixelClass.OCCLUDER),
    (PixelClass.CARD, PixelClass.SLIDING_CARD),
    (PixelClass.SLIDING_CARD, PixelClass.SLIDING_CARD),
)
_MASK_SIZE = inspector.MASK_SHAPE[:0:-1]


@dataclass(frozen=True, eq=False)
class Target:
    """A place where a pack, a pile or a box is."""

    quad: Quad
    boxed: bool
    has_face: bool
    slide: float | None = None
    under_card: float = 0.0
    """The share of it that a carried card hides."""


@dataclass(frozen=True, eq=False)
class Shot:
    image: Image
    canvas: Canvas
    targets: list[Target]
    """The pack's place first."""
    moving: list[Quad]
    """Moving cards, and those at the picture's edge. The detector's loss ignores them."""


def shots(seed: int, packs: Sequence[list[Image]]) -> Iterator[Shot]:
    rng = Rng(seed)
    while True:
        stage_seed = int(rng.integers(2**62))
        stage = Stage.random(stage_seed, rng.pick([0.3, 0.6, 1])).sized(_SCENE_PX, _SCENE_PX)
        if rng.chance(0.15):
            anywhere = rng.uniform(85, 130, 2) * rng.pick([(0, 1), (0.7, -1), (-1, 0.3)])
            stage = replace(stage, piles=(tuple(anywhere), stage.piles[0]))
        if rng.chance(0.2):
            stage = replace(stage, clutter=int(rng.integers(10, 60)))
        textures = {str(place): face for place, face in enumerate(rng.pick(packs))}
        renderer = Renderer(stage, textures, stage_seed)
        for _ in range(_MOMENTS_A_STAGE):
            optics = Optics.random(rng, rng.pick([0.4, 1]))
            x, y = rng.normal(0.5, rng.pick([0.05, 0.12]), 2)
            share = rng.uniform(42, 135) / _SCENE_PX
            defocus = optics.defocus + optics.hunting * rng.random()
            renderer.aim(
                replace(
                    optics,
                    size_px=(_SCENE_PX, _SCENE_PX),
                    card_share=share,
                    centre=(x, y),
                    defocus=defocus,
                    hunting=0,
                    tilt_degrees=optics.tilt_degrees * 1.15,
                )
            )
            yield _shot(rng, renderer, *random_moment(rng, stage, list(textures)))


def _shot(rng: Rng, renderer: Renderer, moment: Moment, top: CardPose | None) -> Shot:
    canvas, project = renderer.render(moment), renderer.project
    window = renderer.window(moment)
    place = project((top or CardPose("", (0, 0, 0))).corners) if window is None else window
    if rng.chance(0.12):
        _cover(rng, canvas, place)
    image = Sensor(int(rng.integers(2**62))).expose(canvas.image, renderer.stage, 1, moving=False)
    if rng.chance(0.3):
        image = from_jpeg(to_jpeg(image, int(rng.integers(30, 90))))
    sliding, carried = (
        project(card.corners) if card else None for card in (moment.sliding, moment.carried)
    )
    slide = None if sliding is None else 1 - overlap(place, sliding)
    targets = [Target(place, window is not None, top is not None, slide)]
    cut_off: list[Target] = []
    lying = [card for card in moment.lying if math.hypot(*card.place[:2]) > 30]
    for at, card in enumerate(lying):
        if all(math.dist(card.place[:2], later.place[:2]) > 40 for later in lying[at + 1 :]):
            quad = project(card.corners)
            in_view = np.abs(quad.mean(axis=0) / _SCENE_PX - 0.5).max() < 0.42
            if sliding is None or overlap(quad, sliding) < 0.05:
                (targets if in_view else cut_off).append(Target(quad, False, True))
    if carried is not None:
        targets = [replace(one, under_card=overlap(one.quad, carried)) for one in targets]
    moving = [quad for quad in (sliding, carried) if quad is not None]
    return Shot(image, canvas, targets, moving + [one.quad for one in cut_off])


def _cover(rng: Rng, canvas: Canvas, quad: Quad) -> None:
    """Covers the place with a plain shape, so that not only rendered hands count as occluders."""
    width = float(side_lengths(quad)[0])
    centre = quad.mean(axis=0) + rng.normal(0, 0.35 * width, 2)
    sides = rng.pick([rng.uniform(0.7, 2.4, 2), (rng.uniform(0.12, 0.5), 3), (0.55, 0.55)])
    axes, turn = np.rint(np.array(sides) * width / 2).astype(int), int(rng.integers(180))
    outline = cv2.ellipse2Poly(centre.astype(int).tolist(), axes.tolist(), turn, 0, 360, 15)
    if rng.chance(0.25):
        outline = list(cv2.boxPoints((centre + rng.normal(0, width, 2), 2.5 * axes, turn)))
    colour = any_skin(rng) if rng.chance(0.6) else any_colour(rng)
    canvas.fill(np.array(outline), colour, PixelClass.OCCLUDER)


def patch_of(rng: Rng, shot: Shot) -> tuple[Image, Image]:
    """For the detector: a patch, and for each cell two heatmaps, a weight, a centre, a shape."""
    length = float(side_lengths(shot.targets[0].quad).max())
    least = max(PATCH_PX / _SCENE_PX, 16 / length)
    side = round(_SCENE_PX * rng.uniform(least, max(least, min(0.8, 58 / length))))
    side = round(side * rng.uniform(0.25, 0.8)) if rng.chance(0.12) else side
    left, top = (rng.uniform(0.15, 0.85, 2) * (side - PATCH_PX)).astype(int)
    shift = np.array([[1, 0, -left], [0, 1, -top]], np.float32)
    small, size = shrink(shot.image, (side, side)), (PATCH_PX, PATCH_PX)
    patch = cv2.warpAffine(small, shift, size, None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)

    def in_patch(quad: Quad) -> Quad:
        return np.asarray((quad + 0.5) * side / _SCENE_PX - 0.5 - (left, top))

    if rng.chance(0.25):
        _cut_off(rng, patch, in_patch(shot.targets[0].quad))
    labels = np.zeros((12, CELLS, CELLS), np.float32)
    labels[2] = 1
    cells = np.mgrid[:CELLS, :CELLS][::-1] + CELL_MIDDLE
    for quad in shot.moving:
        labels[2][np.hypot(*(cells - in_patch(quad).mean(0)[:, None, None] / STRIDE_PX)) < 2] = 0
    for target in shot.targets:
        if not (target.has_face or target.boxed):
            continue
        quad = in_patch(target.quad)
        away = quad.mean(axis=0)[:, None, None] / STRIDE_PX - cells
        distance = np.hypot(*away)
        hidden = shot.canvas.hidden_share(target.quad)
        if (length := float(side_lengths(quad).max())) < 11:
            continue
        if hidden > 0.6 or 0.1 < (target.slide or 0) < 0.95 or length < 14:
            labels[2][distance < 2] = 0
            continue
        heat = labels[0 if target.has_face or (target.slide or 1) < 0.5 else 1]
        np.maximum(heat, np.exp(-(distance**2) / 1.1), heat)
        near = distance < 1.2
        labels[3:5, near] = away[:, near]
        labels[5:, near] = np.array(encode_shape(quad))[:, None]
    return patch, labels


def _cut_off(rng: Rng, patch: Image, quad: Quad) -> None:
    """Ends the picture near the card, as the detector's mosaic does: at nothing, or at a smear."""
    room = rng.uniform(-4, rng.pick([4, 30]), (2, 2))
    left, top = np.clip(quad.min(axis=0) - room[0], 0, PATCH_PX - 1).astype(int)
    right, bottom = np.clip(quad.max(axis=0) + room[1], 1, PATCH_PX).astype(int)
    nothing = round(peak_level(patch) / 2) if rng.chance(0.5) else None
    for beyond, last in (
        (patch[:top], patch[top : top + 1]),
        (patch[:, :left], patch[:, left : left + 1]),
        (patch[bottom:], patch[bottom - 1 : bottom]),
        (patch[:, right:], patch[:, right - 1 : right]),
    ):
        if rng.chance(0.45):
            beyond[:] = last if nothing is None else nothing


def close_up_of(rng: Rng, shot: Shot) -> tuple[Image, Image]:
    """For the inspector: a crop, and labels in the order of its outputs, with one for the state.

    An unknown state is IGNORED, and any other unknown label is NaN.
    """
    target = shot.targets[0] if rng.chance(0.87) else rng.pick(shot.targets)
    true = target.quad
    if cv2.contourArea(true, oriented=True) < 0:
        true = true[::-1]
    true = np.roll(true, rng.pick([0, 2]), axis=0)
    sideways, off_target = rng.chance(0.05), rng.chance(0.05)
    true = np.ascontiguousarray(quarter_turned(true) if sideways else true)
    moving = target.slide is not None and target.slide < 1
    slack = rng.pick([0.1, 0.1, 0.25, 0.5] if moving else [0.1, 0.1, 0.25, 0.5, 1, 1])
    quad = _displaced(rng, true, slack, off_target)
    crop = crop_of(shot.image, quad)
    classes = shot.canvas.classes_in(quad, (_MASK_SIZE[0] * 2, _MASK_SIZE[1] * 2))
    masks = [
        cv2.resize(((classes == one) | (classes == other)).astype(np.float32), _MASK_SIZE)
        for one, other in _MASKS
    ]
    state = _state(target, float(masks[0].mean()))
    if off_target:
        cards = float(masks[1].mean())
        lost = State.UNSEEN if target.boxed and 0.1 < cards < 0.7 else None
        state = State.EMPTY if cards + masks[0].mean() < 0.02 else lost
    crop, unseen = _degraded(rng, crop)
    if unseen is not False:
        state = State.UNSEEN if unseen else None
    placed = not off_target and (state is State.SEATED or (state is State.EMPTY and target.boxed))
    offsets = cv2.perspectiveTransform(
        true[None], cv2.getPerspectiveTransform(quad, WINDOW_IN_CROP)
    )
    offsets = (offsets[0] - WINDOW_IN_CROP).ravel() / inspector.OFFSET_UNIT_PX
    in_view = state in (State.EMPTY, State.SEATED, State.SLIDING)
    labels = [
        IGNORED if state is None else state.value,
        target.slide if state is State.SLIDING else np.nan,
        (target.boxed and not off_target) if in_view else np.nan,
        sideways if placed and state is State.SEATED else np.nan,
        *(offsets if placed and masks[0].mean() < 0.4 else [np.nan] * 8),
    ]
    seen = np.ravel(masks) if unseen is False else np.full(np.size(masks), np.nan)
    return crop, np.concatenate([np.array(labels, np.float32), seen])


def _displaced(rng: Rng, quad: Quad, slack: float, off_target: bool) -> Quad:
    middle = WINDOW_IN_CROP.mean(axis=0)
    linear = rotation(rng.normal(0, 7 * slack))[:2, :2] * np.exp(rng.normal(0, 0.08 * slack))
    linear = linear + rng.normal(0, 0.04 * slack, (2, 2))
    shift = rng.normal(0, 4 * slack, 2)
    if off_target:
        turn = rng.uniform(0, 2 * np.pi)
        shift = np.array([np.cos(turn), np.sin(turn)]) * WINDOW_PX * rng.uniform(0.45, 1.4)
    moved = (WINDOW_IN_CROP - middle) @ linear + middle + shift
    moved += rng.normal(0, rng.pick([1.5 * slack, 1.5]), (4, 2))
    to_image = cv2.getPerspectiveTransform(WINDOW_IN_CROP, quad)
    return np.asarray(cv2.perspectiveTransform(moved[None], to_image)[0], np.float32)


def _state(target: Target, hidden: float) -> State | None:
    """None on the border between two states."""
    if hidden > 0.72 or target.under_card > 0.3:
        return State.COVERED
    if hidden > 0.58 or target.under_card > 0.1:
        return None
    slide = target.slide
    if slide is None or slide > 0.96:
        if not target.has_face:
            return State.EMPTY if hidden < 0.4 else None
        return State.SEATED
    if slide < 0.025:
        return State.SEATED
    return State.SLIDING if 0.09 < slide < 0.84 else None


def _degraded(rng: Rng, crop: Image) -> tuple[Image, bool | None]:
    """The crop, and whether nothing can now be told from it. None if that is arguable."""
    fault = rng.random()
    if fault < 0.02:
        sigma = rng.uniform(0.8, 7)
        return cv2.GaussianBlur(crop, (0, 0), sigma), sigma > 3.5 or (None if sigma > 2 else False)
    if fault < 0.05:
        grain = rng.normal(0, rng.uniform(3, 22), crop.shape)
        return np.clip(crop + grain, 0, 255).astype(np.uint8), False
    if fault < 0.08:
        crop = cv2.convertScaleAbs(crop, alpha=rng.uniform(0.01, 0.35))
        return crop, bool(crop.max() < 10) or (None if crop.max() < 28 else False)
    if fault < 0.11:
        crop = cv2.convertScaleAbs(crop, alpha=rng.uniform(1.3, 6), beta=rng.uniform(0, 130))
        darkest = int(crop[16:-16, 16:-16].min())
        return crop, darkest > 235 or (None if darkest > 190 else False)
    if fault < 0.14:
        shade_edge(crop, int(rng.integers(4)), int(rng.integers(16, 70)), rng.uniform(0.15, 0.7))
    elif fault < 0.24:
        crop = cv2.addWeighted(crop, 1.8, cv2.GaussianBlur(crop, (0, 0), 0.9), -0.8, 0)
    elif fault < 0.29:
        crop = cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    elif fault < 0.33:
        # The picture ends at or near the card's edges, and its last pixels are repeated.
        top, bottom, left, right = (rng.integers(10, 19, 4) * (rng.random(4) < 0.75)).tolist()
        inner = crop[top : len(crop) - bottom, left : crop.shape[1] - right]
        crop = cv2.copyMakeBorder(inner, top, bottom, left, right, cv2.BORDER_REPLICATE)
    return crop, False
