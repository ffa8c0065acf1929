"""Painting a dealing box: its body, which lies under the cards, and its lid, which lies over."""

import math

import cv2
import numpy as np

from vision.pictures import Image
from vision.synthetic.camera import Projection, rectangle
from vision.synthetic.canvas import Canvas, PixelClass
from vision.synthetic.rng import Rng
from vision.synthetic.stage import CARD_LENGTH_MM, CARD_WIDTH_MM, BoxShape, Lighting
from vision.synthetic.textures import surface

_TEXTURE_PX = 256
_HALF_WIDTH, _HALF_LENGTH = CARD_WIDTH_MM / 2, CARD_LENGTH_MM / 2


def cast_shadow(
    canvas: Canvas, project: Projection, lighting: Lighting, top: Image, softness: float
) -> Image:
    """Paints the shadow of an upright block with this top. Returns the corners of its foot."""
    foot = top * (1, 1, 0)
    thrown = foot - np.array([*lighting.towards_lamp, 0]) * top[0, 2]
    blur_px = softness * lighting.penumbra_mm * project.px_per_mm
    canvas.darken(project(np.vstack([foot, thrown])), lighting.shadow, blur_px)
    return foot


class BoxPainter:
    def __init__(self, shape: BoxShape, lighting: Lighting, rng: Rng) -> None:
        self.shape, self._lighting = shape, lighting
        z, across, down = shape.height_mm, _HALF_WIDTH - shape.lip_mm, _HALF_LENGTH - shape.lip_mm
        mouth = _HALF_WIDTH if shape.open_mouth else across
        self.window = rectangle(-across, -down, mouth, down, z)
        left, right = -_HALF_WIDTH - shape.back_mm, _HALF_WIDTH + shape.nose_mm
        self.outline = rectangle(
            left, -_HALF_LENGTH - shape.end_mm, right, _HALF_LENGTH + shape.end_mm, z
        )
        self._floor = cv2.cvtColor(surface(rng, shape.floor, shape.finish, 64), cv2.COLOR_BGR2BGRA)
        if shape.fittings and rng.chance(0.6):
            cv2.rectangle(self._floor, (27, 30), (37, 34), (16, 16, 16, 255), cv2.FILLED)
        self._lid = self._lid_texture(rng)

    def paint_body(self, canvas: Canvas, project: Projection, offset: Image) -> None:
        shape, lighting = self.shape, self._lighting
        top = self.outline + offset
        foot = cast_shadow(canvas, project, lighting, top, 0.5)
        for side, outward in enumerate(((0, -1), (1, 0), (0, 1), (-1, 0))):
            if np.dot(project.eye[:2] - top[side, :2], outward) > 0:
                ends = [side, (side + 1) % 4]
                shade = 0.62 + 0.25 * np.dot(lighting.towards_lamp, outward)
                wall = project(np.vstack([top[ends], foot[ends[::-1]]]))
                canvas.fill(wall, [level * shade for level in shape.colour], PixelClass.GROUND)
        canvas.fill(project(top), [level * 0.6 for level in shape.colour], PixelClass.GROUND)
        sunk = 1 - shape.floor_depth_mm / 150
        floor = rectangle(-_HALF_WIDTH, -_HALF_LENGTH, _HALF_WIDTH, _HALF_LENGTH, shape.height_mm)
        canvas.paste(self._floor, project(floor * (sunk, sunk, 1) + offset), PixelClass.GROUND)

    def paint_lid(self, canvas: Canvas, project: Projection, offset: Image, degrees: float) -> None:
        lid, turn = self.outline + offset, math.radians(degrees)
        lid[1:3] = lid[[0, 3]] + np.ptp(lid[:, 0]) * np.array([math.cos(turn), 0, math.sin(turn)])
        if not 70 < degrees < 95:
            canvas.paste(self._lid, project(lid), PixelClass.GROUND)

    def _lid_texture(self, rng: Rng) -> Image:
        shape = self.shape
        lid = cv2.cvtColor(
            surface(rng, shape.colour, shape.finish, _TEXTURE_PX), cv2.COLOR_BGR2BGRA
        )
        origin, scale = self.outline[0, :2], _TEXTURE_PX / np.ptp(self.outline[:, :2], axis=0)

        def at(*points: object) -> list[list[int]]:
            return list(np.rint((np.array(points) - origin) * scale - 0.5).astype(int).tolist())

        inner = self.window[:, :2]
        outer = inner + np.sign(inner) * shape.lid_mm * rng.uniform(0, 1)
        for side in range(4):
            after = (side + 1) % 4
            bevel = at(inner[side], inner[after], outer[after], outer[side])
            colour = (np.array(shape.colour) * rng.uniform(0.55, 1.3)).tolist()
            cv2.fillConvexPoly(lid, np.array(bevel, np.int32), (*colour, 255))
        if shape.fittings:
            seam = (*(level * 0.5 for level in shape.colour), 255)
            for x in (inner[1, 0] + 3, self.outline[0, 0] + 5):
                cv2.line(lid, *at((x, -70), (x, 70)), seam, 2)  # type: ignore[call-overload]
            screw = (*[rng.uniform(60, 255)] * 3, 255)
            for x in (_HALF_WIDTH + 4, _HALF_WIDTH + 14):
                for centre in at((x, -_HALF_LENGTH - 5), (x, _HALF_LENGTH + 5)):
                    cv2.circle(lid, centre, 7, screw, cv2.FILLED)
        (left, top), (right, bottom) = at(inner[0], inner[2])
        right = _TEXTURE_PX if shape.open_mouth else right
        # The lips' shadow is black that lets some light through.
        lid[top:bottom, left:right] = (0, 0, 0, round(255 * self._lighting.shadow))
        x, y = np.rint(-np.array(self._lighting.towards_lamp) * shape.lid_mm * scale).astype(int)
        lid[top + max(y, 0) : bottom + min(y, 0), left + max(x, 0) : right + min(x, 0)] = 0
        return lid
