import pytest

from tests.firmware_bridge.pluggable import PluggableBoard
from tests.firmware_bridge.rig import firmware_board


@pytest.fixture(params=["emulator", "firmware"])
def new_board(request, program):
    """Whatever uses this runs once on the model and once on the compiled firmware."""
    if request.param == "emulator":
        return PluggableBoard
    return lambda **options: firmware_board(program, **options)
