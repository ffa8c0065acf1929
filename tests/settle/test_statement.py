from decimal import Decimal

from faro_hw.game.bets import parse_bet
from faro_hw.game.rules import HouseRules
from faro_hw.settle.statement import bets_table
from faro_hw.settle.wagers import Wager, play_out
from tests.support import FOSTER


def shown(*players, width=None):
    wagers = [Wager(player, parse_bet("J"), Decimal(5), 1) for player in players]
    played = [play_out(wager, FOSTER, HouseRules()) for wager in wagers]
    return "\n".join(bets_table(played, HouseRules(), width)).splitlines()


def test_columns_line_up_under_wide_letters():
    assert [line[:45] for line in shown("Zoë", "山田太郎")[2:5]] == [
        "Player    On  Stake  From  Result  Turn   Net",
        "Zoë       J    5.00     1  won        1  5.00",
        "山田太郎  J    5.00     1  won        1  5.00  Th",
    ]


def test_a_narrow_terminal_has_the_rule_beneath_its_bet():
    assert shown("Ann", width=50)[3:6] == [
        "Ann     J    5.00     1  won        1  5.00",
        "    The jack won and was played to win: the bet is",
        "    paid even money.",
    ]


def test_letter_case_does_not_make_another_player():
    assert shown("Ann", "ANN")[-4:] == [
        "Player    Net",
        "Ann     10.00",
        "",
        "The bank's net: -10.00",
    ]


def test_control_characters_in_a_name_are_replaced():
    assert shown("\x1b[2JAnn")[3].startswith("?[2JAnn ")
