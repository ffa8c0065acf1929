"""From where everything is at one moment to the light that reaches the camera."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.pictures import Image, Quad
from vision.synthetic.boxes import BoxPainter, cast_shadow
from vision.synthetic.camera import Projection, rectangle, rotation
from vision.synthetic.canvas import Canvas, PixelClass, dim
from vision.synthetic.hands import HandPose, joints, paint_hand, paint_silhouette
from vision.synthetic.rng import Rng
from vision.synthetic.stage import CARD_LENGTH_MM, CARD_THICKNESS_MM, CARD_WIDTH_MM, Optics, Stage
from vision.synthetic.textures import add_clutter, smooth_noise, surface

_TABLE_MM, _TABLE_PX = 640, 384
_SHADOW_STEP_PX = 4
_CARD = rectangle(-CARD_WIDTH_MM / 2, -CARD_LENGTH_MM / 2, CARD_WIDTH_MM / 2, CARD_LENGTH_MM / 2, 0)


@dataclass(frozen=True)
class CardPose:
    face: str
    place: tuple[float, float, float]
    degrees: float = 0.0
    velocity: tuple[float, float] = (0.0, 0.0)

    @property
    def corners(self) -> Image:
        return np.asarray(_CARD @ rotation(self.degrees).T + self.place)


@dataclass(frozen=True)
class Moment:
    lying: tuple[CardPose, ...] = ()
    """Cards on the table, the lowest first. One that is above the table is the top of a stack."""
    boxed: CardPose | None = None
    sliding: CardPose | None = None
    carried: CardPose | None = None
    hands: tuple[HandPose, ...] = ()
    box_offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    lid_degrees: float = 0.0


def card_texture(face: Image) -> Image:
    """Premultiplied BGRA, with round corners."""
    height, width = face.shape[:2]
    radius = max(1, round(0.05 * width))
    alpha = np.zeros((height, width), np.uint8)
    alpha[radius:-radius] = alpha[:, radius:-radius] = 255
    for x in (radius, width - 1 - radius):
        for y in (radius, height - 1 - radius):
            cv2.circle(alpha, (x, y), radius, [255], cv2.FILLED, cv2.LINE_AA)
    face = face.copy()
    dim(face, alpha)
    return cv2.merge([*cv2.split(face), alpha])


class Renderer:
    """`textures` come from `card_texture`."""

    def __init__(self, stage: Stage, textures: Mapping[str, Image], seed: int) -> None:
        rng = Rng(seed)
        self.stage, self._textures = stage, textures
        self.box = BoxPainter(stage.box, stage.lighting, rng) if stage.box else None
        self._table = surface(rng, stage.table, stage.table_finish, _TABLE_PX)
        add_clutter(rng, self._table, stage.clutter, _TABLE_PX / _TABLE_MM)
        self._table_degrees = rng.pick([0, rng.uniform(0, 90)])
        field = smooth_noise(rng, (3, 3), (16, 16))
        self._light = 1 - stage.lighting.unevenness * (field - field.min()) / np.ptp(field)
        self._glare_mm = (*rng.normal(0, 30, 2).tolist(), rng.uniform(8, 45))
        self._edge_shade = rng.uniform(0, rng.pick([0.03, 0.15, 0.35]))
        self.aim(stage.optics)

    def aim(self, optics: Optics) -> None:
        self.stage = replace(self.stage, optics=optics)
        self.project = Projection(optics, self.stage.box.height_mm if self.stage.box else 8)
        self._resting: tuple[Moment, Canvas] | None = None
        half, size = _TABLE_MM / 2, optics.size_px
        reach = rectangle(-half / 4, -half / 4, half / 4, half / 4, 0)
        on_texture = ((reach[:, :2] + half) * _TABLE_PX / _TABLE_MM).astype(np.float32)
        seen = self.project(reach @ rotation(self._table_degrees).T)
        warp = cv2.getPerspectiveTransform(on_texture, seen)
        self._backdrop = cv2.warpPerspective(self._table, warp, size, borderMode=cv2.BORDER_REFLECT)
        small = (size[0] // _SHADOW_STEP_PX, size[1] // _SHADOW_STEP_PX)
        self._light_field = cv2.resize(self._light, small)
        self._glare = self._glare_on(small) if self.stage.lighting.glare else None

    def window(self, moment: Moment) -> Quad | None:
        return self.project(self.box.window + moment.box_offset) if self.box else None

    def render(self, moment: Moment) -> Canvas:
        canvas = self._at_rest(moment).copy()
        if moment.sliding:
            self._paint_card(canvas, moment.sliding, PixelClass.SLIDING_CARD)
        if self.box:
            offset = np.array(moment.box_offset)
            self.box.paint_lid(canvas, self.project, offset, moment.lid_degrees)
        skeletons = [joints(hand, self.stage.hands) for hand in moment.hands]
        if skeletons or moment.carried:
            shadows = self._shadows(moment, skeletons)
            dim(canvas.image, self._enlarged(255 - self.stage.lighting.shadow * shadows))
        if moment.carried:
            self._paint_card(canvas, moment.carried, PixelClass.OCCLUDER)
        if self._glare is not None:
            cv2.add(canvas.image, self._glare, canvas.image)
        for hand, skeleton in zip(moment.hands, skeletons, strict=True):
            self._paint_hand(canvas, hand, skeleton)
        dim(canvas.image, self._enlarged(255 * self._light_field))
        return canvas

    def _at_rest(self, moment: Moment) -> Canvas:
        still = Moment(moment.lying, moment.boxed, box_offset=moment.box_offset)
        if self._resting is None or self._resting[0] != still:
            classes = np.zeros(self._backdrop.shape[:2], np.uint8)
            canvas = Canvas(self._backdrop.copy(), classes)
            for card in moment.lying:
                self._paint_stack(canvas, card)
            if self.box:
                self.box.paint_body(canvas, self.project, np.array(moment.box_offset))
            if moment.boxed:
                self._paint_card(canvas, moment.boxed, PixelClass.CARD)
            self._resting = (still, canvas)
        return self._resting[1]

    def _paint_stack(self, canvas: Canvas, card: CardPose) -> None:
        if card.place[2] > 4 * CARD_THICKNESS_MM:
            top = (card.corners - card.place) * 0.98 + card.place
            foot = cast_shadow(canvas, self.project, self.stage.lighting, top, 0.2)
            sides = cv2.convexHull(self.project(np.vstack([top, foot])))[:, 0]
            paper = self._textures[card.face][3, 20:-20, :3].mean(axis=0)
            canvas.fill(sides, (paper * (0.95 - self._edge_shade)).tolist(), PixelClass.CARD)
        self._paint_card(canvas, card, PixelClass.CARD)

    def _paint_card(self, canvas: Canvas, card: CardPose, classes: PixelClass) -> None:
        quad, smear = self._in_motion(self.project(card.corners), card.place, card.velocity)
        if np.abs(smear).max() < 3:
            edge = quad + (quad - quad.mean(axis=0)) * 0.004
            canvas.darken(edge, self._edge_shade, 0)
        canvas.paste(self._textures[card.face], quad, classes, smear)

    def _paint_hand(self, canvas: Canvas, hand: HandPose, skeleton: Image) -> None:
        points, scales = self.project.with_scales(skeleton)
        points, smear = self._in_motion(points, hand.tip, hand.velocity)
        if bounds := canvas.bounds(points, 45 * float(scales[:27].max())):
            left, top, right, bottom = bounds
            layer = np.zeros((bottom - top, right - left, 4), np.uint8)
            below, lamp = self.project([(0, 0, 0), (*self.stage.lighting.towards_lamp, 0)])
            shine = np.clip((lamp - below) / self.project.px_per_mm, -1, 1)
            paint_hand(layer, points - (left, top), scales, self.stage.hands, shine)
            softness = max(1.1, 0.8 * self.project.px_per_mm)
            canvas.blend(layer, bounds, PixelClass.OCCLUDER, np.maximum(np.abs(smear), softness))

    def _in_motion(
        self, points: Image, place: tuple[float, float, float], velocity: tuple[float, float]
    ) -> tuple[Image, Image]:
        """The points as a rolling shutter sees them, and how far they move while it is open."""
        optics = self.stage.optics
        start, end = self.project([place, np.add(place, np.array([*velocity, 0]) / 100)])
        speed_px = (end - start) * 100
        delay_s = (points[:, 1:].clip(0, optics.size_px[1]) - start[1]) / optics.size_px[1]
        return points + delay_s * optics.readout_s * speed_px, speed_px * optics.shutter_s

    def _shadows(self, moment: Moment, skeletons: list[Image]) -> Image:
        """Shadows on the table, and on the top of the box where that is in the way."""
        shadows = self._shadows_at(0, moment, skeletons)
        if self.box:
            top = np.zeros_like(shadows)
            outline = self.project(self.box.outline + moment.box_offset) / _SHADOW_STEP_PX
            cv2.fillConvexPoly(top, np.rint(outline).astype(np.int32), [1])
            cv2.copyTo(self._shadows_at(self.box.shape.height_mm, moment, skeletons), top, shadows)
        return shadows

    def _shadows_at(self, z: float, moment: Moment, skeletons: list[Image]) -> Image:
        lighting, scale = self.stage.lighting, self.project.px_per_mm / _SHADOW_STEP_PX

        def thrown(points: Image) -> Image:
            rise = np.maximum(points[:, 2:] - z, 0)
            return self.project(points - rise * (*lighting.towards_lamp, 1)) / _SHADOW_STEP_PX

        mask = np.zeros(self._light_field.shape, np.uint8)
        for skeleton in skeletons:
            paint_silhouette(mask, thrown(skeleton), scale)
        if moment.carried:
            cv2.fillConvexPoly(mask, thrown(moment.carried.corners).astype(np.int32), [255])
        return cv2.blur(mask, (1 + 2 * round(lighting.penumbra_mm * scale / 2),) * 2)

    def _glare_on(self, small: tuple[int, int]) -> Image:
        x, y, radius = self._glare_mm
        [centre] = self.project([(x, y, 20)]) / _SHADOW_STEP_PX
        spread = radius * self.project.px_per_mm / _SHADOW_STEP_PX
        across, down = (
            np.exp(-(((np.arange(side) - at) / spread) ** 2))
            for side, at in zip(small, centre, strict=True)
        )
        spot = self._enlarged(255 * self.stage.lighting.glare * np.outer(down, across))
        return cv2.cvtColor(spot, cv2.COLOR_GRAY2BGR)

    def _enlarged(self, levels: Image) -> Image:
        return cv2.resize(levels.astype(np.uint8), self.stage.optics.size_px)
