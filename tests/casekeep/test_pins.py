import os
import subprocess
import sys
import tracemalloc

import pytest
from gpiozero import LED, Device

from faro_common.errors import InputError
from faro_hw.casekeep.keep import CaseKeep
from faro_hw.casekeep.lamps import Strip
from faro_hw.casekeep.settings import CaseKeepSettings
from tests.casekeep.mock_panel import MockCaseKeep

BOTH = CaseKeepSettings(lamps=True, buttons=True)
LGPIO_NAMES = "SET_PULL_NONE = BOTH_EDGES = RISING_EDGE = FALLING_EDGE = 0\n"
OPEN_PINS = """
import gpiozero.pins.local
from faro_hw.casekeep.pins import production_pin_factory
gpiozero.pins.local.get_pi_revision = lambda: 0xD04170  # A Pi 5.
factory = production_pin_factory()
print(type(factory).__name__, factory is gpiozero.Device.pin_factory)
"""


def open_pins(tmp_path, lgpio):
    """In a process whose lgpio is the given source, and whose environment asks for mock pins."""
    (tmp_path / "lgpio.py").write_text(lgpio)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "GPIOZERO_PIN_FACTORY": "mock"}
    command = [sys.executable, "-c", OPEN_PINS]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("lgpio", "remedy"),
    [
        pytest.param("raise ModuleNotFoundError('lgpio')", "python3-lgpio", id="absent"),
        pytest.param("", "remove any lgpio that pip installed", id="the empty release"),
        pytest.param("open('no/.lgd-nfy0')", "working directory", id="unwritable directory"),
        pytest.param(LGPIO_NAMES + "def gpiochip_open(_): 1 / 0", "gpio group", id="no access"),
    ],
)
def test_without_a_working_lgpio_nothing_is_fallen_back_on(tmp_path, lgpio, remedy):
    last_line = open_pins(tmp_path, lgpio).stderr.splitlines()[-1]
    assert last_line.startswith("faro_common.errors.InputError")
    assert remedy in last_line


def test_with_lgpio_it_is_the_only_factory(tmp_path):
    opened = open_pins(tmp_path, LGPIO_NAMES + "gpiochip_open = gpiochip_close = int")
    assert opened.stdout == "LGPIOFactory True\n"


def test_an_spi_port_that_is_off_is_not_replaced_by_software(mock_factory, monkeypatch):
    def no_port(**_):
        raise OSError("can not open SPI device")

    software = mock_factory._get_spi_class(shared=False, hardware=False)
    monkeypatch.setattr(
        mock_factory, "_get_spi_class", lambda _, hardware: no_port if hardware else software
    )
    with pytest.raises(InputError, match=r"can not open SPI device.*raspi-config"):
        Strip(BOTH, mock_factory)


@pytest.mark.parametrize(("pin", "part"), [(10, "lamps"), (21, "buttons"), (18, "panel")])
def test_a_pin_that_is_taken_is_named_and_the_others_are_left_free(pin, part):
    with MockCaseKeep(BOTH) as mock:
        keep = CaseKeep(BOTH, lambda: mock.factory, print)
        with LED(pin), pytest.raises(InputError, match=f"the {part} cannot be used.*GPIO{pin}"):
            keep.start()
        assert not keep.alive
        keep.start()
        assert keep.alive
        keep.stop()


def test_the_mock_gives_back_the_default_factory(mock_factory):
    with MockCaseKeep(BOTH) as mock:
        assert Device.pin_factory is mock.factory
    assert Device.pin_factory is mock_factory


def test_the_mock_keeps_no_history_of_edges():
    with MockCaseKeep(BOTH) as mock, Strip(BOTH, mock.factory) as strip:
        tracemalloc.start()
        for _ in range(10):
            strip.draw({})
        kept_bytes, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert mock.frames == 10
    assert kept_bytes < 100_000


@pytest.mark.parametrize(
    ("frame", "shown"),
    [
        pytest.param("00" * 4 + "e1010203" * 52 + "00" * 8, 1, id="whole"),
        pytest.param("00" * 3 + "e1010203" * 52 + "00" * 8, 0, id="a short start"),
        pytest.param("00" * 4 + "81010203" * 52 + "00" * 8, 0, id="no mark"),
        pytest.param("00" * 4 + "e1010203" * 52 + "00" * 7, 0, id="too few clocks at the end"),
    ],
)
def test_the_mock_lamps_show_only_a_well_made_frame(frame, shown):
    with MockCaseKeep(BOTH) as mock:
        mock.factory.spi(port=0).write(list(bytes.fromhex(frame)))
    assert (mock.frames, mock.lamps().count((3, 2, 1, 1))) == (shown, 52 * shown)
