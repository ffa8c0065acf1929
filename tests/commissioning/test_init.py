import re
from types import SimpleNamespace

import pytest
from serial.tools import list_ports

from faro_hw.commissioning.detection import detect_devices, settings_for
from faro_hw.commissioning.settings_template import settings_text
from faro_hw.service.settings import Settings, all_settings, load_settings
from tests.cli.in_process import call_main
from tests.commissioning.reference import made_files

WEBCAM = "dev/v4l/by-id/usb-046d_C270-video-index0"
LISTING = "Available cameras\n-----\n0 : imx708 [4608x2592 10-bit RGGB] (/base/axi/imx708@1a)"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine with nothing plugged in, and no programs."""
    monkeypatch.setattr("faro_hw.commissioning.detection._ROOT", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(list_ports, "comports", list)
    return tmp_path


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_the_shipped_file_and_the_manual_are_made_from_the_models():
    for path, text in made_files().items():
        assert path.read_text("utf-8") == text, "run python -m tests.commissioning.reference"
    assert all(field.description for field in all_settings().values())


def test_as_written_it_changes_nothing(tmp_path):
    assert load_settings(put(tmp_path / "s.toml", settings_text({}))) == Settings()


def test_every_line_is_valid_once_its_mark_is_taken_off(tmp_path):
    # A password and a password file exclude each other.
    text = re.sub(r"(?m)^#(?!password_file)(?=\w)", "", settings_text({}))
    settings, defaults = load_settings(put(tmp_path / "s.toml", text)), Settings()
    assert len(re.findall(r"(?m)^\w+ = ", text)) == len(all_settings()) - 1
    assert settings.rules.resolve() == defaults.rules.resolve()
    assert (settings.case_keep, settings.timing) == (defaults.case_keep, defaults.timing)


def test_on_a_bare_machine_nothing_is_set_and_each_part_says_why(machine):
    put(machine / "bin/rpicam-hello", "#!/bin/sh\necho No cameras available!")
    put(machine / "dev/video10")
    put(machine / "dev/spidev0.0")
    found = detect_devices()
    assert settings_for(found) == {}
    assert [each.remark.split(":")[0] for each in found] == ["Camera", "Box", "Case keep"]


def test_a_pi_with_everything_plugged_in(machine, monkeypatch):
    put(machine / "proc/device-tree/model", "Raspberry Pi 5 Model B Rev 1.0\0")
    put(machine / WEBCAM)
    assert settings_for(detect_devices()) == {"camera.source": f"/{WEBCAM}"}

    put(machine / "dev/spidev0.0")
    put(machine / "bin/rpicam-hello", f"#!/bin/sh\necho '{LISTING}'")
    nano = SimpleNamespace(vid=0x1A86, pid=0x7523, device="/dev/ttyUSB0")
    monkeypatch.setattr(list_ports, "comports", lambda: [nano])
    found = detect_devices()
    settings = load_settings(put(machine / "s.toml", settings_text(settings_for(found))))
    assert (settings.camera.source, settings.box.port) == ("rpicam", "auto")
    assert settings.case_keep.parts == ("lamps",)
    assert f"Also found: /{WEBCAM}" in found[0].remark


def test_init_replaces_a_file_only_when_told_to(machine, monkeypatch):
    file = put(machine / "faro-hw.toml", "table = 'mine'")
    monkeypatch.chdir(machine)
    refused = call_main("init")
    assert refused.returncode == 2 and "--force" in refused.stderr
    assert load_settings(file).table == "mine"
    assert call_main("init", "--force").returncode == 0
    assert load_settings(file).table == "main"
