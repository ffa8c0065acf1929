"""The default colours, decoded from the pins, as players with each kind of sight see them."""

from itertools import combinations

import cv2
import numpy as np
import pytest

from faro_common.cards import RANKS
from faro_hw.casekeep.lamps import Strip
from faro_hw.casekeep.settings import CaseKeepSettings
from faro_hw.sim.lamps import MockLamps

# On linear RGB, at full severity. Machado, Oliveira and Fernandes (2009), "A physiologically-based
# model for simulation of color vision deficiency".
SIGHT = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
PLAINLY_DIFFERENT = 30
"""A distance in CIELAB, where about 2 can just be noticed."""


def seen(sight, **colours):
    settings = CaseKeepSettings(lamps=True, **colours)
    beads = ("soda", "lost", "won", "doublet", "hock")
    with MockLamps(settings) as mock, Strip(settings, mock.factory) as strip:
        strip.draw({(rank, 0): bead for rank, bead in zip(RANKS, beads, strict=False)})
        light = np.array(mock.lamps()[:24:4])[:, :3] / 255
    light = np.clip(light @ np.transpose(SIGHT[sight]), 0, 1)
    lab = cv2.cvtColor(np.float32([light]), cv2.COLOR_LRGB2Lab)[0]
    return dict(zip((*beads, "dark"), lab, strict=True))


def confused(lamps):
    pairs = combinations(lamps, 2)
    return [(a, b) for a, b in pairs if np.linalg.norm(lamps[a] - lamps[b]) < PLAINLY_DIFFERENT]


@pytest.mark.parametrize("sight", SIGHT)
def test_every_lamp_differs_plainly_from_every_other(sight):
    assert confused(seen(sight)) == []


@pytest.mark.parametrize("sight", SIGHT)
def test_lost_and_won_differ_even_if_brightness_is_no_help(sight):
    lamps = seen(sight)
    assert np.linalg.norm((lamps["lost"] - lamps["won"])[1:]) > 2 * PLAINLY_DIFFERENT


def test_the_simulation_does_confuse_red_with_green():
    assert confused(seen("normal", won_colour="#00a000")) == []
    assert confused(seen("deuteranopia", won_colour="#00a000")) == [("lost", "won")]
