"""Settled bets as text for a person: each bet with its rule, then each player's total."""

import textwrap
from collections.abc import Iterator, Sequence
from decimal import Decimal

from rich.cells import cell_len

from faro_hw.audit.wording import bet_text, printable
from faro_hw.game.money import NOTHING, money_text
from faro_hw.game.rules import HouseRules
from faro_hw.settle.wagers import Played

_BET_COLUMNS = ("Player", "On", "Stake", "From", "Result", "Turn", "Net")
_NUMERIC_COLUMNS = ("Stake", "From", "Turn", "Net")
_GAP = "  "
_INDENT = "    "


def bets_table(played: Sequence[Played], rules: HouseRules, width: int | None) -> Iterator[str]:
    """The lines. Where they would pass `width`, each rule goes beneath its bet."""
    yield f"House rules: {rules.name}"
    yield ""
    header, *rows = _aligned(_BET_COLUMNS, [_cells(bet) for bet in played])
    reasons = [bet.verdict.reason for bet in played]
    if width is None or len(header + _GAP + max(reasons, key=len, default="")) <= width:
        yield from map(_GAP.join, zip([header, *rows], ["Why", *reasons], strict=True))
    else:
        yield header
        for row, reason in zip(rows, reasons, strict=True):
            yield row
            yield textwrap.fill(reason, width, initial_indent=_INDENT, subsequent_indent=_INDENT)
    yield ""
    totals = _totals(played)
    yield from _aligned(("Player", "Net"), [(name, money_text(net)) for name, net in totals])
    yield ""
    yield f"The bank's net: {money_text(-sum((net for _, net in totals), NOTHING))}"


def _cells(bet: Played) -> tuple[str, ...]:
    wager = bet.wager
    return (
        printable(wager.player),
        bet_text(wager.bet.on, wager.bet.copper),
        money_text(wager.stake),
        str(wager.turn),
        bet.verdict.result,
        str(bet.turn or ""),
        money_text(bet.net),
    )


def _totals(played: Sequence[Played]) -> list[tuple[str, Decimal]]:
    """As in the bet book, letter case does not make another player."""
    totals: dict[str, tuple[str, Decimal]] = {}
    for bet in played:
        player = bet.wager.player
        name, net = totals.get(player.casefold(), (printable(player), NOTHING))
        totals[player.casefold()] = name, net + bet.net
    return list(totals.values())


def _aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    # Rich's own tables measure every cell several times, and take minutes over a long file.
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        padded = []
        for name, width, cell in zip(header, widths, row, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if name in _NUMERIC_COLUMNS else cell + padding)
        yield _GAP.join(padded)
