"""A simulated dealer is recorded through the real service, and replayed by the real command."""

import json
import shutil
from contextlib import closing
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from faro_common.errors import InputError
from faro_hw.audit.log.writer import Log
from faro_hw.commissioning.recording.file_format import (
    FILE_HEADER,
    Chunk,
    Kind,
    Truncated,
    read_chunks,
)
from faro_hw.commissioning.recording.playback import replay
from faro_hw.commissioning.recording.recorder import Recorder
from faro_hw.service.app import Devices, Service
from faro_hw.service.settings import load_settings
from faro_hw.sim.dealer import Dealer, PlayedCamera
from tests.cli.in_process import call_main
from tests.firmware_bridge.pluggable import PluggableBox
from tests.support import faro_hw, wait_for
from vision.errors import CameraLost, VisionError
from vision.synthetic.films import write_video
from vision.synthetic.scene import Scene

PACK = ["7H", "KS", "2D", "QC", "9S", "4H", "JD", "5C"]
STREAM = "rtsp://me:271828@camera.invalid"
FREE_PORTS = {"mqtt.embedded_port": 0, "web.http": "127.0.0.1:0"}
LONG_TIMEOUTS = {"box.silence_s": 20, "timing.pull_wait_s": 5, "timing.face_wait_s": 20}


class FaultyCamera(PlayedCamera):
    """It drops every seventh frame, and is lost at a picture that is None."""

    def frames(self):
        for frame in super().frames():
            if frame.image is None:
                raise CameraLost("The cable came out.")
            if frame.index % 7 != 6:
                yield frame


def untimed(events):
    return [{name: event[name] for name in event if name != "time"} for event in events]


def replayed(recording, *flags):
    done = call_main("run", "--replay", recording, "--json", *flags)
    assert done.returncode == 0, done.stderr
    return untimed(map(json.loads, done.stdout.splitlines()))


@pytest.fixture(scope="module")
def night(faces, deck, tmp_path_factory):
    """Two pulls, a camera that is lost and found, a box likewise, and then two cards at once."""
    folder, events, ended = tmp_path_factory.mktemp("night"), [], []

    def until(condition):
        while not condition(service.table.state):
            yield from dealer.wait(0.1)
        yield from dealer.wait(0.2)

    def bad_night():
        yield from until(lambda state: state.sensors.face and "box" in state.present)
        yield from dealer.load(PACK)
        yield from until(lambda state: state.deal.ready)
        for count in (2, 3):
            yield from dealer.pull()
            yield from until(
                lambda state, count=count: len(state.deal.cards) == count or state.held
            )
        yield None
        yield from until(lambda state: not state.sensors.blind and not state.sensors.in_motion)
        box.unplug(keep_power=True)
        yield from until(lambda state: "box" not in state.present)
        box.plug_in()
        yield from until(lambda state: "box" in state.present)
        yield from dealer.pull(count=2)
        yield from until(lambda state: state.held)
        ended.append(True)
        yield from until(lambda _: False)

    with PluggableBox() as box:
        dealer = Dealer(Scene(faces), box)
        parts = {"camera.source": STREAM, "box.port": box.port}
        flags = {"data": folder / "data", "deck": deck, **parts}
        settings, pictures = load_settings(None, flags | FREE_PORTS | LONG_TIMEOUTS), bad_night()
        devices = Devices(lambda *_: FaultyCamera(pictures))
        with Recorder(folder / "night.faro", settings, devices) as recorder:
            service = Service(settings, recorder.devices, events.append)
            with service:
                wait_for(lambda: ended, 200)
    return SimpleNamespace(file=folder / "night.faro", events=untimed(events))


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--fast"]], ids=["paced", "fast"])
def test_a_bad_night_replays_with_the_same_events(night, flags):
    assert [event["card"] for event in night.events if event["type"] == "card"] == PACK[:3]
    alerts = [event["code"] for event in night.events if event["type"] == "alert"]
    assert alerts == ["camera_lost", "box_lost", "double_pull"]
    assert replayed(night.file, *flags) == night.events


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    """A recording of 13 frames from a stream that has a password."""
    folder = tmp_path_factory.mktemp("short")
    flags = {"data": folder, "table": "back room", "camera.source": STREAM}
    settings = load_settings(None, flags | LONG_TIMEOUTS)
    devices = Devices(lambda *_: FaultyCamera(iter([np.zeros((48, 64, 3), np.uint8)] * 15)))
    with Recorder(folder / "short.faro", settings, devices) as recorder:
        list(recorder.devices.open_camera().frames())
    return folder / "short.faro"


def test_frames_come_back_with_their_gaps(short):
    saved = [chunk.time_s for chunk in read_chunks(short) if chunk.kind == Kind.FRAME]
    with replay(short, None, {}, paced=False) as (_, playback):
        camera = playback.devices.open_camera()
        frames = list(islice(camera.frames(), 13))
    assert [frame.index for frame in frames] == [*range(6), *range(7, 13), 14]
    assert camera.dropped == 2
    since_first_s = [frame.time_s - frames[0].time_s for frame in frames]
    assert since_first_s == pytest.approx([time_s - saved[0] for time_s in saved], abs=1e-6)


def test_the_cameras_password_is_not_saved(short):
    assert b"camera.invalid" not in short.read_bytes()


