"""Reading an entry of format 1 as today's records. The stored bytes are never changed."""

from collections.abc import Iterator
from typing import Any

from faro_common.models import Frozen
from faro_hw.game.book.state import Book
from faro_hw.records.format import facts
from faro_hw.records.format.values import Operator

OLD_TYPE_NAMES = {"box_report": "felt", "motion_seen": "face_stirred"}
_NEW_TYPE_NAMES = {old: new for new, old in OLD_TYPE_NAMES.items()}
_CARRIED = ("deal", "seq", "setup", "mode", "present", "alerts", "observed", "face", "box_last")

_Json = dict[str, Any]


class _PrivatelyCarried(Frozen):
    operator: Operator | None
    book: Book
    stirred: bool


def upgraded(entry: _Json) -> Iterator[_Json]:
    """Format 1 put the whole working state into `deal_started`. Only its facts are kept.

    It logged no dealer, so each deal is taken to be dealt by whoever gave the command before it.
    """
    if "format" in entry:
        raise ValueError("its format is not known")
    record = _renamed(entry["record"])
    entry = entry | {"format": 1, "salt": None, "record": record}
    if record["type"] != "deal_started":
        yield entry
        if record["type"] == "deal_ended" and not record.get("revised"):
            yield entry | {"seq": None, "record": facts.DealerChanged(dealer=None)}
        return
    stored = record["carried"]
    carried = {name: stored[name] for name in _CARRIED}
    carried["waiting"] = list(map(_renamed, stored["waiting"]))
    yield entry | {"record": record | {"carried": carried}}
    private = _PrivatelyCarried(**{name: stored[name] for name in _PrivatelyCarried.model_fields})
    motion = [facts.MotionSeen()] if private.stirred else []
    dealer = facts.DealerChanged(dealer=private.operator)
    for added in (*facts.private_opening(private.operator, private.book), *motion, dealer):
        yield entry | {"seq": None, "record": added}


def _renamed(record: _Json) -> _Json:
    return record | {"type": _NEW_TYPE_NAMES.get(record["type"], record["type"])}
