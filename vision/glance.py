"""A thumbnail of the window and what is around it, cheap enough to take of every frame."""

from functools import cached_property

import cv2
import numpy as np

from vision.pictures import Image, Quad, resample
from vision.recognition.templates.ink import paper_colour
from vision.recognition.templates.matching import band_pass

WIDTH, HEIGHT, MARGIN = 40, 56, 16
_POINTS = (26, 36)
_WINDOW = np.s_[MARGIN + 1 : -MARGIN - 1, MARGIN + 1 : -MARGIN - 1]
_AROUND = np.ones((HEIGHT + 2 * MARGIN, WIDTH + 2 * MARGIN), bool)
_AROUND[MARGIN - 1 : 1 - MARGIN, MARGIN - 1 : 1 - MARGIN] = False
_SPARSE = np.flatnonzero(_AROUND)[::11]
_ONE_PIXEL = np.ones((3, 3), np.uint8)
_FIVE, _NINE = np.ones(5), np.ones(9)
_DIMMEST_PAPER = 60
_A_FINGER, _A_HAND = 0.022, 0.22
"""The least shares of the window's edge that these lie across."""
_MOST_OF_AN_END = 0.16
"""A knock along the window's length may change its rim at one end only."""

SIDES = (slice(0, 56), slice(56, 112), slice(112, 152), slice(152, 192))
"""The left, right, top and bottom of the window, as rows of an unrolled border."""
_INNER, _RIM = 0, 3
"""Columns of an unrolled border, which runs outward from just inside the window."""


def _unrolling() -> Image:
    pixels = np.arange(_AROUND.size).reshape(_AROUND.shape)
    sides = [
        strip
        for rows in (pixels[MARGIN:-MARGIN], pixels.T[MARGIN:-MARGIN])
        for strip in (rows[:, MARGIN + 1 :: -1], rows[:, -MARGIN - 2 :])
    ]
    return np.concatenate(sides)


_UNROLLED = _unrolling()


def _scaling(gain: Image, offset: float) -> Image:
    blue, green, red = gain.tolist()
    return np.array([[blue, 0, 0, offset], [0, green, 0, offset], [0, 0, red, offset]], np.float32)


def _share(flags: Image) -> float:
    """As `mean`, which is several times slower on so few flags."""
    return int(np.count_nonzero(flags)) / max(flags.size, 1)


class Glance:
    def __init__(self, image: Image, window: Quad) -> None:
        self.window = window
        self.image = image
        # Most frames show nothing new, and a few points of the window are enough to prove it.
        self._points = resample(image, window, _POINTS, -1)

    @cached_property
    def patch(self) -> Image:
        double = resample(self.image, self.window, (2 * WIDTH, 2 * HEIGHT), 2 * MARGIN)
        return cv2.resize(double, _AROUND.shape[::-1], interpolation=cv2.INTER_AREA)

    @cached_property
    def _green(self) -> Image:
        return cv2.extractChannel(self.patch[_WINDOW], 1)

    @cached_property
    def paper(self) -> Image:
        return paper_colour(self.patch[_WINDOW])

    @cached_property
    def marks(self) -> Image:
        """The print in the window, whatever the light."""
        level = max(float(self.paper[1]), _DIMMEST_PAPER)
        return band_pass(self._green.astype(np.float32) / level, 0.7, 7)

    @cached_property
    def border(self) -> Image:
        return self.patch.reshape(-1, 3).take(_UNROLLED, axis=0)

    @cached_property
    def around(self) -> Image:
        """A sample of the box and the table."""
        return self.patch.reshape(-1, 3).take(_SPARSE, axis=0).astype(np.float32) + 4

    @property
    def is_plain(self) -> bool:
        return bool((np.abs(self.marks[3:-3, 3:-3]) > 0.07).mean() < 0.006)

    def shows_same_as(self, other: "Glance") -> bool:
        if cv2.norm(self._points, other._points, cv2.NORM_INF) <= other._noise:
            return True
        return cv2.norm(self._green, other._green, cv2.NORM_INF) <= other._noise

    def is_near(self, other: "Glance") -> bool:
        """Nothing in the window has moved by more than a trembling camera would move it."""
        least, most = other._bounds
        return self._green.size - cv2.countNonZero(cv2.inRange(self._green, least, most)) <= 3

    def repeats(self, other: "Glance") -> bool:
        return cv2.norm(self._points, other._points, cv2.NORM_INF) == 0

    @cached_property
    def _noise(self) -> float:
        return 8 + 0.06 * float(self._green.max())

    @cached_property
    def _bounds(self) -> tuple[Image, Image]:
        green = self._green
        least = cv2.addWeighted(green, 0.5, cv2.erode(green, _ONE_PIXEL), 0.5, -self._noise)
        most = cv2.addWeighted(green, 0.5, cv2.dilate(green, _ONE_PIXEL), 0.5, self._noise)
        return least, most


