"""The log's SQLite file: its tables, and the queries that the writer and the readers share."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, get_args

from faro_common.errors import InputError
from faro_hw.audit.log.chain import BEFORE_FIRST, Head, Mark
from faro_hw.audit.log.recovery import recovery_advice
from faro_hw.records.format.entries import FORMAT_VERSION, Entry, decode

APPLICATION_ID = int.from_bytes(b"FARO")
BODY = "coalesce(CAST(body AS BLOB), x'')"
"""A row in a zeroed sector reads as NULL, whatever the schema says."""
SELECT_BODIES = f"SELECT n, {BODY} FROM records"
HEAD_COLUMNS = "mark, record, hash, deal, seq, since, pruned, signature"
RareType = Literal["mode_set", "evening_carried", "evening_closed", "settings_changed"]
"""The types of record that have an index."""

_ROLLBACK_MODE = b"\1\1"
_COMMAND_ID = "json_extract(body, '$.record.command.id')"
_IS_COMMAND = "type = 'commanded' AND json_valid(body)"

_SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    "CREATE TABLE log (id TEXT NOT NULL, public_key TEXT NOT NULL)",
    """CREATE TABLE records (
        n INTEGER PRIMARY KEY, deal INTEGER NOT NULL, seq INTEGER, type TEXT NOT NULL,
        hash TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX events ON records (seq) WHERE seq IS NOT NULL",
    "CREATE INDEX deals ON records (deal) WHERE type = 'deal_started'",
    """CREATE TABLE heads (
        record INTEGER NOT NULL, mark TEXT NOT NULL, hash TEXT NOT NULL, deal INTEGER NOT NULL,
        seq INTEGER NOT NULL, since INTEGER NOT NULL, pruned INTEGER NOT NULL,
        signature TEXT NOT NULL, PRIMARY KEY (record, mark)) WITHOUT ROWID""",
    "CREATE TABLE files (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL)",
    *(
        f"""CREATE TRIGGER no_{change.lower()} BEFORE {change} ON records
            BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"""
        for change in ("UPDATE", "DELETE")
    ),
)


def create_tables(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
    upgrade(db)


def upgrade(db: sqlite3.Connection) -> None:
    """From `_SCHEMA`, which is that of format 1, to today's. No record or head is touched."""
    if db.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
        db.execute(f"CREATE INDEX commands ON records ({_COMMAND_ID}) WHERE {_IS_COMMAND}")
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("CREATE INDEX IF NOT EXISTS restores ON records (n) WHERE type = 'log_restored'")
    rare = " OR ".join(f"type = '{name}'" for name in get_args(RareType))
    db.execute(f"CREATE INDEX IF NOT EXISTS rare ON records (type, n) WHERE {rare}")


def set_identity(db: sqlite3.Connection, log_id: str, public_key: str) -> None:
    db.execute("INSERT INTO log VALUES (?, ?)", (log_id, public_key))


def insert_record(db: sqlite3.Connection, entry: Entry, entry_hash: str, body: bytes) -> None:
    row = (*entry.columns(), entry_hash, body.decode())
    db.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", row)


def insert_head(db: sqlite3.Connection, head: Head) -> None:
    query = f"INSERT INTO heads ({HEAD_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    db.execute(query, tuple(vars(head).values())[1:])


def insert_file(db: sqlite3.Connection, sha256: str, content: bytes) -> None:
    db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (sha256, content))


def has_content(path: Path) -> bool:
    """Ask before opening: SQLite deletes the write-ahead file that lies beside an empty file."""
    try:
        return path.stat().st_size > 0
    except OSError:
        return False


def is_backup(db: sqlite3.Connection) -> bool:
    """A table's own log is always in WAL mode, and a backup of any release never is."""
    return bool(db.execute("PRAGMA journal_mode").fetchone()[0] != "wal")


def is_backup_file(path: Path) -> bool:
    """As `is_backup`, without opening the database."""
    try:
        with path.open("rb") as file:
            return file.read(20)[18:] == _ROLLBACK_MODE
    except OSError:
        return False


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path}: the log is damaged ({cause}). {recovery_advice(path.parent)}")


@contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    """Turns SQLite's errors into messages for the user."""
    try:
        yield
    except sqlite3.Error as error:
        if _code(error) == "SQLITE_NOTADB":
            raise _not_a_log(path) from error
        if is_damage(error):
            raise damaged(path, error) from error
        raise InputError(
            f"{path}: the log cannot be used ({error}). "
            "Check the disk, its free space, and that this user may use the folder."
        ) from error


def is_damage(error: sqlite3.Error) -> bool:
    """A plain SQLITE_ERROR is a table or a column that has gone."""
    return _code(error).startswith(("SQLITE_CORRUPT", "SQLITE_ERROR"))


def require_known_format(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: written in format {version} by a newer faro-hw. "
            f"This one reads up to format {FORMAT_VERSION}, so upgrade it."
        )


def identity(db: sqlite3.Connection, path: Path) -> tuple[str, str, int]:
    """The log's id, public key and format, once the file is known to be a log that can be read."""
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _not_a_log(path)
    (version,) = db.execute("PRAGMA user_version").fetchone()
    require_known_format(path, version)
    if not _has_usable_schema(db):
        raise damaged(path, "the list of its tables has been changed")
    rows = db.execute("SELECT id, public_key FROM log").fetchall()
    if len(rows) != 1:
        raise damaged(path, "it does not name one id and one key")
    return str(rows[0][0]), str(rows[0][1]), version


