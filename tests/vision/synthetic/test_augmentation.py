from dataclasses import replace

import numpy as np
import pytest

from vision.synthetic.augmentation import HARSH, ORDINARY, Conditions, degrade, with_finger
from vision.synthetic.packs.pack import draw_card
from vision.synthetic.packs.style import Style

FACE = draw_card("8S", Style(size_px=(150, 210)))
PERFECT = Conditions(
    dimmest=1.1,
    cast=0,
    shadow=0,
    glare=0,
    blur=0,
    smear=0,
    noise=0,
    jpeg_quality=95,
    finger_chance=0,
    finger_reach=0,
)


def harm(conditions):
    """The mean change to a pixel, against a perfect picture."""
    rng = np.random.default_rng(0)
    face = FACE // 2
    perfect = degrade(face, rng, PERFECT).astype(float)
    return np.mean([np.abs(degrade(face, rng, conditions) - perfect).mean() for _ in range(25)])


def test_a_seed_fixes_the_picture_and_the_original_is_left_alone():
    face = FACE.copy()
    always_touched = replace(HARSH, finger_chance=1)
    first, again, other = (
        degrade(face, np.random.default_rng(seed), always_touched) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert np.array_equal(face, FACE)
    assert (first.shape, first.dtype) == (FACE.shape, np.uint8)


@pytest.mark.parametrize(
    "fault", ["dimmest", "cast", "shadow", "glare", "blur", "smear", "noise", "jpeg_quality"]
)
def test_each_fault_alone_changes_the_picture(fault):
    assert harm(replace(PERFECT, **{fault: getattr(HARSH, fault)})) > harm(PERFECT) + 0.1


def test_harsh_conditions_are_worse_than_ordinary_ones():
    assert harm(HARSH) > 1.3 * harm(ORDINARY)


def test_a_finger_reaches_the_middle_only_when_allowed_to():
    rng = np.random.default_rng(0)
    paper = np.full_like(FACE, 255)

    def touches_middle(reach):
        return bool((with_finger(paper, rng, reach)[100:110, 70:80] < 255).any())

    assert not any(touches_middle(0.15) for _ in range(30))
    assert all(touches_middle(0.95) for _ in range(30))
