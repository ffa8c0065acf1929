"""The points on which houses differ. Each deal logs these, so a field never changes meaning."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from faro_hw.game.money import CENT, money_text

HalfOrPush = Literal["half", "push"]
HockRule = Literal["returned", "bank"]


@dataclass(frozen=True)
class HouseRules:
    """The defaults are the preset `standard`. Odds are "to 1"."""

    name: str = "standard"
    both_covered: HalfOrPush = "half"
    high_card_doublet: HalfOrPush = "push"
    hock: HockRule = "returned"
    odd_even: bool = False
    call_odds: Decimal = Decimal(4)
    cat_hop_odds: Decimal = Decimal(2)
    colour_call: bool = False
    colour_call_odds: Decimal = Decimal(2)
    table_limit: Decimal = Decimal("100.00")
    case_limit: Decimal = Decimal("100.00")
    check_values: tuple[Decimal, ...] = tuple(map(Decimal, ("0.50", "1.00", "5.00", "10.00")))
    rounding_unit: Decimal = CENT
    show_odds: bool = True


def odds_text(odds: Decimal) -> str:
    return f"{odds.normalize():f}"


def describe(rules: HouseRules) -> list[str]:
    """The rules as short lines for the display."""
    result_text = {"half": "loses half", "push": "push"}
    colour_call = f"call by colour, {odds_text(rules.colour_call_odds)} to 1"
    return [
        f"Limit {money_text(rules.table_limit)}, on a case {money_text(rules.case_limit)}",
        f"Checks {', '.join(map(money_text, rules.check_values))}",
        f"Doublet: the bank takes half, rounded down to {money_text(rules.rounding_unit)}",
        f"Split bet that wins and loses: {result_text[rules.both_covered]}",
        f"High card on a doublet: {result_text[rules.high_card_doublet]}",
        f"Odd or even: {'offered' if rules.odd_even else 'not offered'}",
        f"Call {odds_text(rules.call_odds)} to 1, cat-hop {odds_text(rules.cat_hop_odds)} to 1",
        f"Last three alike: {colour_call if rules.colour_call else 'no call'}",
        f"Bet on the hock: {'the bank takes it' if rules.hock == 'bank' else 'returned'}",
    ]
