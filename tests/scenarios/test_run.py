"""`faro-hw run`, as a user starts and stops it."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.brokers import Listener
from tests.cli.in_process import call_main
from tests.support import faro_hw, free_port, wait_for


def run(video, deck, data, *flags):
    places = ["--data", data, "--http", "127.0.0.1:0"]
    done = faro_hw("run", "--camera", video, "--deck", deck, *places, *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def events(*arguments):
    return [json.loads(line) | {"time": None} for line in run(*arguments, "--json")]


@contextmanager
def running(data):
    """A table with no hardware, and what it said on starting."""
    command = [sys.executable, "-m", "faro_hw", "run", "--data", data, "--http", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(line for line in process.stderr if line.startswith("MQTT"))
        finally:
            process.terminate()


def test_the_next_run_carries_on_with_an_open_deal(drawn, tmp_path):
    printed = events(drawn.first, drawn.deck, tmp_path, "--fast")
    assert printed[-1]["type"] == "turn"
    printed += events(drawn.second, drawn.deck, tmp_path, "--fast")
    assert [event["card"] for event in printed if event["type"] == "card"] == drawn.order
    assert [event["seq"] for event in printed] == list(range(1, len(printed) + 1))
    assert (printed[-1]["deal"], printed[-1]["outcome"]) == (1, "short")


@pytest.mark.slow
def test_fast_gives_the_same_events(drawn, tmp_path):
    paced = events(drawn.first, drawn.deck, tmp_path / "paced")
    assert len(paced) == 8
    assert events(drawn.first, drawn.deck, tmp_path / "fast", "--fast") == paced


@pytest.mark.slow
def test_a_dead_broker_stalls_nothing(drawn, tmp_path):
    broker = f"mqtt://127.0.0.1:{free_port()}"
    lines = run(drawn.first, drawn.deck, tmp_path, "--broker", broker)
    assert f"Turn 2: {drawn.order[3]} loses, {drawn.order[4]} wins" in lines
    assert any("broker_lost" in line for line in lines)


def test_output_to_a_full_disk_costs_no_card(drawn, tmp_path):
    flags = ["--camera", drawn.first, "--deck", drawn.deck, "--data", tmp_path, "--fast", "--json"]
    command = [sys.executable, "-m", "faro_hw", "run", *flags, "--http", "127.0.0.1:0"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("no longer be printed")) == (0, 1), done.stderr
    listed = call_main("audit", "list", "--data", tmp_path, "--json").stdout
    assert json.loads(listed)["cards"] == drawn.order[:5]


def test_a_terminal_gets_the_live_view(drawn, tmp_path):
    near, far = pty.openpty()
    flags = ["--camera", drawn.first, "--deck", drawn.deck, "--data", tmp_path, "--fast"]
    command = [sys.executable, "-m", "faro_hw", "run", *flags, "--http", "127.0.0.1:0"]
    shown = b""
    with subprocess.Popen(command, stdout=far, env=os.environ | {"TERM": "xterm", "COLUMNS": "80"}):
        os.close(far)
        with suppress(OSError):
            while more := os.read(near, 4096):
                shown += more
    os.close(near)
    last_view = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode()).rpartition("╭")[2]
    for words in ("deal 1", "keep", "tab", "Turn 2:", "camera ok", "log ok"):
        assert words in last_view


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_table_says_offline_and_exits_cleanly(tmp_path, interruption):
    with running(tmp_path) as (process, said), Listener(re.search(r"mqtt:\S+\d", said)[0]) as heard:
        wait_for(lambda: heard.payloads("status") == [b"online"])
        assert heard.json("state")[-1]["phase"] == "idle"
        process.send_signal(interruption)
        assert process.wait() == 0
        wait_for(lambda: heard.payloads("status")[-1] == b"offline")


def test_a_second_table_on_the_same_data_is_refused(tmp_path):
    with running(tmp_path):
        second = call_main("run", "--data", tmp_path, "--http", "127.0.0.1:0")
    assert second.returncode == 2
    assert "already running" in second.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--camera", "absent.mp4"], "absent.mp4"),
        (["--camera", "junk"], "junk"),
        (["--deck", "junk"], "junk"),
        (["--box", "absent-port"], "absent-port"),
        (["--config", "misspelt.toml"], "Did you mean blind_s"),
        (["--table", "a/#"], "a/#"),
        (["--box", "absent-port", "--fast"], "--fast"),
    ],
)
def test_a_mistake_gets_one_clear_message(tmp_path, monkeypatch, capfd, caplog, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "junk").write_bytes(b"neither a video nor a deck")
    (tmp_path / "misspelt.toml").write_text("[camera]\nblnd_s = 1\n")
    (tmp_path / "free.toml").write_text("[mqtt]\nembedded_port = 0\n")
    places = ["--config", "free.toml", "--data", "data", "--http", "127.0.0.1:0"]
    done = call_main("run", *places, *flags, "--json")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr
    assert cause in done.stderr
    assert (capfd.readouterr().err, caplog.text) == ("", "")
