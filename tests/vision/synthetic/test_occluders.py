import numpy as np
import pytest

from vision.synthetic.occluders import with_corner_cut, with_hand, with_lips
from vision.synthetic.rng import Rng

FACE = np.random.default_rng(0).integers(100, 256, (224, 160, 3), np.uint8)


@pytest.mark.parametrize(("least", "most"), [(0.02, 0.1), (0.3, 0.4), (0.7, 1)])
def test_a_hand_covers_the_share_that_was_asked_for(least, most):
    rng = Rng(0)
    shares = [with_hand(FACE, rng, least, most)[1].mean() for _ in range(20)]
    assert least - 0.01 <= min(shares) <= max(shares) <= most + 0.01


@pytest.mark.parametrize(
    "cover", [lambda face, rng: with_hand(face, rng, 0.1, 0.4), with_lips, with_corner_cut]
)
def test_the_mask_is_where_the_face_is_gone_and_the_original_is_kept(cover):
    rng, face = Rng(1), FACE.copy()
    for _ in range(10):
        picture, covered = cover(face, rng)
        assert np.mean(picture[covered] != FACE[covered]) > 0.85
        assert np.corrcoef(picture[~covered].ravel(), FACE[~covered].ravel())[0, 1] > 0.5
    assert np.array_equal(face, FACE)