class Surround:
    """The box and the table as they looked when nothing was happening."""

    def __init__(self, glance: Glance) -> None:
        self.glance = glance
        self._gain: tuple[Glance, Image] | None = None
        self._least, self._most = (
            widened.reshape(-1, 3).take(_UNROLLED, axis=0)
            for widened in (
                cv2.erode(glance.patch, _ONE_PIXEL),
                cv2.dilate(glance.patch, _ONE_PIXEL),
            )
        )

    def gain(self, now: Glance) -> Image:
        """By how much the blue, green and red light have changed since."""
        if self._gain is None or self._gain[0] is not now:
            ratios = np.sort(now.around / self.glance.around, axis=0)
            self._gain = (now, ratios[len(ratios) // 2])
        return self._gain[1]

    def rim(self, now: Glance) -> Image:
        colour: Image = np.median(self.glance.border[:, _RIM], axis=0) * self.gain(now)
        return colour

    def fits(self, now: Glance) -> bool:
        """Whether this is the same box, though a hand may be on it."""
        return bool(self.changed(now)[:, _RIM : _RIM + 8].mean() < 0.3)

    def changed(self, now: Glance) -> Image:
        """Over the unrolled border: what is no longer the box or the table."""
        gain = self.gain(now)
        if not 0.25 < gain.sum() / 3 < 4:
            return np.ones(_UNROLLED.shape, bool)
        least = cv2.transform(self._least, _scaling(0.85 * gain, -8))
        most = cv2.transform(self._most, _scaling(1.15 * gain, 8))
        return np.logical_not(cv2.inRange(now.border, least, most))


class Intrusion:
    """What lies across the window's edge, and what lies beside the box."""

    def __init__(self, now: Glance, surround: Surround | None, paper: Image | None) -> None:
        self.glance, self._paper = now, paper
        inner, rim = (now.border[:, column].T.astype(np.float32, "C") for column in (_INNER, _RIM))
        edgeless = (np.abs(inner - rim) < 6 + 0.12 * np.maximum(inner, rim)).all(axis=0)
        self._plain_edge = surround is not None and _share(edgeless) < 0.3
        if surround is None:
            self._changed = np.zeros(_UNROLLED.shape, bool)
            suspect = edgeless & (_share(edgeless) < 0.3)
        else:
            self._changed = surround.changed(now)
            # A finger of the box's own colour still shows where it passes over the table.
            beyond = self._changed[:, _RIM + 1 :].sum(axis=1) >= 3
            nearby = np.convolve(beyond, _NINE, "same") > 0
            suspect = edgeless & (self._changed[:, _RIM] | nearby)
        # A hand hides the window's edge. A shadow does not, nor does anything laid by the box.
        self._crossed = np.convolve(suspect, _FIVE, "same") >= 4
        self.crossed = _share(self._crossed)
        """The share of the window's edge that something lies across."""
        self.touched = self.crossed > _A_FINGER
        self.covered = self.crossed > _A_HAND
        self.disturbed = surround is not None and (
            self.covered or _share(self._changed[:, _RIM]) > _MOST_OF_AN_END
        )
        """The box is hidden, or is no longer where it was."""

    @property
    def rim_in_place(self) -> bool:
        """The window's edge is plain to see, and the box around it is as it was."""
        return self._plain_edge and not self._changed[:, _RIM].any()

    def still_beside(self, side: int, distance: int) -> bool:
        """Whether anything long lies there yet. Bold print must not make a card vanish."""
        start = min(_RIM + distance + 1, _UNROLLED.shape[1] - 1)
        return _share(self._changed[SIDES[side], start : start + 3]) > 0.4

    def gap_beside(self, side: int, distance: int) -> bool:
        """Whether the table shows again between the box and a card that came out of it."""
        start = _RIM + distance
        strips = self._changed[SIDES[side], start : start + 2].T
        return any(_share(strip) < 0.15 for strip in strips)

    def card_beside(self, side: int) -> int | None:
        """How many pixels out from this side of the window a card's length of paper begins."""
        rows = SIDES[side]
        changed = self._changed[rows, _RIM:]
        if self._paper is None or np.count_nonzero(changed) < 0.7 * len(changed):
            return None
        across = changed.sum(axis=0) > 0.7 * len(changed)
        if not across.any() or _share(self._crossed[rows]) > 0.5:
            return None
        beside = self.glance.border[rows, _RIM:][changed & across]
        shade = np.ascontiguousarray(beside.T) / (self._paper[:, None] + 1)
        least = shade.min(axis=0)
        is_paper = (least > 0.7) & (shade.max(axis=0) - least < 0.18)
        return int(across.argmax()) if _share(is_paper) > 0.25 else None
