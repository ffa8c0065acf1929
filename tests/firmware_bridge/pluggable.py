"""The model board and the emulator, with the gestures and faults that the demo has no use for."""

import tempfile
from pathlib import Path

from firmware_bridge.board import ModelBoard
from firmware_bridge.emulator import BoxEmulator
from firmware_bridge.messages import Calibrate, Inputs


class PluggableBoard(ModelBoard):
    def __init__(self, calibrated=True):
        super().__init__()
        self._powered = True
        if not calibrated:
            self._calibration = Calibrate(0, 0)

    def exchange(self, incoming, elapsed_ms):
        return super().exchange(incoming, elapsed_ms) if self._powered else b""

    def push_back(self):
        self._inputs &= ~Inputs.INNER_BEAM_COVERED
        self._keep("pushed_back")

    def reset(self):
        self._next_to_send = self._oldest
        self._heartbeat_due_ms = self._now_ms
        self._keep("booted")
        if Inputs.INNER_BEAM_COVERED in self._inputs:
            self._keep("slit_entered")

    def set_power(self, on):
        was_on, self._powered = self._powered, on
        if on and not was_on:
            self._boot += 1
            self._oldest = 1
            self._kept.clear()
            self._reported = self._inputs & Inputs.LOADED
            self.reset()


class PluggableBox(BoxEmulator):
    """It begins plugged in. `port` is a link to the pty, so it is the same after an unplug."""

    def __init__(self, board=None):
        super().__init__()
        self._board = board or PluggableBoard()
        self._folder = tempfile.TemporaryDirectory(prefix="faro-box-")
        self._link = Path(self._folder.name, "port")
        self._link.symlink_to(self.port)
        self.port = str(self._link)

    def __exit__(self, *_):
        super().__exit__()
        self._folder.cleanup()

    @property
    def plugged_in(self):
        return self._link.is_symlink()

    def pull(self, cards=1):
        self.enter_slit()
        self.finish_pull(cards)

    def push_back(self):
        """After `enter_slit`, the card goes back onto the pack."""
        with self._locked_board() as board:
            board.push_back()

    def reset(self):
        """As the reset button, or the first opening of a real port. Kept reports survive."""
        with self._locked_board() as board:
            board.reset()

    def unplug(self, keep_power=False):
        """USB powers the box, so it loses its reports and senses nothing, unless `keep_power`."""
        with self._locked_board() as board:
            board.set_power(keep_power)
            self._link.unlink(missing_ok=True)
            self._replace_pty()

    def plug_in(self):
        with self._locked_board() as board:
            board.set_power(True)
            if not self.plugged_in:
                self._link.symlink_to(self._replace_pty())

    def _replace_pty(self):
        """Whoever has the old one open gets an error, and its unread bytes are lost."""
        self._close_pty()
        return self._open_pty()
