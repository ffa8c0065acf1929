"""The chain of hashes and its signed heads. docs/integrators/audit-format.md specifies them."""

import base64
import hashlib
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import TypeAdapter

from faro_hw.records.format import facts

BEFORE_FIRST = "0" * 64

CHECKPOINTED = (
    facts.TurnDecided,
    facts.AlertRaised,
    facts.AlertCleared,
    facts.Corrected,
    facts.DealStarted,
    facts.DealEnded,
    facts.EveningClosed,
    facts.PicturesPruned,
    facts.LogRestored,
)

Mark = Literal["checkpoint", "deal", "tip"]

# A quotation mark inside a JSON string is escaped, so a typed name can never match these.
_SALTED = b'"salt":"'
_NAMED_FILE = re.compile(rb'"(picture|deck)":"([0-9a-f]{64})"')


@dataclass(frozen=True)
class Head:
    """A signature that covers the log up to one record.

    A `checkpoint` is published. A `deal` head is on the last record before the next deal starts.
    The one `tip` is on the newest record, and each write replaces it. The mark is signed, so that
    a log or a bundle cannot be cut back to an earlier head and passed off as whole.
    """

    log_id: str
    mark: Mark
    record: int
    hash: str
    deal: int
    seq: int
    since: int
    """The record of the head before this one, so that no head can be dropped unnoticed."""
    pruned: int
    """The last deal whose pictures have been pruned, or 0."""
    signature: str = ""

    def signed(self, key: Ed25519PrivateKey) -> "Head":
        return replace(self, signature=key.sign(self._message()).hex())

    def is_signed_by(self, key: Ed25519PublicKey) -> bool:
        try:
            signature = bytes.fromhex(self.signature)
            key.verify(signature, self._message())
        except (InvalidSignature, ValueError, TypeError):
            return False
        return signature.hex() == self.signature

    def payload(self) -> dict[str, Any]:
        return vars(self) | {"fingerprint": fingerprint(self.hash)}

    def _message(self) -> bytes:
        return (
            f"faro-hw head 1 {self.log_id} {self.mark} {self.record} {self.hash} "
            f"{self.deal} {self.seq} {self.since} {self.pruned}"
        ).encode()


HEAD_JSON = TypeAdapter(Head)


def link(previous_hash: str, body: bytes) -> str:
    """An entry's hash. Only a salted entry is linked by its digest, so no other can be withheld."""
    if _SALTED in body:
        return link_digest(previous_hash, digest_of(body))
    return hashlib.sha256(previous_hash.encode() + body).hexdigest()


def link_digest(previous_hash: str, digest: str) -> str:
    return hashlib.sha256((previous_hash + digest).encode()).hexdigest()


def digest_of(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def fingerprint(record_hash: str) -> str:
    """The first 80 bits, short enough to photograph and too long to forge."""
    letters = base64.b32encode(bytes.fromhex(record_hash[:20])).decode()
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def named_files(body: bytes) -> dict[str, str]:
    """The SHA-256 of each file that a record names, with its kind: picture or deck."""
    return {sha256.decode(): kind.decode() for kind, sha256 in _NAMED_FILE.findall(body)}
