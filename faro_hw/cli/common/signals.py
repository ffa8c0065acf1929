"""Stopping cleanly on Ctrl-C or SIGTERM."""

import signal
import threading


def interruption_flag() -> threading.Event:
    """Poll it and never wait on it, or the signal's handler could deadlock on its lock."""
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    return interrupted
