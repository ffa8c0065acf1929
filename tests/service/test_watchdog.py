"""Readiness and the watchdog, as received on a socket that stands in for systemd's."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from faro_hw.service.supervisor import Watchdog
from tests.firmware_bridge.pluggable import PluggableBox
from tests.support import wait_for


class Manager:
    def __init__(self, sock):
        self._sock, self._received = sock, []

    def received(self):
        with suppress(BlockingIOError):
            while True:
                self._received += self._sock.recv(4096, socket.MSG_DONTWAIT).decode().splitlines()
        return self._received

    def feeds(self):
        return self.received().count("WATCHDOG=1")


@pytest.fixture
def manager(monkeypatch):
    name = f"faro-test-{os.getpid()}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    monkeypatch.setenv("WATCHDOG_USEC", "400000")
    monkeypatch.delenv("WATCHDOG_PID", raising=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
        sock.bind(f"\0{name}")
        yield Manager(sock)


@contextmanager
def service(folder, settings=""):
    file = folder / "table.toml"
    file.write_text(f'data = "."\nweb.http = "127.0.0.1:0"\nmqtt.embedded_port = 0\n{settings}')
    command = [sys.executable, "-m", "faro_hw", "run", "--config", file, "--wait-for-devices"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_it_is_fed_only_while_the_table_works(manager, monkeypatch):
    monkeypatch.setenv("WATCHDOG_USEC", "400000000")
    watchdog = Watchdog()
    watchdog.feed(worked_at_s=time.monotonic() - 101)
    assert manager.feeds() == 0
    for _ in range(3):
        watchdog.feed(worked_at_s=time.monotonic())
    assert manager.feeds() == 1


@pytest.mark.parametrize(("name", "value"), [("WATCHDOG_PID", "1"), ("WATCHDOG_USEC", "0")])
def test_a_watchdog_that_is_off_or_anothers_is_not_fed(manager, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    Watchdog().feed(time.monotonic())
    assert manager.received() == []


def test_a_socket_that_has_gone_does_not_stop_the_table(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "gone"))
    Watchdog().ready()
    assert "systemd cannot be told" in caplog.text


def test_a_table_whose_box_is_missing_is_ready_and_fed_all_the_same(manager, tmp_path):
    with PluggableBox() as box:
        box.unplug()
        with service(tmp_path, f'box.port = "{box.port}"') as process:
            wait_for(lambda: manager.feeds() >= 2, 120)
            assert manager.received().index("READY=1") < manager.received().index("WATCHDOG=1")
            process.terminate()
            wait_for(lambda: "STOPPING=1" in manager.received())
            assert process.wait(60) == 0


def test_wrong_settings_end_with_the_status_that_is_not_restarted(manager, tmp_path):
    with service(tmp_path, 'deck = "no.deck"') as process:
        assert process.wait(120) == 2
        assert "no.deck" in process.stderr.read() and manager.received() == []
