"""Every threshold for following a deal that is not a setting."""

from dataclasses import dataclass

SLACK_S = 0.002
"""A tolerance for durations, so that rounding never makes 12 frames at 30 a second over 0.4 s."""


@dataclass(frozen=True)
class Thresholds:
    motion: float = 0.08
    """A change in the window, as a share of its brightest level, that has it inspected again."""
    ink_moved: float = 0.25
    """The change in a read face's ink, as a share of that ink's power, that has it inspected."""
    corner_error: float = 0.05
    """In window widths. Corners that are further off than this are looked for again."""
    corner_rest: float = 0.03
    """In window widths a frame. Corners that move less than this are at rest."""
    resized: float = 0.2
    """The logarithm of a change in the window's area that camera motion cannot explain."""
    other_size: float = 0.35
    """The logarithm of a ratio of sides that no perspective gives two cards on one table."""
    near: float = 0.5
    """The share of a pack that must lie in the watched place for a pull to be seen there."""
    same_place: float = 0.2
    """In window widths. Two sets of corners that are nearer than this are of one card."""
    touching: float = 0.15
    """The share of a card that may lie over another place without being on its way in or out."""
    smoothing: float = 0.4
    reshaping: float = 0.15
    """The shares of a smaller error, in position and in shape, that one inspection corrects."""
    clear: float = 0.03
    """The occluded share below which a face counts as untouched."""
    legible: float = 0.35
    """The occluded share beyond which a face is half hidden, and so is not called unknown."""
    sharp: float = 0.8
    """A share of the usual sharpness. A face that is more blurred is not yet called unknown."""
    blurred: float = 0.6
    """A sharpness below which no face is read, since the reader may take a club for a spade."""
    same_face: float = 0.4
    """The worst local residual between two pictures of one face, from 0 to 1."""
    still_face: float = 0.12
    """The worst local residual between two frames in which no card has moved."""
    same_card_slid: float = 0.8
    """The correlation that shows a card leaving, when the same card lies there afterwards."""
    sudden: float = 0.03
    """The share of the picture that nothing changes in one frame, starting from rest."""
    cut: float = 0.25
    """The share of the picture that even a hand at full speed cannot change in one frame."""
    confident_read: float = 0.93
    """The reader's confidence that overrules the signs that a card has stopped part way out."""
    like_face: float = 0.22
    """The overall residual between two pictures of one face, of which one is poor."""
    in_place: float = 0.11
    """The overall residual that overrules the inspector. Two courts can be as near as 0.14."""
    certain: float = 0.75
    """The inspector's probability for a state at which one frame is enough to show it."""
    very_certain: float = 0.9
    """The inspector's probability at which new corners may replace those in use."""
    filled: float = 0.7
    """The share of a window that shows card or hand when one card slides over another."""
    filled_at_rest: float = 0.82
    """The share of a window that shows card or hand when a face keeps still."""
    card_like: float = 0.6
    """The share of a place that must show card, for an unread face to be more than clutter."""
    other_colour: float = 0.25
    """The logarithm of a ratio, in any channel, that tells one surface from another."""
    changed_around: float = 0.3
    """The share of a window's surroundings that a hand changes, and a growing pile does not."""

    settle_s: float = 0.06
    """How long a face must lie still to be read."""
    slow_frame_s: float = 0.085
    """With longer between frames, a pull may show in none, so a face that changes is read again."""
    unhurried_s: float = 0.11
    """While slides are seen to last longer, frames are skipped as far as `slow_frame_s` allows."""
    recheck_s: float = 0.4
    """When a face that was read under a finger is inspected once more."""
    reread_s: float = 0.3
    """Between readings of a face that has been refused for this long."""
    unread_limit_s: float = 2.0
    """How long a refused face may lie blurred or under a finger before it is called unknown."""
    briefest_face_s: float = 0.2
    """No dealer shows a card for less."""
    quickest_pull_s: float = 0.1
    """How long a slide is taken to last until the dealer's own have been seen."""
    crossing_s: float = 0.4
    """A card at one side of the window, and this soon after at the other, is one card."""
    still_hand_s: float = 0.8
    """A hand that keeps still for longer, and is gone in one frame, may have been a freeze."""
    vanished_s: float = 1.0
    """How long a pack that has gone with no pull is looked for before its place is empty."""
    third_face_s: float = 0.09
    """An unread face that is neither the one before nor the one after, for this long, is a gap."""
    half_out: float = 0.38
    """A card that is last seen this far out, and still going, was not pushed back in time."""
    slide_out: float = 0.52
    """The share of the window that a card has left once it is surely on its way."""
    nearly_out: float = 0.65
    """Beyond this, a slide that has stopped is hard to tell from the next card, seated."""
    slide_rise: float = 0.25
    """A change in a slide that is more than the inspector's error."""
    slide_at_rest: float = 0.08
    """The most that the slide of a card at rest may seem to change between two frames."""
    to_one_side: float = 0.2
    """In half widths: how far off the middle a sliding card is once its direction is clear."""
    slide_restart: float = 0.28
    """A slide that falls back by this much, and rises again, is that of another card."""

    search_s: float = 0.2
    """Between searches of the whole picture, while something moves and the pack is not found."""
    idle_search_s: float = 1.0
    """Between searches, while a card or a box that has been dealt from is in its place."""
    dealing_s: float = 4.0
    """For this long after a pull, no other pack is looked for."""
    unusable_s: float = 1.5
    """How long pictures must be useless, or useful again, before that is reported."""
    unfound_s: float = 20.0
    """How long there may be motion with no pack or box in the picture before that is reported."""


THRESHOLDS = Thresholds()
