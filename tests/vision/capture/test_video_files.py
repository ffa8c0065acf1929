"""Damaged files. Each frame shows its own number, so a wrong index or time can be seen."""

import subprocess
from contextlib import closing

import numpy as np
import pytest

from vision.capture.cameras import VideoFile

FRAMES, FPS = 120, 30


@pytest.fixture
def film(program, tmp_path):
    def make(name, *options):
        frames = np.random.default_rng(0).integers(0, 256, (FRAMES, 64, 64), np.uint8)
        frames[:, :32] = 2 * np.arange(FRAMES)[:, None, None]
        source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "64x64", "-r", str(FPS), "-i", "-"]
        coding = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-threads", "1", "-g", "15", *options]
        command = [program("ffmpeg"), "-v", "error", *source, *coding, tmp_path / name]
        subprocess.run(command, input=frames.tobytes(), check=True)
        return tmp_path / name

    return make


def played(path):
    with closing(VideoFile(path)) as file:
        return list(file.frames())


def number_shown(frame):
    return frame.image[:24].mean() / 2


@pytest.mark.parametrize("name", ["deal.mp4", "deal.mkv", "deal.ts", "deal.h264"])
def test_a_whole_file_gives_every_frame_and_no_warning(film, name, caplog):
    frames = played(film(name))
    assert [frame.index for frame in frames] == list(range(FRAMES))
    assert np.all(np.diff([frame.time_s for frame in frames]) > 0.03)
    assert not caplog.records


def test_a_file_goes_on_past_a_hole_with_true_indices_and_times(film, caplog):
    path = film("deal.mp4")
    content = bytearray(path.read_bytes())
    middle, size = len(content) // 2, len(content) // 10
    content[middle : middle + size] = bytes(size)
    path.write_bytes(content)
    frames = played(path)
    indices = [frame.index for frame in frames]
    assert (indices[-1], sorted(set(indices))) == (FRAMES - 1, indices)
    assert 90 < len(frames) < FRAMES - 5
    assert [frame.time_s * FPS for frame in frames] == pytest.approx(indices, abs=0.01)
    assert [number_shown(frame) for frame in frames[-30:]] == pytest.approx(indices[-30:], abs=0.9)
    (warning,) = caplog.messages
    assert "is damaged near 1." in warning or "is damaged near 2." in warning


@pytest.mark.parametrize("how", [("deal.mp4", "-movflags", "faststart"), ("deal.mkv",)])
def test_a_file_that_is_cut_short_says_where(film, how, caplog):
    path = film(*how)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    last = played(path)[-1]
    assert 45 < last.index < 70
    assert f"ends at {last.time_s:.1f} s (frame {last.index})" in caplog.text
    assert "lasts 4.0 s" in caplog.text


def test_closing_a_file_early_is_not_its_being_cut_short(film, caplog):
    file = VideoFile(film("deal.mp4"))
    frames = file.frames()
    next(frames)
    file.close()
    assert (list(frames), caplog.records) == ([], [])


def test_two_files_joined_byte_for_byte_play_one_after_the_other(film):
    path = film("deal.ts")
    path.write_bytes(2 * path.read_bytes())
    frames = played(path)
    assert [frame.time_s * FPS for frame in frames] == pytest.approx(range(2 * FRAMES), abs=0.01)
