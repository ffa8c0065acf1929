"""Logging each change to the staff, the house rules, the packs and the camera.

Commands and text editors change these too, and only the running table may write to the log. So it
compares each with what it last logged: at start, every few seconds, and around what a console does.
"""

import hashlib
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from pydantic import TypeAdapter

from faro_common.errors import InputError
from faro_hw.audit.log.reader import LogReader
from faro_hw.game.rules import HouseRules
from faro_hw.records.format.facts import SettingsChanged
from faro_hw.records.format.values import Operator, Subject
from faro_hw.service.settings import Settings
from faro_hw.table.camera.controls import SavedControls
from faro_hw.table.camera.packs import Packs
from faro_hw.table.loop import Table
from faro_hw.web.auth.operators import Operators
from vision.capture.feeds import without_secrets
from vision.settings import kind_of_source

_RULES = TypeAdapter(HouseRules)


class Changes:
    def __init__(self, settings: Settings, table: Table, log: LogReader) -> None:
        self._settings, self._table = settings, table
        self._house_rules = settings.rules.resolve()
        self._lock = threading.RLock()
        self._readers: dict[Subject, Callable[[], Mapping[str, object]]] = {
            "staff": self._staff,
            "rules": self._rules,
            "packs": self._packs,
            "camera": self._camera,
        }
        self._logged = {subject: log.last_settings(subject) for subject in self._readers}
        self._started = False

    def start(self) -> None:
        """Once the table has logged its start, which names the pack in use."""
        self._started = True
        self.check()

    def check(self) -> None:
        """Does not wait for a change that a console is making, which is logged when it is made."""
        if self._lock.acquire(blocking=False):
            try:
                self._log_differences(None)
            finally:
                self._lock.release()

    @contextmanager
    def made_by(self, operator: Operator) -> Iterator[None]:
        with self._lock:
            self._log_differences(None)
            try:
                yield
            finally:
                self._log_differences(operator)

    def _log_differences(self, operator: Operator | None) -> None:
        for subject, read in self._readers.items() if self._started else ():
            # A damaged file has a warning of its own.
            with suppress(InputError):
                after = {name: str(value) for name, value in read().items() if value is not None}
                before, self._logged[subject] = self._logged[subject], after
                if after != before:
                    by = operator if subject in ("packs", "camera") else None
                    self._table.post(
                        SettingsChanged(subject=subject, operator=by, before=before, after=after)
                    )

    def _staff(self) -> dict[str, object]:
        # The stored hash has a random salt, so this shows that a PIN changed and nothing of it.
        return {
            f"badge {account.badge}": f"{account.name}, {' and '.join(account.roles)}, "
            f"PIN tag {hashlib.sha256(account.pin_hash.encode()).hexdigest()[:8]}"
            for account in Operators(self._settings.data).accounts()
        }

    def _rules(self) -> dict[str, object]:
        rules = _RULES.dump_python(self._house_rules, mode="json")
        return dict(rules, check_values=" ".join(rules["check_values"]))

    def _packs(self) -> dict[str, object]:
        setup = self._table.state.setup
        reader = f"{setup.deck_name}, SHA-256 {setup.deck}" if setup.deck else "the built-in reader"
        saved = {f"pack {name}": "enrolled" for name in Packs(self._settings.data).names()}
        return {"the reader in use": reader, **saved}

    def _camera(self) -> dict[str, object]:
        settings, source = self._settings, self._settings.camera.source
        if not source:
            return {}
        applied = SavedControls(settings.data, settings.camera).applied()
        return applied.model_dump(mode="json") | {
            "source": without_secrets(source) if kind_of_source(source) == "stream" else source,
            "corners dragged on the console": Packs(settings.data).corners(),
        }
