"""Records in words, for the report, the terminal and verification's findings."""

from collections.abc import Sequence
from typing import assert_never

from faro_common.cards import Card
from faro_common.time_zones import local_time
from faro_hw.game.book import entries
from faro_hw.game.deal import Outcome, Turn
from faro_hw.game.money import money_text
from faro_hw.records.format import commands, facts
from faro_hw.records.format.values import Operator

_MAX_LISTED = 20
_REMEDIES = {
    "name_card": "named the card",
    "no_card": "said that no card was pulled",
    "pushed_back": "said that the card was pushed back",
    "earlier_wrong": "said that an earlier card was wrong, and was really",
    "missed_cards": "keyed in the missed cards",
    "carry_on": "carried on",
}
_SIGN_OUTS = {
    "asked": "signs out",
    "expired": "is signed out after 12 hours",
    "revoked": "is signed out, since their account has changed",
    "crowded_out": "is signed out of the oldest of too many devices",
}
_MOVEMENTS = {"fill": "Fill", "credit": "Credit", "cash_in": "Cash taken", "cash_out": "Cash paid"}


def printable(text: str) -> str:
    """With control characters replaced, so that the text is safe on a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def time_text(time: str, zone: str | None = "UTC") -> str:
    """With None, in this machine's zone."""
    return f"{local_time(time, zone):%Y-%m-%d %H:%M:%S %Z}"


def clock_text(time: str, zone: str | None) -> str:
    return f"{local_time(time, zone):%H:%M:%S}"


def code_text(code: str) -> str:
    return code.replace("_", " ")


def operator_text(operator: Operator) -> str:
    """A redacted bundle has an operator's badge alone."""
    return (
        f"{operator.name} (badge {operator.badge})" if operator.name else f"badge {operator.badge}"
    )


def dealer_text(dealer: Operator | None) -> str:
    return operator_text(dealer) if dealer else "nobody signed in"


def staff_text(record: facts.Record) -> str | None:
    """Who came, went, dealt or changed something. None for any other record."""
    match record:
        case facts.DealerChanged(dealer=None):
            return "Nobody is dealing."
        case facts.DealerChanged():
            return f"{dealer_text(record.dealer)} takes over as dealer."
        case facts.SignedIn():
            return f"{operator_text(record.operator)} signs in from {record.device}."
        case facts.SignedOut():
            return f"{operator_text(record.operator)} {_SIGN_OUTS[record.cause]}."
        case facts.LockedOut():
            who = operator_text(record.operator) if record.operator else "that device"
            return f"After wrong PINs from {record.device}, {who} must wait {record.wait_s} s."
        case facts.SettingsChanged():
            return _settings_text(record)
    return None


def evening_text(record: facts.Record) -> str | None:
    match record:
        case facts.EveningOpened():
            return "An evening opens."
        case facts.EveningClosed():
            return (
                f"The evening closes. By the book, the bank won {money_text(record.evening.book)}."
            )
        case facts.BankCounted():
            stacks = (f"{stack.number} of {money_text(stack.value)}" for stack in record.checks)
            return f"The {record.kind} count: {', '.join(stacks)}."
        case facts.MoneyMoved():
            return f"{_MOVEMENTS[record.kind]}: {money_text(record.amount)}."
    return None


def restore_text(restored: facts.LogRestored) -> str:
    lost = restored.records_lost
    if lost is None:
        parts = ["If the table had logged more than that, it is lost."]
    else:
        parts = [f"Records lost: {lost:,}." if lost else "No record was lost."]
    if deals := restored.deals_lacking_files:
        listed = ", ".join(map(str, deals[:_MAX_LISTED])) + ", ..." * (len(deals) > _MAX_LISTED)
        parts.append(f"A picture or deck file is lost from deal{'s' * (len(deals) > 1)} {listed}.")
    if restored.previous_key:
        parts.append(f"The key {restored.previous_key} was lost, and a new one signs from here.")
    return " ".join(parts)


def turn_text(turn: Turn) -> str:
    if turn.doublet:
        return f"{turn.loser} and {turn.winner}: a doublet."
    return f"{turn.loser} loses, {turn.winner} wins."


def ending_text(outcome: Outcome | None, missing: Sequence[Card]) -> str:
    if outcome == "short":
        return f"Short, so its turns are suspect. Never seen: {' '.join(missing)}."
    return f"{(outcome or 'still open').capitalize()}."


def correction_text(change: facts.Corrected) -> str:
    if change.before and change.after:
        what = f"changed from {change.before} to {change.after}"
    else:
        what = f"{change.after} inserted" if change.after else f"{change.before} removed"
    return f"Card {change.position}: {what} ({code_text(change.reason)})."


def command_text(command: commands.Command) -> str | None:
    """None for a command whose effect is shown in a list of its own, such as the bet book."""
    match action := command.action:
        case commands.Resolve():
            did = " ".join((_REMEDIES[action.remedy], *action.cards))
        case commands.EndDeal():
            did = "ended the deal"
        case commands.NewDeal():
            did = "asked for a new deal"
        case commands.Void():
            did = f"voided the deal ({code_text(action.reason)})"
        case commands.SetMode():
            did = f"set the table to {action.mode}"
        case _:
            return None
    return f"{operator_text(command.operator)} {did}."


def bet_text(on: str, copper: bool) -> str:
    return f"{on}, coppered" if copper else on


def booking_text(entry: entries.BookEntry) -> str:
    match entry:
        case entries.PlayerJoined():
            return f"{entry.player} joins."
        case entries.PlayerLeft():
            return f"{entry.player} leaves."
        case entries.ChecksBought():
            return f"{entry.player} buys {money_text(entry.amount)} in checks."
        case entries.CashedOut():
            return f"{entry.player} cashes out {money_text(entry.amount)}."
        case entries.BetPlaced():
            bet = bet_text(entry.on, entry.copper)
            return f"Bet {entry.bet}: {entry.player} puts {money_text(entry.stake)} on {bet}."
        case entries.BetChanged():
            bet = bet_text(entry.on, entry.copper)
            return f"Bet {entry.bet}: {entry.player} changes it to {bet}."
        case entries.BetTakenBack():
            return f"Bet {entry.bet}: {entry.player} takes back {money_text(entry.stake)}."
        case entries.BetSettled():
            return f"Bet {entry.bet} of {entry.player}: {_settlement_text(entry.settlement)}."
        case entries.BetAdjusted():
            was, now = _settlement_text(entry.before), _settlement_text(entry.after)
            return f"Bet {entry.bet} of {entry.player}: was {was}; corrected to {now}."
        case entries.DebtRecorded():
            return f"{entry.player} owes {money_text(entry.owes)}."
        case entries.DealFollowed():
            return f"The book follows the deal to card {entry.kept + len(entry.cards)}."
        case _:
            assert_never(entry)


def _settings_text(change: facts.SettingsChanged) -> str:
    def difference(name: str) -> str:
        was, now = change.before.get(name), change.after.get(name)
        if was is None or now is None:
            return f"{name} is {now}" if now else f"{name} is removed, and was {was}"
        return f"{name} was {was}, and is {now}"

    names = (n for n in change.before | change.after if change.before.get(n) != change.after.get(n))
    by = f", by {operator_text(change.operator)}" if change.operator else ""
    return f"{change.subject.capitalize()}{by}: {'; '.join(map(difference, names))}."


def _settlement_text(settlement: entries.Settlement | None) -> str:
    if settlement is None:
        return "open"
    when = f" on turn {settlement.turn}" if settlement.turn else ""
    return f"{settlement.result}{when}, net {money_text(settlement.net)}"
