"""A thumbnail of a face, for telling whether it is still the same one."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.locating.inspector import MARGIN_PX, WINDOW_PX, window_in
from vision.pictures import Image
from vision.thresholds import THRESHOLDS

_RIM_PX = 3
"""Left out all round, for the lips and their shadows. It is also the most that a face may shift."""
_INSIDE = (slice(_RIM_PX, -_RIM_PX),) * 2
_WIDER_THAN_A_PIP = np.ones((17, 17), np.uint8)
_PIP_PX = (9, 9)
_AROUND = np.pad(
    np.zeros(np.floor_divide(WINDOW_PX[::-1], 8), bool), MARGIN_PX // 8, constant_values=True
)
_FLOOR = 0.25
_MIN_INK = 0.3
_MIN_SHARED = 0.25
_SLID_CORRELATION = 0.85
_OTHER_TONE = 0.4
_NEARLY_WHITE = 170
_PIP_INK, _ONE_PIP_SHARE = 0.3, 0.012


@dataclass(frozen=True)
class Residual:
    """Each is 0 for one face, and about 1 for two with nothing alike."""

    worst: float
    overall: float

    @property
    def same(self) -> bool:
        return self.worst < THRESHOLDS.same_face

    @property
    def unchanged(self) -> bool:
        return self.worst < THRESHOLDS.same_face / 2

    @property
    def alike(self) -> bool:
        return self.overall < THRESHOLDS.like_face


class Appearance:
    """`crop` is the inspector's, and `occluded` its mask."""

    def __init__(self, crop: Image, occluded: Image) -> None:
        self._crop = crop
        self._window = window_in(crop)
        self._occluded = occluded

    @cached_property
    def _ink(self) -> Image:
        """The ink in green and in red. Shadows and palms are wider than a pip, so are left out."""
        window = np.ascontiguousarray(self._window[..., 1:])
        paper = cv2.morphologyEx(window, cv2.MORPH_CLOSE, _WIDER_THAN_A_PIP)
        ink = cv2.divide(paper - window, np.maximum(paper, 16), dtype=cv2.CV_32F)
        return cv2.GaussianBlur(ink, (3, 3), 0)

    @cached_property
    def _visible(self) -> Image:
        grown = cv2.dilate((self._occluded > 0.25).astype(np.float32), np.ones((3, 3), np.uint8))
        return cv2.resize(1 - grown, WINDOW_PX)

    @cached_property
    def has_ink(self) -> bool:
        return self._shows_a_pip(self._ink[..., 0])

    def _shows_a_pip(self, ink: Image) -> bool:
        return bool(((ink * self._visible)[_INSIDE] > _PIP_INK).mean() > _ONE_PIP_SHARE)

    @property
    def touched(self) -> float:
        """The chance that even a fingertip is in the way."""
        return float(self._occluded.max())

    @cached_property
    def sharpness(self) -> float:
        """The steepest edges' rise over two pixels, as a share of the darkest ink's depth."""
        green = np.ascontiguousarray(self._window[..., 1])
        depth = cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, _WIDER_THAN_A_PIP)[_INSIDE]
        slopes = np.sort(cv2.absdiff(depth[:, 2:], depth[:, :-2]), axis=None)
        return float(slopes[-8:].mean()) / max(float(depth.max()), 1)

    @cached_property
    def _tone(self) -> float:
        """The logarithm of the window's brightness over that of what lies round it."""
        green = self._crop[::2, ::2, 1].astype(np.float32)
        ring = MARGIN_PX // 2 - 2
        around = np.concatenate(
            [green[ring, ring:-ring], green[-ring - 1, ring:-ring], green[ring:-ring, ring]]
        )
        return float(
            np.log((_upper_quartile(self._window[..., 1]) + 8) / (_upper_quartile(around) + 8))
        )

    @property
    def stands_out(self) -> bool:
        return abs(self._tone) > THRESHOLDS.other_colour

    @property
    def may_hide_a_face(self) -> bool:
        """Whether it is overexposed, or blurred and of another tone than its surroundings."""
        white = _upper_quartile(self._window[..., 1]) > _NEARLY_WHITE
        return self.sharpness < THRESHOLDS.blurred and (self.stands_out or white)

    def without_side(self, side: int, share: float) -> "Appearance":
        """A copy with this share of the width hidden: on the left for -1, on the right for 1."""
        occluded = self._occluded.copy()
        occluded[:, ::-side][:, : round(share * occluded.shape[1])] = 1
        return Appearance(self._crop, occluded)

    def changed_around(self, earlier: "Appearance") -> float:
        """The share of what lies round the window that differs by more than the exposure."""
        mine, theirs = (
            cv2.resize(one._crop, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)[_AROUND]
            for one in (self, earlier)
        )
        change = np.log((mine + 8.0) / (theirs + 8.0))
        change = np.abs(change - np.median(change, axis=0)).max(axis=1)
        return float((change > THRESHOLDS.other_colour).mean())

    def is_unlike_floor(self, floor: "Appearance", face: "Appearance") -> bool:
        """A card with little or no print looks like the box's floor, so the two are compared."""
        from_floor, from_paper = abs(self._tone - floor._tone), abs(self._tone - face._tone)
        if from_paper > max(2 * _OTHER_TONE, 2 * from_floor):
            # A finger over a dark floor has an outline that can look like print.
            return False
        if from_floor > max(_OTHER_TONE, 2 * from_paper):
            return True
        known = cv2.dilate(floor._ink[..., 0], np.ones(_PIP_PX, np.uint8))
        return self._shows_a_pip(self._ink[..., 0] - known)

    def residual(self, other: "Appearance", least: float = _MIN_SHARED) -> Residual | None:
        """How much the two differ. None if they share less than `least`, or too little ink."""
        in_place = self._residual_at(other, _RIM_PX, _RIM_PX, least)
        if in_place is None or in_place.unchanged:
            return in_place
        mine = self._ink[_INSIDE][..., 0] * self._visible[_INSIDE]
        x, y = cv2.minMaxLoc(cv2.matchTemplate(other._ink[..., 0], mine, cv2.TM_CCORR))[3]
        return self._residual_at(other, x, y, least)

    def _residual_at(self, other: "Appearance", x: int, y: int, least: float) -> Residual | None:
        visible, mine = self._visible[_INSIDE], self._ink[_INSIDE]
        under = (slice(y, y + visible.shape[0]), slice(x, x + visible.shape[1]))
        visible = cv2.merge([visible * other._visible[under]] * 2)
        mine, theirs = mine * visible, other._ink[under] * visible
        my_power, their_power = (cv2.norm(ink, cv2.NORM_L2SQR) for ink in (mine, theirs))
        if cv2.mean(visible)[0] < least or max(my_power, their_power) < _MIN_INK:
            return None
        mine *= min(2.0, max(0.5, (their_power / (my_power + 1e-6)) ** 0.5))
        apart = _by_pips((mine - theirs) ** 2)
        power = _by_pips(mine * mine + theirs * theirs)
        worst = cv2.minMaxLoc(apart / (power + _FLOOR * cv2.minMaxLoc(power)[1]))[1]
        return Residual(worst, cv2.sumElems(apart)[0] / cv2.sumElems(power)[0])

    def shows_slid(
        self,
        earlier: "Appearance",
        most: float = 0.8,
        *,
        lengthwise: bool = True,
        least: float = _SLID_CORRELATION,
    ) -> bool:
        """Whether the earlier face is here, out by up to this share of the window."""
        mine, theirs = (
            cv2.GaussianBlur(one._ink[_INSIDE][..., 0], (0, 0), 1) for one in (self, earlier)
        )
        planes = (mine, self._visible[_INSIDE], theirs, earlier._visible[_INSIDE])
        ways = [planes, tuple(plane.T for plane in planes)] if lengthwise else [planes]
        return any(_best_slid_correlation(most, *way) > least for way in ways)


