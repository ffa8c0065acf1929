"""Writing a bundle, which replaces an earlier one only if nothing is lost by that."""

from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path

from faro_common.errors import InputError
from faro_common.files import atomic_write
from faro_hw.audit.backup.overwriting import is_bundle, require_replaceable
from faro_hw.audit.log.bundle import Bundle, open_bundle, write_bundle
from faro_hw.audit.log.segment import Progress, Segment, no_progress
from faro_hw.audit.verify.result import Fault, Verification
from faro_hw.audit.verify.verifier import verify


def export_bundle(segment: Segment, out: Path, progress: Progress = no_progress) -> Verification:
    """Returns what verifying it found. One that fails is written too, since it is evidence."""
    require_replaceable(out, unless_bundle=True)
    with atomic_write(out) as draft:
        write_bundle(segment, draft, progress)
        with open_bundle(draft) as new:
            verdict = verify(new, progress=progress)
            if not verdict.fault and (damage := segment.damage()):
                verdict.fault = Fault(None, damage)
            if is_bundle(out) and (verdict.fault or not _holds_all_of(new, out)):
                raise InputError(
                    f"{out}: it is a bundle with records or pictures that the new one would lack, "
                    "and may be their only copy. Give another name."
                )
    return verdict


def _holds_all_of(new: Bundle, earlier: Path) -> bool:
    with suppress(InputError), open_bundle(earlier) as old:
        shows_as_much = new.redaction in (None, old.redaction)
        if shows_as_much and new.first <= old.first <= old.last <= new.last:
            same_end = islice(new.rows(), old.last - new.first, old.last - new.first + 1)
            old_end = deque(old.rows(), maxlen=1)
            has_records = [row.hash for row in old_end] == [row.hash for row in same_end]
            return has_records and set(old.file_names()) <= set(new.file_names())
    return False
