"""A short evening with every kind of record, dealt through the real table code."""

from decimal import Decimal

from faro_hw.game.book import requests
from faro_hw.records.format import commands
from tests.table.bench import EMPTY, SUPERVISOR, UNKNOWN, TableHarness, shuffled

FIRST, SECOND, THIRD = shuffled(1), shuffled(2), shuffled(3)
MISREAD_POSITION = 4
AWKWARD_NAME = "=1+1 <b>Zoë"


def ask(bench, *wanted):
    for request in wanted:
        bench.do(commands.UseBook(request=request))


def deal_evening(data, **options):
    """Deal 1 is complete, deal 2 void and deal 3 open. The log ends on a record with no event."""
    with TableHarness(
        data, parts=("camera", "box"), **{"deck": b"a deck file", **options}
    ) as bench:
        _complete_deal(bench)
        _void_deal(bench)
        bench.load(THIRD[0])
        bench.pull_each(THIRD[1:4])
        bench.see_motion()
        return bench


def _complete_deal(bench):
    for player in ("Ada", AWKWARD_NAME):
        ask(bench, requests.Join(player), requests.Buy(player, Decimal(50)))
    bench.load(FIRST[0])
    really, read_as = FIRST[MISREAD_POSITION - 1], FIRST[9]
    ask(bench, requests.Place("Ada", really[0], Decimal(5)))
    ask(bench, requests.Place(AWKWARD_NAME, read_as[0], Decimal(10), copper=True))
    ask(bench, requests.Place("Ada", "high", Decimal(1)))
    bench.pull_each([*FIRST[1:3], read_as, *FIRST[4:10]])
    bench.resolve("earlier_wrong", really, operator=SUPERVISOR)
    bench.pull(UNKNOWN)
    bench.resolve("name_card", FIRST[10])
    bench.pull_each(FIRST[11:])
    bench.pull(EMPTY)


def _void_deal(bench):
    bench.load(SECOND[0])
    ask(bench, requests.Place("Ada", SECOND[20][0], Decimal(2)))
    bench.pull_each(SECOND[1:3])
    bench.restart()
    bench.show(SECOND[2])
    bench.pull_each(SECOND[3:5])
    bench.do(commands.Void(reason="misdeal"), SUPERVISOR)
    ask(bench, requests.Leave("Ada"))
    bench.cover(EMPTY)
