"""A model of the box on a pseudo-terminal, for the demo."""

import os
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self

from faro_common.threads import Worker
from firmware_bridge.board import ModelBoard
from firmware_bridge.messages import Inputs

_STEP_S = 0.02


class BoxEmulator(Worker):
    """Runs inside a `with`. It begins calibrated, shut and empty."""

    def __init__(self) -> None:
        super().__init__("box emulator")
        self._board = ModelBoard()
        self._lock = threading.Lock()
        self._stepped_ms = _now_ms()
        self.port = self._open_pty()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._close_pty()

    def enter_slit(self) -> None:
        with self._locked_board() as board:
            board.enter_slit()

    def finish_pull(self, cards: float) -> None:
        """`cards` is the thickness that passes, so 1.5 is something the box is unsure of."""
        with self._locked_board() as board:
            board.finish_pull(cards)

    def open_lid(self) -> None:
        self._set_switch(Inputs.LID_OPEN, True)

    def close_lid(self) -> None:
        self._set_switch(Inputs.LID_OPEN, False)

    def load(self) -> None:
        self._set_switch(Inputs.LOADED, True)

    def empty(self) -> None:
        self._set_switch(Inputs.LOADED, False)

    def _set_switch(self, switch: Inputs, on: bool) -> None:
        with self._locked_board() as board:
            board.set_switch(switch, on)

    @contextmanager
    def _locked_board(self) -> Iterator[ModelBoard]:
        """Brings the board's clock up to now, and afterwards sends its output."""
        with self._lock:
            self._step()
            yield self._board
            self._step()

    def _open_pty(self) -> str:
        # The slave is held open too, or reading the master would fail while nobody listens.
        self._master, self._slave = os.openpty()
        os.set_blocking(self._master, False)
        tty.setraw(self._slave)
        return os.ttyname(self._slave)

    def _close_pty(self) -> None:
        os.close(self._master)
        os.close(self._slave)

    def _run(self) -> None:
        while not self.stopping.wait(_STEP_S):
            with self._lock:
                self._step()

    def _step(self) -> None:
        incoming = b""
        with suppress(BlockingIOError):
            incoming = os.read(self._master, 4096)
        before_ms, self._stepped_ms = self._stepped_ms, _now_ms()
        sent = self._board.exchange(incoming, self._stepped_ms - before_ms)
        # As on a real line, what nobody reads is lost.
        with suppress(BlockingIOError):
            os.write(self._master, sent)


def _now_ms() -> int:
    return time.monotonic_ns() // 1_000_000
