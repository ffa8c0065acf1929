"""The badge numbers that a log shows to have been used, whatever became of the operators' file."""

from contextlib import closing
from pathlib import Path

from faro_hw.audit.log import database, folder
from faro_hw.audit.log.reader import LogReader

_MARGIN, _STEP = 50, 100
_QUERY = """SELECT coalesce(json_extract(body, '$.record.command.operator.badge'),
                            json_extract(body, '$.record.operator.badge')),
                   type = 'log_restored' AND json_extract(body, '$.record.records_lost') IS NOT 0
            FROM records
            WHERE type IN ('commanded', 'signed_in', 'log_restored') AND json_valid(body)
            ORDER BY n"""


def last_badge_used(data: Path) -> int:
    """Where a restore lost records, it goes on to a hundred that they cannot have reached."""
    if not database.has_content(data / folder.LOG_FILE):
        return 0
    last = 0
    with closing(LogReader(data)) as reader, reader.snapshot() as db:
        for badge, lost_records in db.execute(_QUERY):
            if lost_records:
                last = ((last + _MARGIN) // _STEP + 1) * _STEP
            elif isinstance(badge, int):
                last = max(last, badge)
    return last
