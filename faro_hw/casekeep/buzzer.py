"""When the buzzer sounds. Time is passed in, and there is no I/O."""

from collections import deque

from faro_hw.game.deal import PACK_SIZE
from faro_hw.records.public import PublicState

ALARM_S = 0.25
ALARM_EVERY_S = 2.0
REFUSAL_S = 0.12
CAMERA_BLIND_S = 0.8


class BuzzerSchedule:
    """`follow` is given every state, so that no card misses its tick."""

    def __init__(self, tick_s: float) -> None:
        self.muted = False
        self._tick_s = tick_s
        self._queued_s: deque[float] = deque(maxlen=PACK_SIZE)
        self._last: PublicState | None = None
        self._holding: frozenset[int | None] = frozenset()
        self._silenced: frozenset[int | None] = frozenset()
        self._alarm_due_s = 0.0

    def follow(self, state: PublicState) -> None:
        if self._last and self._tick_s:
            self._queued_s.extend([self._tick_s] * _newly_counted(self._last, state))
        if self._last and _is_blind(state) and not _is_blind(self._last):
            self._queued_s.append(CAMERA_BLIND_S)
        self._last = state
        self._holding = frozenset(alert.seq for alert in state.alerts if alert.holds)
        self._silenced &= self._holding

    def refuse(self) -> None:
        self._queued_s.extend([REFUSAL_S, REFUSAL_S])

    def silence(self) -> None:
        """Silence the alerts that hold now. The next one sounds again."""
        self._silenced = self._holding

    def next_s(self, now_s: float) -> float:
        """How long to sound now, or 0."""
        if self.muted:
            self._queued_s.clear()
            return 0
        if self._queued_s:
            return self._queued_s.popleft()
        if not self._holding - self._silenced:
            self._alarm_due_s = now_s
        elif now_s >= self._alarm_due_s:
            self._alarm_due_s = now_s + ALARM_EVERY_S
            return ALARM_S
        return 0


def _is_blind(state: PublicState) -> bool:
    """Cards must be keyed, and a table with no screen has only the buzzer to say so."""
    codes = {alert.code for alert in state.alerts}
    return state.phase not in ("setup", "closed") and bool(
        codes & {"camera_lost", "camera_unusable"}
    )


def _newly_counted(before: PublicState, after: PublicState) -> int:
    if after.phase == "ready":
        return 0
    return max(0, len(after.cards) - (len(before.cards) if after.deal == before.deal else 0))
