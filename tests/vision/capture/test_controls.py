"""Setting a camera's controls, and metering on a card."""

import sys
from contextlib import closing
from itertools import islice

import pytest

from tests.vision.capture import webcam as uvc
from tests.vision.capture.webcam import CARD, SOURCE, Webcam, paper_level
from vision.capture.cameras import open_camera
from vision.capture.metering import meter
from vision.errors import VisionError
from vision.settings import CameraSettings

USB = CameraSettings(source=SOURCE, stall_s=30)


@pytest.fixture(autouse=True)
def quick_settling(monkeypatch):
    """The simulated cameras take a new setting within a few frames."""
    monkeypatch.setattr("vision.capture.metering._AUTOMATIC_SETTLES_S", 0.3)
    monkeypatch.setattr("vision.capture.metering._FIXED_SETTLES_S", 0.1)


def changed(**values):
    return USB.model_copy(update=values)


def picture(settings):
    with closing(open_camera(settings.source, settings)) as camera:
        return list(islice(camera.frames(), 2))[-1].image


def test_opening_the_camera_fixes_the_frame_rate_and_undoes_what_another_program_fixed(monkeypatch):
    webcam = Webcam(monkeypatch)
    webcam.values |= {uvc.AUTO_EXPOSURE: 1, uvc.AUTO_FOCUS: 0, uvc.AUTO_WHITE: 0}
    picture(USB)
    controls = (uvc.DYNAMIC_RATE, uvc.AUTO_EXPOSURE, uvc.AUTO_FOCUS, uvc.AUTO_WHITE)
    assert [webcam.values[control] for control in controls] == [0, 3, 1, 1]


def test_fixed_controls_reach_the_camera(monkeypatch, caplog):
    webcam = Webcam(monkeypatch)
    picture(
        changed(shutter_us=4000, usb_gain=9, usb_focus=0, usb_white_balance_k=3000, mains_hz=50)
    )
    controls = (uvc.EXPOSURE, uvc.GAIN, uvc.FOCUS, uvc.KELVIN, uvc.POWER_LINE, uvc.AUTO_FOCUS)
    assert [webcam.values[control] for control in controls] == [40, 9, 0, 3000, 1, 0]
    assert not caplog.records


def test_a_missing_control_is_named_only_if_it_was_asked_for(monkeypatch, caplog):
    Webcam(monkeypatch, lacks=(uvc.FOCUS, uvc.AUTO_FOCUS, uvc.DYNAMIC_RATE))
    picture(USB)
    assert not caplog.records
    picture(changed(usb_focus=30))
    assert "does not take camera.usb_focus" in caplog.text


@pytest.mark.parametrize("light", [8, 1, 0.2, 0.04])
def test_metering_shows_the_card_well_in_any_light(monkeypatch, light):
    Webcam(monkeypatch, light)
    assert paper_level(picture(USB)) == 255
    found = meter(USB, CARD)
    assert 185 < paper_level(picture(USB.with_controls(found))) < 235
    assert (found.usb_focus, found.usb_white_balance_k) == (uvc.IN_FOCUS, uvc.LAMP_KELVIN)


@pytest.mark.parametrize(("mains_hz", "shutter_us"), [(50, 10_000), (60, 8333)])
def test_in_dim_light_the_shutter_lasts_one_flicker(monkeypatch, mains_hz, shutter_us):
    Webcam(monkeypatch, light=0.2)
    assert meter(changed(mains_hz=mains_hz), CARD).shutter_us == shutter_us


def test_a_focus_and_a_colour_that_the_camera_misreports_stay_automatic(monkeypatch):
    Webcam(monkeypatch, reports_choices=False)
    assert set(meter(USB, CARD).fixed()) == {"shutter_us", "usb_gain"}


def test_metering_works_round_what_the_settings_fix(monkeypatch):
    Webcam(monkeypatch)
    settings = changed(shutter_us=2000, usb_focus=55)
    found = meter(settings, CARD)
    assert set(found.fixed()) == {"usb_gain", "usb_white_balance_k"}
    assert 185 < paper_level(picture(settings.with_controls(found))) < 235


def test_the_card_is_metered_where_it_lies_in_the_turned_picture(monkeypatch):
    Webcam(monkeypatch)
    turned = tuple((240 - y, x) for x, y in CARD)
    assert meter(changed(rotate=90), turned) == meter(USB, CARD)


@pytest.mark.parametrize(
    ("webcam", "cause"),
    [
        ({"light": 0.002}, "too dark"),
        ({"light": 100}, "Dim the lamp"),
        ({"lacks": (uvc.EXPOSURE, uvc.FOCUS, uvc.KELVIN)}, "no such controls"),
    ],
)
def test_metering_that_cannot_succeed_says_why(monkeypatch, webcam, cause):
    Webcam(monkeypatch, **webcam)
    with pytest.raises(VisionError, match=cause):
        meter(USB, CARD)


RPICAM_VID = """
import itertools, sys, time
given = dict(zip(sys.argv[3::2], sys.argv[4::2]))
exposure = float(given.get("--shutter", 30000)) * float(given.get("--gain", 8)) / 40000
paper = round(250 * min(exposure, 1) ** 0.45)
notes = open(given["--metadata"], "w", buffering=1)
assert given["--metadata-format"] == "txt"
for count in itertools.count():
    row = bytes([paper] * 8 + [paper // 4 + count % 2] * 8) * 16
    sys.stdout.buffer.write(row * 240 + bytes([128]) * 256 * 120)
    lens = min(count, 4.5)
    notes.write(f"ColourGains=[ 1.914000, 1.602000 ]\\nLensPosition={lens:f}\\n\\n")
    time.sleep(0.002)
"""


def test_the_pi_camera_is_metered_by_its_pictures_and_its_metadata(tmp_path, monkeypatch):
    program = tmp_path / "rpicam-vid"
    program.write_text(f"#!{sys.executable}{RPICAM_VID}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    found = meter(changed(source="rpicam", width=256, height=240), CARD)
    assert (found.shutter_us, found.awb_gains, found.lens_position) == (10_000, (1.91, 1.6), 4.5)
    assert 2.2 < found.gain < 3.2
