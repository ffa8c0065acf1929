"""The `[rules]` table of the settings: a preset, and whatever this house does differently."""

import tomllib
from dataclasses import replace
from decimal import Decimal
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from faro_common.errors import InputError
from faro_common.models import Frozen
from faro_hw.game.money import CENT, MAX_AMOUNT, round_down
from faro_hw.game.rules import HalfOrPush, HockRule, HouseRules

Amount = Annotated[Decimal, Field(gt=0, le=MAX_AMOUNT, decimal_places=2)]
Odds = Annotated[Decimal, Field(gt=0, le=1000, decimal_places=2)]

_PRESET_FOLDER = files("faro_hw.defaults") / "rules"


def preset_names() -> list[str]:
    names = (file.name for file in _PRESET_FOLDER.iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def _known_preset(name: str) -> str:
    preset = name.strip().lower()
    if preset not in preset_names():
        raise InputError(
            f"There is no preset of house rules called {name!r}. "
            f"Choose one of {', '.join(preset_names())}."
        )
    return preset


class RulesSettings(Frozen):
    """A setting that is left out keeps the preset's value."""

    preset: str = Field(default="standard", description="standard, frontier or generous.")
    both_covered: HalfOrPush | None = Field(
        default=None,
        description="A split bet that one card wins and the other loses: half or push.",
    )
    high_card_doublet: HalfOrPush | None = Field(
        default=None, description="A high-card bet on a doublet: half or push."
    )
    hock: HockRule | None = Field(
        default=None,
        description="A bet left on the hock's rank: returned, or bank if the bank takes it.",
    )
    odd_even: bool | None = Field(default=None, description="Whether odd and even are offered.")
    call_odds: Odds | None = Field(
        default=None, description="What a call of three ranks pays, to 1."
    )
    cat_hop_odds: Odds | None = Field(
        default=None, description="What a call with a pair pays, to 1."
    )
    colour_call: bool | None = Field(
        default=None, description="Whether three of one rank may be called by colour."
    )
    colour_call_odds: Odds | None = Field(
        default=None, description="What a call by colour pays, to 1."
    )
    table_limit: Amount | None = Field(default=None, description="The largest stake on one bet.")
    case_limit: Amount | Literal["table", "half"] | None = Field(
        default=None,
        description="The largest stake on a case: an amount, table, or half (the table's).",
    )
    check_values: Annotated[tuple[Amount, ...], Field(min_length=1, max_length=12)] | None = Field(
        default=None, description="What the checks are worth. A stake must be made up of them."
    )
    rounding_unit: Amount | Literal["smallest_check"] | None = Field(
        default=None,
        description="The bank's half is rounded down to this: an amount, or smallest_check.",
    )
    show_odds: bool | None = Field(
        default=None, description="Whether the exact chances for each rank are published."
    )

    @field_validator("preset")
    @classmethod
    def _preset_exists(cls, name: str) -> str:
        return _known_preset(name)

    @model_validator(mode="after")
    def _limits_agree(self) -> Self:
        rules = self.resolve()
        if rules.case_limit > rules.table_limit:
            raise InputError(
                f"case_limit {rules.case_limit} is above table_limit {rules.table_limit}. "
                "Lower the first or raise the second."
            )
        if rules.check_values[0] > rules.case_limit:
            raise InputError(
                f"The smallest check, {rules.check_values[0]}, is above the limit of "
                f"{rules.case_limit}. Raise the limits or add a smaller value to check_values."
            )
        return self

    def resolve(self) -> HouseRules:
        """The rules in force. Their name says so if they are no longer the preset's."""
        preset = tomllib.loads((_PRESET_FOLDER / f"{self.preset}.toml").read_text("utf-8"))
        overrides = self.model_dump(exclude={"preset"}, exclude_none=True)
        rules = _resolved_rules(self.preset, preset | overrides)
        if rules == _resolved_rules(self.preset, preset):
            return rules
        return replace(rules, name=f"{self.preset}, amended")


def _resolved_rules(name: str, values: dict[str, Any]) -> HouseRules:
    """Turn the settings that refer to other settings into amounts."""
    checks = tuple(sorted({Decimal(value).quantize(CENT) for value in values["check_values"]}))
    table_limit = Decimal(values["table_limit"])
    named = {
        "table": table_limit,
        "half": round_down(table_limit / 2, CENT),
        "smallest_check": checks[0],
    }
    amounts = {
        key: Decimal(named.get(values[key], values[key])).quantize(CENT)
        for key in ("table_limit", "case_limit", "rounding_unit")
    }
    odds = {key: Decimal(values[key]) for key in ("call_odds", "cat_hop_odds", "colour_call_odds")}
    fields: dict[str, Any] = {**values, **amounts, **odds, "check_values": checks}
    return HouseRules(name, **fields)


def load_preset(name: str) -> HouseRules:
    return RulesSettings(preset=_known_preset(name)).resolve()
