import pytest

from faro_common.errors import InputError
from firmware_bridge.messages import Calibrate
from firmware_bridge.session import calibration_from


@pytest.mark.parametrize("rest_counts", [750, 274])
def test_one_card_is_the_median_pull(rest_counts):
    assert calibration_from([37, 44, 38, 38, 36], rest_counts) == Calibrate(38, rest_counts)


@pytest.mark.parametrize(
    ("pull_counts", "rest_counts", "cause"),
    [
        ([2, 1, 2], 512, "its magnet is in"),
        ([38, 80, 38], 750, "38, 80, 38 counts. Two cards"),
        ([60, 60, 60], 900, "further from the magnet"),
        ([60, 60, 60], 124, "further from the magnet"),
    ],
)
def test_readings_that_could_hide_a_double_are_refused(pull_counts, rest_counts, cause):
    with pytest.raises(InputError, match=cause):
        calibration_from(pull_counts, rest_counts)
