"""Telling the end of a frozen picture from a still table at which the dealer moves again.

Video compression removes the noise from both. A freeze shows only in that it ends with a jump.
"""

from vision.capture.health import Health
from vision.locating.inspector import State
from vision.thresholds import THRESHOLDS
from vision.tracking.appearance import Appearance
from vision.tracking.observer import Observation

_VISIBLE = (State.EMPTY, State.SEATED, State.SLIDING)
_NARROWEST_STRIP = 0.06


def is_jump(last: Observation, seen: Observation, health: Health) -> bool:
    """Whether no dealer, starting from rest, could make this much change in one frame."""
    before, after = last.appearance, seen.appearance
    if not (before and after):
        return False
    moved_share = health.moved_share
    sudden = moved_share > THRESHOLDS.sudden
    if last.state is State.COVERED:
        sliding = seen.slide is not None and seen.certain
        vanished = seen.state is State.SEATED and not seen.is_touched
        vanished &= health.still_s > THRESHOLDS.still_hand_s
        return sudden and (vanished or (sliding and not seen.is_half_hidden))
    if last.state not in _VISIBLE or seen.state not in _VISIBLE:
        return False
    if last.state is State.EMPTY:
        has_card = seen.state is State.SEATED or (seen.state is State.SLIDING and seen.certain)
        return has_card and seen.card_share > THRESHOLDS.filled
    if last.state is State.SEATED and last.paused_at is None and seen.slide is None:
        # A finger or its shadow can come as quickly, so only a reading tells.
        return False
    residual = before.residual(after)
    if residual is None or residual.alike or not before.has_ink:
        return False
    if last.paused_at is not None:
        verdict = _jumped_from_a_stop(last.paused_at, before, after, seen, moved_share)
        if verdict is not None:
            return verdict
    slid = (seen.slide or 0) - (last.slide or last.paused_at or 0)
    sudden |= abs(slid) > THRESHOLDS.slide_out
    return sudden and not after.shows_slid(before)


def _jumped_from_a_stop(
    stopped_at: float, before: Appearance, after: Appearance, seen: Observation, moved_share: float
) -> bool | None:
    """For a card that had stopped part way out. None leaves it to the test for any other card."""
    sudden = moved_share > THRESHOLDS.sudden
    further = (1.0 if seen.slide is None else seen.slide) - stopped_at
    gone = sudden and seen.certain and seen.state is State.SEATED
    leapt = sudden and seen.certain and further > THRESHOLDS.nearly_out
    if leapt or (gone and stopped_at < THRESHOLDS.slide_out):
        return True
    kept = _is_kept_beside(stopped_at, before, after)
    if not kept and (moved_share > THRESHOLDS.cut or (gone and further > THRESHOLDS.slide_rise)):
        return True
    if -THRESHOLDS.slide_rise < further < THRESHOLDS.slide_out:
        return sudden and kept is False
    return None


def _is_kept_beside(slide: float, before: Appearance, after: Appearance) -> bool | None:
    """Whether the strip that a stopped card had uncovered, at one side, is still there.

    None if too little of it shows to tell.
    """
    strips = (before.without_side(side, 1 - slide) for side in (-1, 1))
    residuals = [strip.residual(after, _NARROWEST_STRIP) for strip in strips]
    if any(one and one.same and one.alike for one in residuals):
        return True
    return False if all(one and not (one.same or one.alike) for one in residuals) else None
