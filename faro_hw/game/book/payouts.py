"""What the dealer takes and pays, ready for JSON. It holds names: keep it behind a sign-in."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from faro_hw.game.book.entries import BetAdjusted, BetSettled, Settlement
from faro_hw.game.book.state import Book
from faro_hw.game.money import NOTHING, money_text

_Line = BetSettled | BetAdjusted


def payouts(book: Book) -> dict[str, Any]:
    """This deal's settlements turn by turn, with the balances and the bets still open."""
    return {
        "bank": money_text(book.bank),
        "turns": turn_payouts(book, book.ledger),
        "players": [
            {
                "player": player.name,
                "present": player.present,
                "balance": money_text(player.balance),
                "staked": money_text(
                    _total(bet.stake for bet in book.open_bets if bet.player == player.name)
                ),
                "owes": money_text(max(-player.balance, NOTHING)),
            }
            for player in book.players
            if player.present or player.balance
        ],
        "open_bets": [
            {
                "bet": bet.id,
                "player": bet.player,
                "on": bet.on,
                "copper": bet.copper,
                "stake": money_text(bet.stake),
            }
            for bet in book.open_bets
        ],
    }


def turn_payouts(book: Book, entries: Sequence[_Line]) -> list[dict[str, Any]]:
    """These entries of the ledger by turn, with the bank's gain on each.

    What no turn decided (the hock, an early end) is under the turn None, last.
    """
    by_turn: defaultdict[int | None, list[_Line]] = defaultdict(list)
    for entry in entries:
        for turn, line in _lines_by_turn(entry):
            by_turn[turn].append(line)
    stakes = {bet.id: bet.stake for bet in book.bets}
    return [
        {
            "turn": turn,
            "suspect": book.outcome == "short" and turn is not None,
            "players": [
                _player_share(name, lines, stakes)
                for name in dict.fromkeys(one.player for one in lines)
            ],
            "bank": money_text(_total(line.to_bank for line in lines)),
        }
        for turn, lines in sorted(by_turn.items(), key=lambda item: (item[0] is None, item[0]))
    ]


def _player_share(name: str, lines: Sequence[_Line], stakes: dict[int, Decimal]) -> dict[str, Any]:
    """One player's part of a turn, in the order logged. `take` and `pay` leave adjustments out."""
    own = [line for line in lines if line.player == name]
    settled = [line for line in own if isinstance(line, BetSettled)]

    def bet(line: _Line) -> dict[str, Any]:
        stake = money_text(stakes[line.bet])
        fields = {"bet": line.bet, "on": line.on, "copper": line.copper, "stake": stake}
        if isinstance(line, BetSettled):
            return fields | _result_fields(line.settlement, line.settlement.net)
        return fields | {"was": _result(line.before)} | _result_fields(line.after, -line.to_bank)

    return {
        "player": name,
        "take": money_text(_total(line.to_bank for line in settled if line.to_bank > 0)),
        "pay": money_text(-_total(line.to_bank for line in settled if line.to_bank < 0)),
        "net": money_text(-_total(line.to_bank for line in own)),
        "bets": [bet(line) for line in own],
    }


def _lines_by_turn(entry: _Line) -> list[tuple[int | None, _Line]]:
    """An adjustment that moves a bet to another turn shows in both: undone here, settled there."""
    if isinstance(entry, BetSettled):
        return [(entry.settlement.turn, entry)]
    before, after = entry.before, entry.after
    returned = "returned" in (_result(before), _result(after))
    if before and after and before.turn != after.turn and not returned:
        return [
            (before.turn, replace(entry, after=None, to_bank=before.net)),
            (after.turn, replace(entry, before=None, to_bank=-after.net)),
        ]
    decisive = before if after is None or (before and after.result == "returned") else after
    return [(decisive.turn if decisive else None, entry)]


def _result(settlement: Settlement | None) -> str:
    return settlement.result if settlement else "open"


def _result_fields(settlement: Settlement | None, net: Decimal) -> dict[str, str]:
    reason = settlement.reason if settlement else "The turn no longer decides the bet."
    return {"result": _result(settlement), "net": money_text(net), "reason": reason}


def _total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, NOTHING)