def _best_slid_correlation(
    most: float, mine: Image, my_mask: Image, theirs: Image, their_mask: Image
) -> float:
    """The best masked, normalized cross-correlation over shifts to either side."""
    reach = round(most * mine.shape[1])

    def summed(my_part: Image, their_part: Image) -> Image:
        padded = np.pad(their_part * their_mask, ((_RIM_PX - 1,), (reach,)))
        return cv2.matchTemplate(padded, np.ascontiguousarray(my_part * my_mask), cv2.TM_CCORR)

    one = np.ones_like(mine)
    count, my_sum, their_sum = summed(one, one) + 1, summed(mine, one), summed(one, theirs)
    shared = summed(mine, theirs) - my_sum * their_sum / count
    my_power = summed(mine * mine, one) - my_sum**2 / count
    their_power = summed(one, theirs * theirs) - their_sum**2 / count
    correlation = shared / np.sqrt(np.maximum(my_power * their_power, 1e-9))
    correlation[np.minimum(my_power, their_power) < 2 * _MIN_INK] = 0
    correlation[:, reach - _RIM_PX : reach + _RIM_PX + 1] = 0
    return float(correlation.max())


def _upper_quartile(levels: Image) -> float:
    return float(np.sort(levels, axis=None)[levels.size * 3 // 4])


def _by_pips(squares: Image) -> Image:
    return cv2.blur(squares[..., 0] + squares[..., 1], _PIP_PX)
