"""What the dealer takes and pays, ready for JSON. It holds names: keep it behind a sign-in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from faro_hw.game.book.entries import BetAdjusted, BetSettled, BookedBet, Player, Settlement
from faro_hw.game.book.state import Book
from faro_hw.game.deal import Outcome
from faro_hw.game.money import NOTHING, money_text

_Line = BetSettled | BetAdjusted


def payouts(book: Book) -> dict[str, Any]:
    """This deal's settlements turn by turn, with the balances and the bets still open."""
    open_bets = book.open_bets
    return {
        "turns": turn_payouts(book, book.ledger),
        "players": [player_sheet(*each) for each in players_shown(book.players, open_bets)],
        "open_bets": [open_bet_sheet(bet) for bet in open_bets],
    }


def players_shown(
    players: Iterable[Player], open_bets: Iterable[BookedBet]
) -> list[tuple[Player, Decimal]]:
    """Those who are seated, owe or are owed, each with what they have on the layout."""
    staked: defaultdict[str, Decimal] = defaultdict(lambda: NOTHING)
    for bet in open_bets:
        staked[bet.player] += bet.stake
    return [(player, staked[player.name]) for player in players if player.present or player.balance]


def player_sheet(player: Player, staked: Decimal) -> dict[str, Any]:
    return {
        "player": player.name,
        "present": player.present,
        "balance": money_text(player.balance),
        "staked": money_text(staked),
        "carried_over": money_text(player.carried_over),
        "owes": money_text(max(-player.balance, NOTHING)),
    }


def open_bet_sheet(bet: BookedBet) -> dict[str, Any]:
    return {
        "bet": bet.id,
        "player": bet.player,
        "on": bet.on,
        "copper": bet.copper,
        "stake": money_text(bet.stake),
    }


def turn_payouts(book: Book, entries: Sequence[_Line]) -> list[dict[str, Any]]:
    """These entries of the ledger by turn, with the bank's gain on each."""
    return [turn_sheet(*each, book.outcome) for each in turns_settled(book, entries)]


def turns_settled(
    book: Book, entries: Sequence[_Line]
) -> list[tuple[int | None, list[_Line], dict[int, Decimal]]]:
    """Each turn in these entries of the ledger, with its lines and their stakes by bet.

    What no turn decided (the hock, an early end) is under the turn None, last.
    """
    by_turn: defaultdict[int | None, list[_Line]] = defaultdict(list)
    for entry in entries:
        for turn, line in _lines_by_turn(entry):
            by_turn[turn].append(line)
    stakes = {bet.id: bet.stake for bet in book.bets}
    return [
        (turn, lines, {line.bet: stakes[line.bet] for line in lines})
        for turn, lines in sorted(by_turn.items(), key=lambda item: (item[0] is None, item[0]))
    ]


def turn_sheet(
    turn: int | None, lines: Sequence[_Line], stakes: Mapping[int, Decimal], outcome: Outcome | None
) -> dict[str, Any]:
    by_player: defaultdict[str, list[_Line]] = defaultdict(list)
    for line in lines:
        by_player[line.player].append(line)
    return {
        "turn": turn,
        "suspect": outcome == "short" and turn is not None,
        "players": [_player_share(name, own, stakes) for name, own in by_player.items()],
        "bank": money_text(_total(line.to_bank for line in lines)),
    }


def _player_share(name: str, own: Sequence[_Line], stakes: Mapping[int, Decimal]) -> dict[str, Any]:
    """One player's part of a turn, in the order logged. `take` and `pay` leave adjustments out."""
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
