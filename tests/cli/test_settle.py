import json

import pytest

from faro_hw.game.settings import RulesSettings
from faro_hw.records.format.commands import Correct, EndDeal, Key, NewDeal
from tests.cli.in_process import call_main
from tests.support import FOSTER
from tests.table.bench import SUPERVISOR, TableHarness

CARDS = " ".join(FOSTER)


@pytest.fixture
def bets(tmp_path):
    path = tmp_path / "bets.csv"
    path.write_text(
        "player,turn,on,stake,copper,until\n"
        "Zoë,1,J,500,,\n[red]Bo,1,A,2.50,yes,\nCy,25,5,5,,\nCy,25,call 5 5 8,1,,\n"
        "Di,1,A,5,no,2\nDi,1,odd,5,,\n",
        encoding="utf-8",
    )
    return path


def lines(*arguments):
    done = call_main("settle", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    found = map(json.loads, done.stdout.splitlines())
    return [(line["player"], line["result"], line["turn"], line["net"]) for line in found]


def test_a_line_for_each_bet_in_order(bets):
    assert lines(bets, "--cards", CARDS) == [
        ("Zoë", "won", 1, "500.00"),
        ("[red]Bo", "won", 3, "2.50"),
        ("Cy", "half", 25, "-2.50"),
        ("Cy", "won", 25, "2.00"),
        ("Di", "returned", None, "0.00"),
        ("Di", "refused", None, "0.00"),
    ]


def test_part_of_a_deal_under_another_preset(bets):
    results = [line[1] for line in lines(bets, "--cards", "q 10h J♠", "--rules", "frontier")]
    assert results == ["won", "open", "open", "open", "open", "won"]


def test_the_table_keeps_names_as_typed_and_adds_up(bets):
    shown = call_main("settle", bets, "--cards", CARDS).stdout
    assert "[red]Bo" in shown
    assert "came as a doublet" in shown
    assert "The bank's net: -502.00" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either --cards"),
        (["--deal", "1"], "both --deal N and --data"),
        (["--deal", "1", "--data", ".", "--rules", "frontier"], "--cards only"),
        (["--deal", "1", "--data", "nowhere"], "no log here"),
        (["--cards", "Q 1 J"], "card 2"),
        (["--cards", "7 7 7 7 7"], "card 5"),
        (["--cards", "Q", "--rules", "wild"], "no preset"),
    ],
)
def test_wrong_arguments_exit_2_with_the_cause(bets, arguments, cause):
    done = call_main("settle", bets, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def key(table, cards):
    for card in cards:
        table.do(Key(card=card))


def test_a_logged_deal_is_settled_as_corrected_and_by_the_rules_it_was_dealt_under(tmp_path):
    bets, data = tmp_path / "bets.csv", tmp_path / "data"
    bets.write_text("player,turn,on,stake,copper\nAnn,1,T J,5,\nBo,25,8,5,\nCy,2,K,5,\n")
    with TableHarness(
        data, parts=(), rules=RulesSettings(preset="frontier", hock="bank").resolve()
    ) as table:
        key(table, FOSTER[:2])
        table.rules = RulesSettings().resolve()
        table.restart()
        key(table, FOSTER[2:])
        table.do(NewDeal())
        key(table, "QTJ74")
        table.do(EndDeal())
        table.do(Correct(change="replace", position=4, card="K", reason="miskeyed"), SUPERVISOR)
        table.do(NewDeal())
        key(table, "QT")
        first, second, third = (lines(bets, "--deal", n, "--data", data) for n in (1, 2, 3))
    assert first == [
        ("Ann", "push", 1, "0.00"),
        ("Bo", "lost", None, "-5.00"),
        ("Cy", "won", 2, "5.00"),
    ]
    assert second == [
        ("Ann", "half", 1, "-2.50"),
        ("Bo", "returned", None, "0.00"),
        ("Cy", "lost", 2, "-5.00"),
    ]
    assert [line[1] for line in third] == ["open"] * 3


def test_a_short_deal_is_called_suspect_and_an_unknown_one_is_refused(bets, tmp_path):
    with TableHarness(tmp_path / "data") as table:
        table.deal(["QS", "TH", "JH", "empty"])
    done = call_main("settle", bets, "--deal", 1, "--data", table.data)
    assert (done.returncode, "suspect" in done.stderr) == (0, True)
    for number in (0, 2, 10**30):
        done = call_main("settle", bets, "--deal", number, "--data", table.data)
        assert (done.returncode, f"deal {number}" in done.stderr) == (2, True), done.stderr
