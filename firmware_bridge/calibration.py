"""Working out one card's thickness from a few single pulls."""

from collections.abc import Sequence
from statistics import median

from firmware_bridge.errors import BoxError
from firmware_bridge.messages import Calibrate

PULLS = 10

_LEAST_CARD_COUNTS = 15
_MOST_SPREAD = 0.2
# With no field the Hall sensor gives half its supply, and it is linear to 0.2 V from each rail.
_NO_FIELD_COUNTS = 512
_LINEAR_SWING_COUNTS = 470
# The field grows faster as the magnet comes nearer, so two cards give more than twice one.
_TWO_CARDS = 2.3


def calibration_from(pull_counts: Sequence[int], rest_counts: int) -> Calibrate:
    """Refuses readings with which the box could take two cards for one."""
    card_counts = round(median(pull_counts))
    if card_counts < _LEAST_CARD_COUNTS:
        raise BoxError(
            f"A card moved the lever by {card_counts} counts, and at least {_LEAST_CARD_COUNTS} "
            "are needed. Check that the lever swings freely, that its magnet is in, and that the "
            "Hall sensor is in its seat and wired to A0."
        )
    if any(abs(counts - card_counts) > _MOST_SPREAD * card_counts for counts in pull_counts):
        raise BoxError(
            f"The pulls disagree: {', '.join(map(str, pull_counts))} counts. Two cards may have "
            "come out together, or the lever sticks. Try again, one card at a time."
        )
    if abs(rest_counts - _NO_FIELD_COUNTS) + _TWO_CARDS * card_counts > _LINEAR_SWING_COUNTS:
        raise BoxError(
            f"The lever rests at {rest_counts} counts, so two cards would be past the end of the "
            "Hall sensor's range. Move the sensor about 0.5 mm further from the magnet."
        )
    return Calibrate(card_counts, rest_counts)
