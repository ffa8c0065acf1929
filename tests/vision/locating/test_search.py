import numpy as np
import pytest

from faro_common.cards import PACK
from tests.vision.filming import scene_of
from vision.locating.detector import SQUARE, decode_shape, encode_shape
from vision.locating.search import Locator
from vision.synthetic.stage import Stage


@pytest.mark.parametrize("seed", range(10))
def test_a_shape_is_encoded_and_decoded_whichever_end_is_first(seed):
    rng = np.random.default_rng(seed)
    turn = rng.uniform(0, 2 * np.pi)
    axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    quad = SQUARE * (10, 14) @ axes * rng.uniform(0.7, 1.4, 2)
    assert encode_shape(quad) == pytest.approx(encode_shape(-quad))
    again = decode_shape(np.array(encode_shape(quad)))
    assert np.allclose(again, quad) or np.allclose(again, -quad)


def test_the_top_card_is_found_at_nearly_every_table():
    locator, errors = Locator(), []
    for seed in range(40):
        cards = [PACK[seed]] * 30
        scene = scene_of(cards, Stage.random(seed), seed)
        list(scene.load(cards, 0))
        true = scene.window_corners
        apart = [
            min(np.abs(found.quad - np.roll(true, by, axis=0)).max() for by in (0, 2))
            for found in locator.search(next(scene.rest(1)))
        ]
        errors.append(min(apart, default=np.inf) / np.linalg.norm(true[0] - true[1]))
    assert np.median(errors) < 0.03
    assert sorted(errors)[-3] < 0.07
