"""Maintenance that log entries trigger: the backup on closing, and warnings for the dealer."""

import logging
import threading
from collections import deque

from faro_common.errors import InputError
from faro_hw.audit.backup.copying import backup
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry
from faro_hw.records.format.values import BoxReport
from faro_hw.service.settings import Settings

_BACKUP_FOLDER = "backup"
_PULLS_REMEMBERED, _TOO_MANY_UNSURE = 10, 3
_UNSURE = (
    "The box is often unsure of a card's thickness, so it may miss two pulled as one. "
    "Calibrate it for this pack."
)

_logger = logging.getLogger(__name__)


class Maintenance:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._thicknesses: deque[str] = deque(maxlen=_PULLS_REMEMBERED)
        self.box_warning: str | None = None
        self.backup_warning: str | None = None

    def note(self, entry: Entry) -> None:
        """Does not block."""
        if isinstance(entry.record, BoxReport) and entry.record.thickness:
            self._thicknesses.append(entry.record.thickness)
            is_unsure = self._thicknesses.count("unsure") >= _TOO_MANY_UNSURE
            self.box_warning = _UNSURE if is_unsure else None
        elif isinstance(entry.record, facts.ModeSet) and entry.record.mode == "closed":
            threading.Thread(target=self._back_up, name="backup").start()

    def _back_up(self) -> None:
        data = self._settings.data
        try:
            copy = backup(data, self._settings.backup or data / _BACKUP_FOLDER)
        except InputError as error:
            self.backup_warning = f"The table was closed, but not backed up. {error}"
            _logger.error("%s", self.backup_warning)
        else:
            self.backup_warning = None
            _logger.info("The table is closed, and its log is backed up in %s", copy)