def test_a_settings_file_changes_how_a_replay_decides_and_not_where_it_goes(short, tmp_path):
    file = tmp_path / "table.toml"
    file.write_text(
        'data = "real"\ntiming.pull_wait_s = 0.7\ncase_keep.lamps = true\n'
        'mqtt.broker = "mqtt://pit.invalid"\ncamera.source = "rpicam"'
    )
    with replay(short, file, {}, paced=False) as (settings, _):
        assert (settings.timing.pull_wait_s, settings.timing.face_wait_s) == (0.7, 20)
        assert (settings.table, settings.mqtt.broker) == ("back room", None)
        assert settings.case_keep.parts == () and settings.data != tmp_path / "real"


def test_a_replay_never_adds_to_a_log(short, tmp_path):
    Log(tmp_path, "main").close()
    done = call_main("run", "--replay", short, "--data", tmp_path)
    assert done.returncode == 2 and "holds a log" in done.stderr


@pytest.mark.slow
def test_the_command_records_a_video_and_a_cut_or_damaged_copy_says_so(video, deck, tmp_path):
    out = tmp_path / "video.faro"
    flags = ["--camera", video, "--deck", deck, "--data", tmp_path, "--http", "127.0.0.1:0"]
    done = faro_hw("record", "--out", out, "--json", *flags)
    events = untimed(map(json.loads, done.stdout.splitlines()))
    assert [event.get("card") for event in events] == [None, "7H", "KS"]

    whole = out.read_bytes()
    out.write_bytes(whole[:-100])
    assert replayed(out, "--fast") == events
    out.write_bytes(whole[:-100] + bytes(100))
    done = call_main("run", "--replay", out, "--fast")
    assert done.returncode == 2 and "is damaged" in done.stderr


def test_a_box_alone_is_recorded_and_replayed(tmp_path):
    live, again = [], []
    with PluggableBox() as box:
        flags = {"data": tmp_path, "box.port": box.port, **FREE_PORTS, **LONG_TIMEOUTS}
        settings = load_settings(None, flags)
        with (
            Recorder(tmp_path / "box.faro", settings, Devices()) as recorder,
            Service(settings, recorder.devices, live.append) as service,
        ):
            wait_for(lambda: "box" in service.table.state.present)
            box.pull()
            box.pull(2)
            wait_for(lambda: service.table.state.held)
    with (
        replay(tmp_path / "box.faro", None, {}, paced=True) as (settings, playback),
        Service(settings, playback.devices, again.append),
    ):
        wait_for(lambda: playback.finished)
    assert live[-1]["code"] == "double_pull" and untimed(again) == untimed(live)


@pytest.fixture
def of_video(video, tmp_path):
    return load_settings(None, {"data": tmp_path, "camera.source": video})


def test_at_the_limit_the_recording_ends_whole_and_the_frames_go_on(
    of_video, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr("faro_hw.commissioning.recording.recorder.MAX_BYTES", 1_000_000)
    with Recorder(out := tmp_path / "r", of_video, Devices()) as recorder:
        opened = recorder.devices.open_camera(of_video.camera.source, of_video.camera)
        with closing(opened) as camera:
            shown = sum(1 for _ in camera.frames())
    assert 2 < len(list(read_chunks(out))) < shown == 81
    assert out.stat().st_size <= 1_000_000 and "reached 1 MB" in caplog.text


def test_a_recording_takes_neither_a_file_nor_the_logs_room(of_video, tmp_path, monkeypatch):
    (out := tmp_path / "r").write_text("mine")
    with pytest.raises(InputError, match="exists"), Recorder(out, of_video, Devices()):
        pass
    assert out.read_text() == "mine"
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=400_000_000))
    with pytest.raises(InputError, match="nearly full"), Recorder(out, of_video, Devices()):
        pass


def test_a_table_that_cannot_start_leaves_no_recording(of_video, tmp_path):
    with pytest.raises(VisionError), Recorder(tmp_path / "r", of_video, Devices()) as recorder:
        recorder.devices.open_camera(str(tmp_path / "gone.mp4"), of_video.camera)
    assert not (tmp_path / "r").exists()


@pytest.mark.parametrize(
    ("content", "error", "words"),
    [
        (b"", InputError, "not a recording"),
        (b"RIFF" + bytes(100), InputError, "A video goes with --camera"),
        (FILE_HEADER[:-1] + b"\x02", InputError, "format 2"),
        (FILE_HEADER, InputError, "is empty"),
        (FILE_HEADER + b"\x01\x00", Truncated, "cut short"),
        (FILE_HEADER + b"\xff" * 40, InputError, "damaged"),
        (FILE_HEADER + Chunk(Kind.SETTINGS, float("nan")).to_bytes(), InputError, "damaged"),
    ],
)
def test_what_is_no_recording_is_refused(tmp_path, content, error, words):
    (tmp_path / "r").write_bytes(content)
    with pytest.raises(error, match=words), replay(tmp_path / "r", None, {}, paced=False):
        pass


@pytest.mark.parametrize(("changed", "mirrored"), [("", True), ("camera.mirror = false", False)])
def test_a_replay_is_mirrored_once_and_can_be_tried_the_other_way(tmp_path, changed, mirrored):
    picture = np.zeros((120, 160, 3), np.uint8)
    picture[:, :80] = 255
    write_video(video := tmp_path / "deal.avi", iter([picture] * 3), 10)
    values = {"data": tmp_path, "camera.source": str(video), "camera.mirror": True}
    settings = load_settings(None, values)
    with Recorder(tmp_path / "r", settings, Devices()) as recorder:
        list(recorder.devices.open_camera(str(video), settings.camera).frames())
    (tmp_path / "table.toml").write_text(changed)
    with replay(tmp_path / "r", tmp_path / "table.toml", {}, paced=False) as (_, playback):
        image = next(playback.devices.open_camera().frames()).image
    assert (image[60, -5, 0] > 200) == mirrored
