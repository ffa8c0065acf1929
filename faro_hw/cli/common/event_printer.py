"""Events on standard output, from a thread of their own: a stuck pipe must not stop the table."""

import json
import logging
import os
import queue
import sys
import threading
from typing import Any

from faro_common.threads import Worker

_FLUSH_POLL_S = 1.0

_logger = logging.getLogger(__name__)


class EventPrinter(Worker):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__("printer")
        self._as_json = as_json
        self._pending: queue.SimpleQueue[dict[str, Any] | threading.Event] = queue.SimpleQueue()

    def add(self, event: dict[str, Any]) -> None:
        self._pending.put(event)

    def flush(self, interrupted: threading.Event) -> None:
        """Wait until all is printed, but only for a moment once interrupted."""
        self._pending.put(reached := threading.Event())
        while not (reached.wait(_FLUSH_POLL_S) or interrupted.is_set()):
            pass

    def _run(self) -> None:
        while not self.stopping.is_set():
            item = self._pending.get()
            if isinstance(item, threading.Event):
                item.set()
            elif line := json.dumps(item) if self._as_json else _event_line(item):
                _print(line)


def _event_line(event: dict[str, Any]) -> str | None:
    """None for a loser or a winner, which the turn's line gives."""
    match event:
        case {"type": "deal_started", "deal": deal}:
            return f"Deal {deal}"
        case {"type": "card", "role": "soda" | "hock" as role, "card": card}:
            return f"{role.capitalize()}: {card}"
        case {"type": "turn", "turn": turn, "loser": loser, "winner": winner}:
            notes = "".join(f" ({note})" for note in ("doublet", "revised") if event.get(note))
            return f"Turn {turn}: {loser} loses, {winner} wins{notes}"
        case {"type": "last_turn", "ranks": ranks, "call": call}:
            odds = f"The call pays {call['odds']} to 1" if call else "There is no call"
            return f"Last three: {' '.join(ranks)}. {odds}"
        case {"type": "alert", "code": code, "message": message, "holds": holds}:
            return f"{'HELD' if holds else 'Alert'}, {code}: {message}"
        case {"type": "alert_cleared", "code": code}:
            return f"Cleared: {code}"
        case {"type": "correction", "position": position, "operator": badge}:
            change = f"{event['before'] or 'nothing'} to {event['after'] or 'nothing'}"
            return f"Card {position} corrected from {change} by badge {badge} ({event['reason']})"
        case {"type": "deal_ended", "deal": deal, "outcome": outcome, "missing": missing}:
            never_seen = f". Never seen: {' '.join(missing)}" if outcome == "short" else ""
            return f"Deal {deal} ended: {outcome}{never_seen}"
    return None


def _print(line: str) -> None:
    try:
        print(line, flush=True)
    except OSError as error:
        _logger.error("Events can no longer be printed (%s). The table goes on.", error.strerror)
        # Otherwise Python would fail again over the same bytes as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
