"""Turning a request to the bet book into entries, or refusing it.

Verification replays `grant`, so it must go on granting whatever an earlier release did. A new
restriction belongs in `require_room`, or in the table's command.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import reduce

from faro_common.cards import Card
from faro_common.errors import InputError
from faro_common.names import normalized_name
from faro_hw.game.bets import Bet, parse_bet
from faro_hw.game.book import entries, requests
from faro_hw.game.book.entries import BookedBet, BookEntry, Player
from faro_hw.game.book.requests import Refused, Request
from faro_hw.game.book.settling import settle
from faro_hw.game.book.state import Book, fold
from faro_hw.game.deal import Outcome, unseen_ranks
from faro_hw.game.money import CENT, MAX_AMOUNT, can_be_made, is_amount, money_text
from faro_hw.game.rules import HouseRules
from faro_hw.game.settling import why_refused

MAX_NAME_CHARS = 40
MAX_PLAYERS = 50
MAX_OPEN_BETS = 200
MAX_BETS_A_DEAL = 2000


def grant(
    book: Book,
    request: Request,
    cards: Sequence[Card],
    rules: HouseRules,
    betting_open: bool,
    outcome: Outcome | None = None,
) -> tuple[BookEntry, ...]:
    """The entries that carry out the request. Raises `Refused` with the reason.

    Give the deal's `outcome`, since a book with no players does not track the deal itself.
    """
    match request:
        case requests.Join():
            return (_join(book, request.player),)
        case requests.Buy():
            return (_buy(book, request),)
        case requests.CashOut():
            return (_cash_out(book, request),)
        case requests.Leave():
            return _leave(book, _seated_player(book, request.player), betting_open)
        case _:
            _require_betting(outcome or book.outcome, betting_open)
            # The book has not yet seen the soda, or the deal so far if it was empty until now.
            due = settle(book, cards, rules, None)
            book = reduce(fold, due, book)
            _require_no_undone_turn(book)
            if isinstance(request, requests.Place):
                return (*due, _place(book, request, rules))
            return (*due, _alter(book, request, rules))


def take_back(book: Book, bets: Iterable[BookedBet]) -> list[entries.BetTakenBack]:
    return [entries.BetTakenBack(bet.id, bet.player, bet.stake, _moment(book, bet)) for bet in bets]


def require_room(book: Book, granted: Sequence[BookEntry]) -> None:
    """The software's own limits, which are no part of the game."""
    for entry in granted:
        if isinstance(entry, entries.PlayerJoined):
            # These two zero-width joiners are not printable, but Persian and emoji use them.
            letters = entry.player.replace("\u200c", "").replace("\u200d", "")
            if len(entry.player) > MAX_NAME_CHARS or not (
                letters.strip() and letters.isprintable()
            ):
                raise Refused(f"A player's name is 1 to {MAX_NAME_CHARS} printable characters.")
            if sum(player.present for player in book.players) >= MAX_PLAYERS:
                raise Refused(f"The table is full at {MAX_PLAYERS} players. One must leave first.")
        elif isinstance(entry, entries.BetPlaced) and (
            len(book.open_bets) >= MAX_OPEN_BETS or len(book.bets) >= MAX_BETS_A_DEAL
        ):
            raise Refused(
                f"The book is full: it holds {MAX_OPEN_BETS} open bets, "
                f"and {MAX_BETS_A_DEAL} a deal."
            )


def _join(book: Book, typed_name: str) -> entries.PlayerJoined:
    name = normalized_name(typed_name)
    known = book.player(name)
    if known and known.present:
        raise Refused(f"{known.name} is already at the table. Give a newcomer another name.")
    return entries.PlayerJoined(known.name if known else name)


def _buy(book: Book, request: requests.Buy) -> entries.ChecksBought:
    player, amount = _known_player(book, request.player), _checked_amount(request.amount)
    if not player.present and amount > -player.balance:
        raise Refused(f"{player.name} has left, and can only pay off a debt. Join again to buy.")
    return entries.ChecksBought(player.name, amount)


def _cash_out(book: Book, request: requests.CashOut) -> entries.CashedOut:
    player = _known_player(book, request.player)
    amount = player.balance if request.amount is None else _checked_amount(request.amount)
    if not 0 < amount <= player.balance:
        raise Refused(f"{_balance_text(player)}, so that cannot be cashed out.")
    return entries.CashedOut(player.name, amount)


