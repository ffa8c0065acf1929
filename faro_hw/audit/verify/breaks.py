"""The breaks that restores left in a log: which key signs where, and what each says was lost."""

from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from faro_hw.audit.log import keys
from faro_hw.audit.log.chain import Head, link
from faro_hw.audit.log.restores import RestoreProof
from faro_hw.audit.log.segment import Segment
from faro_hw.audit.verify.result import Fault
from faro_hw.audit.wording import restore_text, time_text
from faro_hw.records.format.entries import Entry, decode
from faro_hw.records.format.facts import LogRestored


@dataclass(frozen=True)
class Break:
    head: Head
    time: str
    restored: LogRestored
    key_before: Ed25519PublicKey

    def __str__(self) -> str:
        return f"A restore was logged at record {self.head.record}, {time_text(self.time)}"


class Breaks:
    """Each is checked with the key after it, so the newest key vouches for those before."""

    def __init__(self, segment: Segment, given: Ed25519PublicKey | None) -> None:
        try:
            self.key = key = keys.public_from_hex(segment.public_key)
        except ValueError as error:
            raise Fault(None, "The key that came with the log is damaged.") from error
        self.all: list[Break] = []
        for proof in reversed(segment.restores()):
            self.all.insert(0, _checked(proof, segment.log_id, key))
            key = self.all[0].key_before
        if given and given not in self.keys():
            raise Fault(
                None,
                f"The log came with the key {keys.public_hex(self.key)}, not the one that you "
                "gave. Either it has been signed anew, or it is another table's.",
            )
        self._segment = segment
        self._by_record = {each.head.record: each for each in self.all}
        self._given_up: Break | None = None
        """Where the key that was given stopped signing. Anyone could have written what follows."""
        if given and given != self.key:
            self._given_up = [each for each in self.all if each.key_before == given][-1]
        self._lacking_files = {deal for each in self.all for deal in _deals_lacking_files(each)}

    def keys(self) -> list[Ed25519PublicKey]:
        return [self.key, *(each.key_before for each in self.all)]

    def key_at(self, record: int) -> Ed25519PublicKey:
        return next((each.key_before for each in self.all if record < each.head.record), self.key)

    def that_lost(self, head: Head) -> Break | None:
        """The restore that went back to before this head, which is then no part of the log."""
        passed = (each for each in self.all if each.head.record <= head.record)
        return next((each for each in passed if head.seq < each.restored.seq), None)

    def follow(self, entry: Entry, record_hash: str) -> None:
        known = self._by_record.get(entry.n)
        is_as_proved = known is not None and known.head.hash == record_hash
        if not is_as_proved and (known or isinstance(entry.record, LogRestored)):
            raise Fault(entry.n, "a restore is logged here, and its proof is missing or differs.")

    def lost_files_of(self, deal: int) -> bool:
        return deal in self._lacking_files

    def conclude(self, *, files_absent: bool) -> list[str]:
        changed = self._given_up
        if changed and (files_absent or changed.head.record <= self._segment.last):
            raise Fault(
                None,
                f"{changed}, under a new key. The records before it are signed with the key "
                "that you gave, but that key cannot vouch for the restore or for what follows. "
                f"Ask the owner whether {keys.public_hex(self.key)} is the table's key now, "
                "and verify with that.",
            )
        return [f"{each}. {restore_text(each.restored)}" for each in self.all]


def _checked(proof: RestoreProof, log_id: str, key: Ed25519PublicKey) -> Break:
    head = proof.head
    try:
        body = proof.entry.encode()
        entry = decode(body)[0]
        restored = entry.record
        stands_on = (log_id, entry.n, link(proof.previous_hash, body))
        is_signed = (head.log_id, head.record, head.hash) == stands_on and head.is_signed_by(key)
        if is_signed and isinstance(restored, LogRestored):
            before = restored.previous_key
            return Break(
                head, entry.time, restored, keys.public_from_hex(before) if before else key
            )
    except ValueError:
        pass
    raise Fault(head.record, "the restore that is logged here is not signed with the log's key.")


def _deals_lacking_files(each: Break) -> tuple[int, ...]:
    """The next deal opens by naming the last pictures of the one before."""
    deals = each.restored.deals_lacking_files
    return (*deals, each.restored.deal + 1) if each.head.deal in deals else deals
