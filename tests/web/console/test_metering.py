"""Metering from the command and from the console, with a simulated USB camera."""

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from faro_common.errors import InputError
from faro_hw.cli.main import app
from faro_hw.table.camera.controls import SavedControls
from tests.support import wait_for
from tests.vision.capture.webcam import CARD, SOURCE, Webcam, paper_level
from tests.web.console.rig import add_operators, open_console, running, touch
from vision.settings import CameraControls, CameraSettings

pytestmark = pytest.mark.slow

CAMERA = {"camera.source": SOURCE, "camera.corners": CARD, "camera.stall_s": 30}


def meter(folder, *flags):
    file = folder / "table.toml"
    corners = [list(corner) for corner in CARD]
    file.write_text(f"data = '.'\n[camera]\nsource = '{SOURCE}'\ncorners = {corners}")
    return CliRunner().invoke(app, ["meter", "--config", str(file), *flags], catch_exceptions=False)


def level_seen(service):
    return paper_level(wait_for(lambda: service.feed.frame).image)


def test_what_the_command_finds_is_used_by_the_table_until_it_is_forgotten(tmp_path, monkeypatch):
    Webcam(monkeypatch)
    assert "usb_focus = 60" in meter(tmp_path).stdout
    with running(tmp_path, **CAMERA) as service:
        assert 185 < level_seen(service) < 235
        with pytest.raises(InputError, match="table is running"):
            meter(tmp_path)
    meter(tmp_path, "--forget")
    with running(tmp_path, **CAMERA) as service:
        assert level_seen(service) == 255


def test_a_stream_cannot_be_metered(tmp_path):
    with pytest.raises(InputError, match="Only a USB camera or rpicam"):
        meter(tmp_path, "--camera", "rtsp://camera.invalid")


def test_a_metering_is_for_its_own_camera_and_yields_to_the_settings(tmp_path):
    SavedControls(tmp_path, CameraSettings(source="0")).save(
        CameraControls(shutter_us=900, usb_focus=7)
    )
    same = SavedControls(tmp_path, CameraSettings(source="0", usb_focus=0)).applied()
    assert (same.shutter_us, same.usb_focus) == (900, 0)
    assert SavedControls(tmp_path, CameraSettings(source="rpicam")).applied().shutter_us is None


def test_the_console_meters_and_goes_back_to_automatic(open_page, tmp_path, monkeypatch):
    Webcam(monkeypatch)
    add_operators(tmp_path, "Dan")
    with running(tmp_path, **CAMERA) as service:
        page = open_console(open_page, service, "Dan", view="setup")
        panel = page.get_by_role("region", name="Exposure and focus")
        expect(panel.get_by_role("button")).to_be_disabled()
        touch(page, "Enter set-up")
        touch(panel, "Meter on this card")
        expect(panel).to_contain_text("usb_focus = 60", timeout=60_000)
        wait_for(lambda: level_seen(service) < 235 and not service.table.state.alerts)
        touch(panel, "Back to automatic")
        expect(panel).to_contain_text("Not metered")
        wait_for(lambda: level_seen(service) == 255)
    assert "camera_lost" not in {event.get("code") for event in service.events}
