import json
import os
import queue
import sys
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice

import numpy as np
import pytest

from tests.support import wait_for
from vision.capture.cameras import LiveCamera, open_camera
from vision.capture.orientation import undo_orient
from vision.errors import CameraLost, VisionError
from vision.pictures import to_jpeg
from vision.settings import CameraSettings
from vision.synthetic.films import write_video

NO_STALL = CameraSettings(width=256, height=120, stall_s=30)
RED = (76, 85, 255)
"""As full-range Y, U and V."""


def grey(level):
    return np.full((120, 160, 3), level, np.uint8)


@pytest.mark.parametrize(("name", "fps"), [("deal.mp4", 25), ("deal.avi", 10)])
def test_a_file_gives_every_frame_at_its_own_time(tmp_path, name, fps):
    write_video(tmp_path / name, (grey(40 * step) for step in range(6)), fps)
    with closing(open_camera(str(tmp_path / name), NO_STALL)) as camera:
        frames = list(camera.frames())
    assert not camera.live
    assert [round(frame.image.mean() / 40) for frame in frames] == list(range(6))
    assert [frame.time_s for frame in frames] == pytest.approx(
        [step / fps for step in range(6)], abs=1e-6
    )


def test_a_missing_file_and_one_that_is_no_video_get_different_messages(tmp_path):
    with pytest.raises(VisionError, match="no camera or video file"):
        open_camera(str(tmp_path / "deal.mp4"), NO_STALL)
    (tmp_path / "deal.mp4").write_text("no video")
    with pytest.raises(VisionError, match="cannot be read as a video"):
        open_camera(str(tmp_path / "deal.mp4"), NO_STALL)


def test_a_photograph_is_no_video(tmp_path):
    (tmp_path / "card.jpg").write_bytes(to_jpeg(grey(90), 90))
    with pytest.raises(VisionError, match="one picture, not a video"):
        open_camera(str(tmp_path / "card.jpg"), NO_STALL)


@contextmanager
def network_camera():
    """Serves Motion JPEG at /video until `unplugged` is set."""
    unplugged = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/video":
                return self.send_error(401)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            level = 0
            with suppress(OSError):
                while not unplugged.wait(0.01):
                    level = (level + 8) % 256
                    jpeg = to_jpeg(grey(level), 80)
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(head.encode() + b"\r\n\r\n" + jpeg + b"\r\n")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}", unplugged
        finally:
            unplugged.set()
            server.shutdown()


def test_a_stream_gives_its_newest_frame_and_says_when_it_ends():
    with (
        network_camera() as (address, unplugged),
        closing(open_camera(f"http://{address}/video", NO_STALL)) as camera,
    ):
        frames = camera.frames()
        first, dropped = next(frames), camera.dropped
        wait_for(lambda: camera.dropped > dropped + 3)
        assert next(frames).index > first.index + 3
        assert first.image.shape == (120, 160, 3)
        unplugged.set()
        with pytest.raises(CameraLost, match="stopped giving pictures"):
            list(frames)


def test_a_refused_stream_is_named_without_its_password(capfd):
    with network_camera() as (address, _), pytest.raises(VisionError) as refusal:
        open_camera(f"http://dealer:secret@{address}/other?key=secret", NO_STALL)
    assert f"http://{address} cannot be opened" in str(refusal.value)
    assert "secret" not in str(refusal.value) + capfd.readouterr().err


@pytest.fixture
def rpicam(tmp_path, monkeypatch):
    """Puts a stand-in for rpicam-vid on the PATH. Its script may call `send` for each picture."""

    def install(script):
        program = tmp_path / "rpicam-vid"
        program.write_text(
            f"#!{sys.executable}\n"
            "import json, os, sys, time\n"
            f"json.dump([os.getpid(), *sys.argv[1:]], open({str(tmp_path / 'call')!r}, 'w'))\n"
            "def send(y, u, v):\n"
            "    planes = bytes([y] * 256 * 120 + [u] * 128 * 60 + [v] * 128 * 60)\n"
            "    sys.stdout.buffer.write(planes)\n"
            "    sys.stdout.flush()\n"
            "    time.sleep(0.01)\n" + script
        )
        program.chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


