"""Verifying and exporting in a line, and the ways in which a log or a bundle can be altered."""

import sqlite3
import zipfile
from contextlib import closing, contextmanager

from faro_hw.audit.log.bundle import open_bundle, write_bundle
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import log_segment
from faro_hw.audit.log.writer import Log
from faro_hw.audit.verify.verifier import Against, verify
from faro_hw.records.fold import apply


@contextmanager
def segment_of(path, deals=None):
    if path.is_dir():
        with closing(LogReader(path)) as reader, log_segment(reader, deals) as segment:
            yield segment
    else:
        with open_bundle(path) as bundle:
            yield bundle


def verdict_on(path, **against):
    with segment_of(path) as segment:
        return verify(segment, Against(**against))


def export(data, out, deals=None):
    with segment_of(data, deals) as segment:
        write_bundle(segment, out)
    return out


def entries_of(path):
    with segment_of(path) as segment:
        return list(segment.entries())


def sql(data, statement, *values):
    """As someone with the file and an SQLite shell, who first drops the triggers."""
    with closing(sqlite3.connect(data / "log.sqlite3")) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.executescript("DROP TRIGGER IF EXISTS no_update; DROP TRIGGER IF EXISTS no_delete")
        return db.execute(statement, values).fetchall()


def members_of(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(out, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out


def sign_on(data, records):
    """As someone who holds the key, and can log whatever they like."""
    with closing(Log(data, "main")) as log:
        state, steps = log.resume(), []
        for record in records:
            state = apply(state, record)
            steps.append((record, state))
        return log.append(steps, {})