def _leave(book: Book, player: Player, betting_open: bool) -> tuple[BookEntry, ...]:
    bets = [bet for bet in book.open_bets if bet.player == player.name]
    if bets and not betting_open:
        raise Refused(f"{player.name} has bets down and betting is closed. Wait for it to open.")
    if bets:
        _require_no_undone_turn(book)
    checks = player.balance + sum(bet.stake for bet in bets)
    return (
        *take_back(book, bets),
        *([entries.CashedOut(player.name, checks)] if checks > 0 else []),
        entries.PlayerLeft(player.name),
    )


def _place(book: Book, request: requests.Place, rules: HouseRules) -> entries.BetPlaced:
    player, stake = _seated_player(book, request.player), _checked_amount(request.stake)
    bet = _accepted_bet(book, request.on, request.copper, stake, rules)
    if not can_be_made(stake, rules.check_values):
        checks = ", ".join(map(money_text, rules.check_values))
        raise Refused(f"A stake of {money_text(stake)} cannot be made up from checks of {checks}.")
    if stake > player.balance:
        raise Refused(f"{_balance_text(player)}, so a stake of {money_text(stake)} is not covered.")
    moment = _moment(book)
    return entries.BetPlaced(book.next_bet_id, player.name, stake, bet.on, bet.copper, moment)


def _alter(
    book: Book, request: requests.Move | requests.Copper | requests.TakeBack, rules: HouseRules
) -> entries.BetChanged | entries.BetTakenBack:
    booked = next((bet for bet in book.bets if bet.id == request.bet), None)
    if booked is None:
        raise Refused(f"There is no bet {request.bet} in this deal.")
    if booked.settlement:
        raise Refused(f"Bet {booked.id} is no longer open. {booked.settlement.reason}")
    if isinstance(request, requests.TakeBack):
        return take_back(book, [booked])[0]
    if isinstance(request, requests.Move):
        bet = _accepted_bet(book, request.on, booked.copper, booked.stake, rules)
    else:
        bet = _accepted_bet(book, booked.on, request.copper, None, rules)
    if (bet.on, bet.copper) == (booked.on, booked.copper):
        raise Refused(f"Bet {booked.id} already lies that way.")
    return entries.BetChanged(booked.id, booked.player, bet.on, bet.copper, _moment(book, booked))


def _accepted_bet(
    book: Book, on: str, copper: bool, stake: Decimal | None, rules: HouseRules
) -> Bet:
    """The bet, if the house takes it now. With `stake` None, the limits are not checked."""
    try:
        bet = parse_bet(on, copper)
    except InputError as error:
        raise Refused(str(error)) from error
    if reason := why_refused(bet, book.cards, book.first_turn_after(_moment(book)), rules):
        raise Refused(reason)
    if stake is not None:
        left = Counter(unseen_ranks(book.cards))
        on_cases = bool(bet.ranks) and all(left[rank] <= 1 for rank in bet.ranks)
        name, limit = "table limit", rules.table_limit
        if on_cases and rules.case_limit < limit:
            name, limit = "case limit", rules.case_limit
        if stake > limit:
            raise Refused(f"{money_text(stake)} is over the {name} of {money_text(limit)}.")
    return bet


def _require_betting(outcome: Outcome | None, betting_open: bool) -> None:
    if outcome:
        raise Refused("Too late: the deal has ended. Bets are taken when a new pack is ready.")
    if not betting_open:
        raise Refused("Too late: betting is closed. It opens when a winner or a new soda shows.")


def _require_no_undone_turn(book: Book) -> None:
    if max(len(book.cards), 1) <= 2 * book.last_turn_begun < len(book.moments):
        raise Refused(
            f"Too late: turn {book.last_turn_begun} was undone, but its cards have been "
            "seen. Betting opens when its winner is in again."
        )


def _moment(book: Book, bet: BookedBet | None = None) -> int:
    """The moment of the latest card, but never earlier than the bet's last change."""
    showing = book.moments[len(book.cards) - 1] if book.cards else 1
    return max(showing, bet.stances[-1].moment) if bet else showing


def _known_player(book: Book, name: str) -> Player:
    player = book.player(normalized_name(name))
    if player is None:
        raise Refused(f"Nobody called {name[:MAX_NAME_CHARS]!r} has joined the table.")
    return player


def _seated_player(book: Book, name: str) -> Player:
    player = _known_player(book, name)
    if not player.present:
        raise Refused(f"{player.name} has left the table, and must join again first.")
    return player


def _checked_amount(value: Decimal) -> Decimal:
    if not is_amount(value):
        raise Refused(f"An amount is in whole cents, from {CENT} to {MAX_AMOUNT}.")
    return value.quantize(CENT)


def _balance_text(player: Player) -> str:
    if player.balance < 0:
        return f"{player.name} owes {money_text(-player.balance)}"
    return f"{player.name} has {money_text(player.balance)} in checks"
