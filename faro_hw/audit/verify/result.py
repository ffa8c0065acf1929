"""What verification found."""

from dataclasses import dataclass, field

from faro_hw.audit.log.chain import Head, fingerprint
from faro_hw.audit.log.segment import Redaction, deals_text


class Fault(Exception):
    """The first thing found wrong. `record` is None when no one record is to blame."""

    def __init__(self, record: int | None, why: str) -> None:
        super().__init__(why if record is None else f"Record {record}: {why}")
        self.record = record


@dataclass
class Verification:
    """The counts go as far as verification got."""

    log_id: str
    public_key: str
    key_given: bool
    fault: Fault | None = None
    records: int = 0
    signatures: int = 0
    files: int = 0
    first_deal: int = 0
    last_deal: int = 0
    left_open: bool = False
    pruned_through: int = 0
    """Not 0 if pictures were absent because they have been pruned."""
    redaction: Redaction | None = None
    withheld: int = 0
    end: Head | None = None
    notes: list[str] = field(default_factory=list)

    def failure(self) -> str:
        is_in_a_deal = self.last_deal and self.fault and self.fault.record
        stopped = f" Verification stopped in deal {self.last_deal}." if is_in_a_deal else ""
        return f"{self.fault}{stopped}"

    def lines(self) -> list[str]:
        """The finding, then what a reader should know about it."""
        if self.fault:
            return [f"FAILED. {self.failure()}"]
        lines = [
            f"Verified {deals_text(self.first_deal, self.last_deal)} of log {self.log_id}: "
            f"{self.records:,} records, {self.signatures:,} signatures, "
            f"{self.files:,} pictures and decks."
        ]
        if self.end:
            ending = f"It ends at record {self.end.record}, {fingerprint(self.end.hash)}"
            lines.append(
                ending + (f", with deal {self.last_deal} open." if self.left_open else ".")
            )
        if self.redaction:
            lines.append(self._redaction_text(self.redaction.player))
        if self.pruned_through:
            lines.append(f"Pictures through deal {self.pruned_through} have been pruned.")
        if self.key_given:
            lines.append(f"It is signed with the key that you gave, {self.public_key}.")
        else:
            lines.append(
                f"This trusted the key that came with the log, {self.public_key}. "
                "To know that it is the table's own, verify with --key."
            )
        return lines + self.notes

    def _redaction_text(self, player: str | None) -> str:
        checked = (
            "No bet or payout was checked."
            if player is None
            else f"The bets shown for {player} were paid by the rules."
        )
        return (
            f"{self.withheld:,} records are left out. None is a card, a turn or a correction, "
            f"and nothing else is known of them. {checked}"
        )
