from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import TypeAdapter, ValidationError

from faro_common.errors import InputError
from faro_hw.game.rules import HouseRules, describe
from faro_hw.game.settings import RulesSettings, load_preset


def test_the_presets():
    standard = HouseRules()
    assert load_preset("standard") == RulesSettings().resolve() == standard
    assert load_preset("Generous") == replace(standard, name="generous", call_odds=5)
    assert load_preset("frontier") == replace(
        standard,
        name="frontier",
        both_covered="push",
        odd_even=True,
        colour_call=True,
        case_limit=50,
    )


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(InputError, match="frontier, generous, standard"):
        load_preset("../settings")


def test_overrides_amend_a_preset_and_what_depends_on_them():
    rules = RulesSettings(
        preset="frontier", table_limit=25, check_values=[5, 0.25], rounding_unit="smallest_check"
    ).resolve()
    assert rules.name == "frontier, amended"
    assert (rules.case_limit, rules.rounding_unit) == (Decimal("12.50"), Decimal("0.25"))
    assert describe(rules)[:2] == ["Limit 25.00, on a case 12.50", "Checks 0.25, 5.00"]
    as_logged = TypeAdapter(HouseRules)
    assert as_logged.validate_json(as_logged.dump_json(rules)) == rules


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"preset": "wild"}, "no preset"),
        ({"hok": "bank"}, "hok"),
        ({"call_odds": 0}, "greater than 0"),
        ({"table_limit": "1.005"}, "2 decimal places"),
        ({"table_limit": float("nan")}, "finite"),
        ({"call_odds": "1e999"}, "less than or equal to 1000"),
        ({"rounding_unit": -1}, "greater than 0"),
        ({"check_values": []}, "at least 1"),
        ({"case_limit": 200}, "above table_limit"),
        ({"check_values": [500]}, "smallest check"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        RulesSettings(**settings)