def test_the_pi_camera_gets_its_settings_and_is_stopped_afterwards(rpicam, tmp_path):
    rpicam(f"while True: send(*{RED})")
    settings = NO_STALL.model_copy(
        update={"shutter_us": 4000, "awb_gains": (1.5, 2.0), "mains_hz": 60}
    )
    with closing(open_camera("rpicam", settings)) as camera:
        _, second = islice(camera.frames(), 2)
    assert np.allclose(second.image, (0, 0, 255), atol=3)
    assert second.frozen
    pid, *flags = json.loads((tmp_path / "call").read_text())
    for wanted in (
        "--codec yuv420",
        "--width 256",
        "--shutter 4000",
        "--awbgains 1.5,2",
        "--flicker-period 8333us",
    ):
        assert wanted in " ".join(flags)
    assert wait_for(lambda: not os.path.exists(f"/proc/{pid}"))  # noqa: PTH110


@pytest.mark.parametrize(
    ("script", "cause"),
    [("send(9, 9, 9); time.sleep(60)", "no picture for"), ("while 1: send(9, 9, 9)", "picture")],
    ids=["silent", "frozen"],
)
def test_a_stalled_camera_is_lost(rpicam, script, cause):
    rpicam(script)
    with (
        closing(open_camera("rpicam", NO_STALL.model_copy(update={"stall_s": 0.2}))) as camera,
        pytest.raises(CameraLost, match=cause),
    ):
        list(islice(camera.frames(), 2000))


def test_the_pi_cameras_own_error_message_is_passed_on(rpicam):
    rpicam("sys.exit('ERROR: *** no cameras available ***')")
    with pytest.raises(VisionError, match="no cameras available"):
        open_camera("rpicam", NO_STALL)


def test_a_missing_rpicam_vid_and_a_padded_width_are_refused(rpicam):
    with pytest.raises(VisionError, match="apt install"):
        open_camera("rpicam", NO_STALL)
    with pytest.raises(VisionError, match="multiple of 128"):
        open_camera("rpicam", CameraSettings(width=800, height=600))


@pytest.mark.parametrize("level", [8, 231])
def test_the_pi_cameras_levels_are_full_range(rpicam, level):
    rpicam(f"while True: send({level}, 128, 128)")
    with closing(open_camera("rpicam", NO_STALL)) as camera:
        assert np.all(next(camera.frames()).image == level)


class ScriptedFeed:
    """A feed whose pictures the test sends."""

    name = remedy = ""

    def __init__(self):
        self.levels = queue.Queue()

    def read(self):
        if (level := self.levels.get()) is None:
            raise CameraLost("It was closed.")
        return grey(level)

    def interrupt(self):
        self.levels.put(None)

    release = interrupt


def test_a_repeat_of_a_picture_that_was_never_delivered_is_fresh():
    feed = ScriptedFeed()
    feed.levels.put(1)
    with closing(LiveCamera(feed, stall_s=30)) as camera:
        frames = camera.frames()
        next(frames)
        feed.levels.put(2)
        feed.levels.put(2)
        wait_for(lambda: camera.dropped == 1)
        fresh = next(frames)
        feed.levels.put(2)
        repeat = next(frames)
    assert [(f.index, f.frozen) for f in (fresh, repeat)] == [(2, False), (3, True)]
    assert fresh.time_s < repeat.time_s


@pytest.mark.parametrize(
    ("mirror", "rotate", "corner"),
    [(True, 0, (0, -1)), (False, 90, (0, -1)), (False, 180, (-1, -1)), (True, 90, (-1, -1))],
)
def test_the_picture_is_mirrored_and_then_turned_clockwise(tmp_path, mirror, rotate, corner):
    marked = grey(0)
    marked[:40, :40] = 255
    write_video(tmp_path / "deal.avi", iter([marked] * 3), 10)
    settings = CameraSettings(mirror=mirror, rotate=rotate)
    with closing(open_camera(str(tmp_path / "deal.avi"), settings)) as camera:
        image = next(camera.frames()).image
    assert image.shape[:2] == ((160, 120) if rotate == 90 else (120, 160))
    assert image[corner].min() > 200
    assert undo_orient(image, settings)[0, 0].min() > 200
