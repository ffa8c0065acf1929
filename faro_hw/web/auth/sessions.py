"""Checking PINs with a limit on tries, and remembering who has signed in.

Only the web server's event loop checks PINs. Times are monotonic, since a Pi's clock can jump.
"""

import asyncio
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from starlette.exceptions import HTTPException

from faro_common.names import name_key
from faro_hw.records.format import facts
from faro_hw.records.format.values import SignOutCause
from faro_hw.table import inputs
from faro_hw.web.auth.operators import Account, Operators

SESSION_S = 12 * 3600
TRIES_FOR_A_NAME = 5
TRIES_FOR_A_DEVICE = 20
FIRST_WAIT_S = 60
LONGEST_WAIT_S = 3600
_SESSIONS_AN_OPERATOR = 10
_UNKNOWN_KEYS_KEPT = 1000

_log = logging.getLogger(__name__)


class _Lockout:
    """Wrong PINs in a row. Past the allowance, each one doubles the wait before the next."""

    def __init__(self, allowed: int) -> None:
        self._allowed = allowed
        self._wrong: dict[str, tuple[int, float]] = {}

    def wait_s(self, key: str, now_s: float) -> float:
        count, last_s = self._wrong.get(key, (0, now_s))
        if count < self._allowed:
            return 0
        penalty_s = min(FIRST_WAIT_S << (count - self._allowed), LONGEST_WAIT_S)
        return max(last_s + penalty_s - now_s, 0)

    def fail(self, key: str, now_s: float, never_forget: frozenset[str] = frozenset()) -> None:
        count, _ = self._wrong.pop(key, (0, now_s))
        self._wrong[key] = (count + 1, now_s)
        if len(self._wrong) > _UNKNOWN_KEYS_KEPT + len(never_forget):
            del self._wrong[next(old for old in self._wrong if old not in never_forget)]

    def clear(self, key: str) -> None:
        self._wrong.pop(key, None)


@dataclass(frozen=True)
class _Session:
    account: Account
    ends_s: float


class Sessions:
    """`report` is told of each sign-in, sign-out and lock-out."""

    def __init__(
        self, operators: Operators, report: Callable[[inputs.Input], None] = lambda given: None
    ) -> None:
        self._operators, self._report = operators, report
        self._sessions_lock = threading.RLock()
        self._names = _Lockout(TRIES_FOR_A_NAME)
        self._devices = _Lockout(TRIES_FOR_A_DEVICE)
        self._sessions: dict[str, _Session] = {}
        # Guesses sent all at once must each be counted before the next is checked.
        self._check_lock = asyncio.Lock()

    async def check(self, name: str, pin: str, device: str) -> Account:
        """The account whose name and PIN these are. No refusal says whether the name exists."""
        async with self._check_lock:
            # A new PIN has a new hash, so setting one also ends its owner's wait.
            hashes = {name_key(a.name): a.pin_hash for a in self._operators.accounts()}
            key = hashes.get(name_key(name), name_key(name))
            now_s = time.monotonic()
            if wait_s := max(self._names.wait_s(key, now_s), self._devices.wait_s(device, now_s)):
                minutes = math.ceil(wait_s / 60)
                retry = {"Retry-After": str(math.ceil(wait_s))}
                raise HTTPException(429, f"Too many wrong PINs. Try again in {minutes} min.", retry)
            account = await asyncio.to_thread(self._operators.check, name, pin)
            if account is None:
                self._names.fail(key, now_s, never_forget=frozenset(hashes.values()))
                self._devices.fail(device, now_s)
                self._report_lockouts(key, device, now_s)
                _log.warning("A wrong name or PIN was given at the console from %s.", device)
                raise HTTPException(403, "That name and PIN do not match.")
            self._names.clear(key)
            self._devices.clear(device)
            return account

    def open(self, account: Account, device: str = "") -> str:
        """A new session's token. The operator's oldest session makes room for it."""
        with self._sessions_lock:
            self.close_ended()
            own = [token for token, s in self._sessions.items() if s.account.badge == account.badge]
            if len(own) >= _SESSIONS_AN_OPERATOR:
                self.close(own[0], "crowded_out")
            token = secrets.token_urlsafe()
            self._sessions[token] = _Session(account, time.monotonic() + SESSION_S)
            signed_in = facts.SignedIn(operator=account.operator, device=device)
            self._report(inputs.Arrival(signed_in, may_deal="dealer" in account.roles))
        return token

    def close(self, token: str, cause: SignOutCause = "asked") -> None:
        with self._sessions_lock:
            if session := self._sessions.pop(token, None):
                signed_out = facts.SignedOut(operator=session.account.operator, cause=cause)
                left = (other.account for other in self._sessions.values())
                dealers = tuple(account.operator for account in left if "dealer" in account.roles)
                self._report(inputs.Departure(signed_out, dealers))

    def close_ended(self) -> None:
        """Call it every few seconds, so that the log knows when a session ends by itself."""
        with self._sessions_lock:
            accounts = self._operators.accounts() if self._sessions else []
            for token, session in list(self._sessions.items()):
                if session.ends_s < time.monotonic():
                    self.close(token, "expired")
                elif session.account not in accounts:
                    self.close(token, "revoked")

    def account(self, token: str) -> Account | None:
        """Who holds the token. Removing an operator, or changing their PIN, signs them out."""
        session = self._sessions.get(token)
        if session is None or session.ends_s < time.monotonic():
            return None
        return session.account if session.account in self._operators.accounts() else None

    def _report_lockouts(self, key: str, device: str, now_s: float) -> None:
        """A name that nobody has is left out, since it may be a PIN typed in the wrong place."""
        named = (a.operator for a in self._operators.accounts() if a.pin_hash == key)
        waits = [(operator, self._names.wait_s(key, now_s)) for operator in named]
        for who, wait_s in (*waits, (None, self._devices.wait_s(device, now_s))):
            if wait_s:
                self._report(facts.LockedOut(operator=who, device=device, wait_s=round(wait_s)))
