"""Leaving people out of a segment, which still verifies.

A withheld record is replaced by its digest, which its salt keeps anyone from guessing. Only the
kinds of record listed here are shown, so a new kind is withheld until it is added.
"""

from collections.abc import Collection, Iterator

from faro_common.errors import InputError
from faro_common.names import name_key
from faro_hw.audit.log.chain import Head, digest_of
from faro_hw.audit.log.restores import RestoreProof
from faro_hw.audit.log.segment import Progress, Redaction, Row, Segment, no_progress
from faro_hw.audit.verify.verifier import require_verified
from faro_hw.game.book.entries import DealFollowed
from faro_hw.records.format import facts
from faro_hw.records.format.entries import Entry, decode
from faro_hw.records.format.values import BoxReport, Sighted

_IMPERSONAL = (
    facts.Public,
    facts.LogOpened,
    facts.LogRestored,
    facts.PicturesPruned,
    facts.ServiceStarted,
    facts.SetupChanged,
    facts.PartChanged,
    facts.ModeSet,
    facts.MotionSeen,
    facts.FaceForgotten,
    facts.ObservationsLost,
    facts.Reconciled,
    facts.PackReady,
    facts.BoxCleared,
    facts.BettingClosed,
    facts.RankWanted,
    facts.DealFiled,
    Sighted,
    BoxReport,
)


def redacted(segment: Segment, player: str | None, progress: Progress = no_progress) -> Segment:
    """With None, every name and bet is left out.

    The whole is verified first, since a fault among the withheld records could not be found later.
    """
    require_verified(segment, progress)
    if player is None:
        return _Redacted(segment, Redaction(player=None))
    names = (_player_in(entry.record) for entry in segment.entries(("booked", "player_carried")))
    name = next((name for name in names if name and name_key(name) == name_key(player)), None)
    if name is None:
        raise InputError(
            f"Nobody called {player!r} is in the bet book of those deals. "
            "`faro-hw audit show` lists a deal's players."
        )
    return _Redacted(segment, Redaction(player=name))


class _Redacted:
    def __init__(self, whole: Segment, redaction: Redaction) -> None:
        self._whole, self._player = whole, redaction.player
        self.redaction: Redaction | None = redaction
        self.path, self.log_id, self.public_key = whole.path, whole.log_id, whole.public_key
        self.format, self.first, self.last = whole.format, whole.first, whole.last
        self.previous_hash, self.tip = whole.previous_hash, whole.tip

    def rows(self) -> Iterator[Row]:
        for row in self._whole.rows():
            entries = decode(row.body)
            if all(map(self._shows, entries)):
                yield row
            elif entries[0].salt:
                yield Row(row.hash, b"", digest=digest_of(row.body))
            else:
                raise InputError(
                    f"Record {entries[0].n}, of deal {entries[0].deal}, names someone or holds a "
                    "bet, and cannot be left out: an earlier release wrote it, and its hash needs "
                    "its whole text. Choose later deals, or export these with their names."
                )

    def entries(self, types: Collection[str] = ()) -> Iterator[Entry]:
        return filter(self._shows, self._whole.entries(types))

    def heads(self) -> Iterator[Head]:
        return self._whole.heads()

    def file(self, sha256: str, kind: str) -> bytes | None:
        return self._whole.file(sha256, kind)

    def file_names(self) -> Iterator[str]:
        return self._whole.file_names()

    def restores(self) -> list[RestoreProof]:
        return self._whole.restores()

    def damage(self) -> None:
        """The whole has been verified."""

    def _shows(self, entry: Entry) -> bool:
        record = entry.record
        if isinstance(record, _IMPERSONAL):
            return True
        if entry.format == 1 and record == facts.DealerChanged(dealer=None):
            return True
        if self._player is None:
            return False
        if isinstance(record, facts.Booked) and isinstance(record.entry, DealFollowed):
            return True
        name = _player_in(record)
        return name is not None and name_key(name) == name_key(self._player)


def _player_in(record: facts.Record) -> str | None:
    if isinstance(record, facts.PlayerCarried):
        return record.player.name
    if isinstance(record, facts.Booked) and not isinstance(record.entry, DealFollowed):
        return record.entry.player
    return None
