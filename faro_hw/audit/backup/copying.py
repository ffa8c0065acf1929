"""Copying the log while the table runs."""

import sqlite3
from contextlib import closing
from pathlib import Path

from faro_common.errors import InputError
from faro_common.files import atomic_write
from faro_hw.audit.log import database, keys
from faro_hw.audit.log.reader import LogReader


def backup(data: Path, out: Path, *, with_key: bool = False) -> Path:
    """Make the folder `out` a copy of the log, or bring an earlier copy up to date.

    Returns the copy's path. The signing key stays behind unless it is asked for.
    """
    copy = out / database.LOG_FILE
    with closing(LogReader(data)) as reader, reader.snapshot() as db:
        try:
            out.mkdir(mode=0o750, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{out}: cannot be the backup's folder ({error.strerror}).") from error
        if copy.exists():
            _require_earlier_copy(out, db)
        with atomic_write(copy) as draft:
            _copy(db, draft, copy)
    if with_key:
        keys.save_key(keys.load_key(data), out)
    return copy


def _copy(db: sqlite3.Connection, draft: Path, copy: Path) -> None:
    with database.translate_errors(copy), closing(sqlite3.connect(draft)) as target:
        db.backup(target)
        # One plain file, which can be read from any medium.
        target.execute("PRAGMA journal_mode = DELETE")


def _require_earlier_copy(out: Path, db: sqlite3.Connection) -> None:
    """A backup that is not a prefix of the log is evidence, and is never overwritten."""
    advice = "Nothing was changed. Give another folder."
    if (out / database.LOCK_FILE).exists():
        raise InputError(f"{out}: a table has used this as its data folder. {advice}")
    with closing(LogReader(out)) as earlier, earlier.snapshot() as old:
        tip = database.latest_head(old, earlier.log_id, "tip")
    if tip is None or database.hash_of(db, tip.record) != tip.hash:
        raise InputError(f"{out}: it holds another log, or records that this log lacks. {advice}")