def latest_head(db: sqlite3.Connection, log_id: str, mark: Mark) -> Head | None:
    query = f"SELECT {HEAD_COLUMNS} FROM heads WHERE mark = ? ORDER BY record DESC LIMIT 1"
    row = db.execute(query, (mark,)).fetchone()
    return Head(log_id, *row) if row else None


def head_from(db: sqlite3.Connection, log_id: str, n: int) -> Head | None:
    """The first head that covers this record."""
    query = f"SELECT {HEAD_COLUMNS} FROM heads WHERE record >= ? ORDER BY record, mark LIMIT 1"
    row = db.execute(query, (n,)).fetchone()
    return Head(log_id, *row) if row else None


def latest_deal(db: sqlite3.Connection) -> int:
    query = "SELECT deal FROM records WHERE type = 'deal_started' ORDER BY deal DESC LIMIT 1"
    row = db.execute(query).fetchone()
    return int(row[0]) if row else 0


def deals_before(db: sqlite3.Connection, deal: int, limit: int) -> list[int]:
    """Newest first. After a restore, some numbers have no deal."""
    query = """SELECT deal FROM records WHERE type = 'deal_started' AND deal < ?
               ORDER BY deal DESC LIMIT ?"""
    return [int(number) for (number,) in db.execute(query, (deal, limit))]


def start_from(db: sqlite3.Connection, deal: int) -> int | None:
    """The number of the record that starts this deal, or else the first later one."""
    query = "SELECT n FROM records WHERE type = 'deal_started' AND deal >= ? ORDER BY deal LIMIT 1"
    row = db.execute(query, (deal,)).fetchone()
    return int(row[0]) if row else None


def last_record(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(n), 0) FROM records").fetchone()[0])


def start_of(db: sqlite3.Connection, deal: int) -> int | None:
    """The number of the record that starts a deal."""
    query = "SELECT n FROM records WHERE type = 'deal_started' AND deal = ?"
    row = db.execute(query, (deal,)).fetchone()
    return int(row[0]) if row else None


def rare_records(
    db: sqlite3.Connection, name: RareType, first: int, last: int, *, newest_first: bool = False
) -> Iterator[tuple[int, bytes]]:
    # A partial index is used only for a literal.
    query = f"""{SELECT_BODIES} WHERE type = '{name}' AND n BETWEEN ? AND ?
                ORDER BY n {"DESC" if newest_first else "ASC"}"""
    return db.execute(query, (first, last))


def has_command(db: sqlite3.Connection, command_id: str) -> bool:
    query = f"SELECT 1 FROM records WHERE {_IS_COMMAND} AND {_COMMAND_ID} = ?"
    return db.execute(query, (command_id,)).fetchone() is not None


def hash_of(db: sqlite3.Connection, n: int) -> str:
    row = db.execute("SELECT hash FROM records WHERE n = ?", (n,)).fetchone()
    return str(row[0]) if row else BEFORE_FIRST


def has_file(db: sqlite3.Connection, sha256: str) -> bool:
    return db.execute("SELECT 1 FROM files WHERE sha256 = ?", (sha256,)).fetchone() is not None


def stored_file(db: sqlite3.Connection, sha256: str) -> bytes | None:
    query = "SELECT CAST(content AS BLOB) FROM files WHERE sha256 = ?"
    row = db.execute(query, (sha256,)).fetchone()
    return bytes(row[0] or b"") if row else None


def intact_file(db: sqlite3.Connection, sha256: str) -> bytes | None:
    content = stored_file(db, sha256)
    return content if content is None or hashlib.sha256(content).hexdigest() == sha256 else None


def parse(path: Path, n: int, body: bytes) -> list[Entry]:
    try:
        return decode(body)
    except ValueError as error:
        raise damaged(path, f"record {n} cannot be read") from error


def entries_of(
    db: sqlite3.Connection, path: Path, bounds: tuple[int, int], types: Collection[str]
) -> Iterator[Entry]:
    wanted = f"AND type IN ({', '.join('?' * len(types))})" if types else ""
    rows = db.execute(
        f"{SELECT_BODIES} WHERE n BETWEEN ? AND ? {wanted} ORDER BY n", (*bounds, *types)
    )
    return (entry for row in rows for entry in parse(path, *row))


def _has_usable_schema(db: sqlite3.Connection) -> bool:
    """SQLite's messages quote the schema, and Python fails on a message that is not UTF-8."""
    try:
        rows = db.execute("SELECT CAST(sql AS BLOB) FROM sqlite_master").fetchall()
    except UnicodeDecodeError:
        return False
    schema = b"".join(sql or b"" for (sql,) in rows)
    return schema.isascii() and b"n INTEGER PRIMARY KEY" in schema


def _code(error: sqlite3.Error) -> str:
    return getattr(error, "sqlite_errorname", "")


def _not_a_log(path: Path) -> InputError:
    return InputError(
        f"{path}: not a faro-hw log, or its first bytes are damaged. {recovery_advice(path.parent)}"
    )
