"""A short evening with something of everything, dealt by the table's real deciding code."""

from decimal import Decimal

from faro_hw.game.book import requests as asks
from faro_hw.records.format import commands
from tests.table.bench import EMPTY, SUPERVISOR, UNKNOWN, Bench, shuffled

FIRST, SECOND, THIRD = shuffled(1), shuffled(2), shuffled(3)
MISREAD_POSITION = 4
AWKWARD_NAME = "=1+1 <b>Zoë"


def ask(bench, *requests):
    for request in requests:
        bench.do(commands.UseBook(request=request))


def deal_evening(data, **options):
    """Deal 1 is complete, deal 2 void and deal 3 open. The log ends on a record with no event."""
    with Bench(data, parts=("camera", "box"), **{"deck": b"a deck file", **options}) as bench:
        _complete_deal(bench)
        _void_deal(bench)
        bench.load(THIRD[0])
        bench.pull_each(THIRD[1:4])
        bench.stir()
        return bench


def _complete_deal(bench):
    for player in ("Ada", AWKWARD_NAME):
        ask(bench, asks.Join(player), asks.Buy(player, Decimal(50)))
    bench.load(FIRST[0])
    really, read_as = FIRST[MISREAD_POSITION - 1], FIRST[9]
    ask(bench, asks.Place("Ada", really[0], Decimal(5)))
    ask(bench, asks.Place(AWKWARD_NAME, read_as[0], Decimal(10), copper=True))
    ask(bench, asks.Place("Ada", "high", Decimal(1)))
    bench.pull_each([*FIRST[1:3], read_as, *FIRST[4:10]])
    bench.resolve("earlier_wrong", really, operator=SUPERVISOR)
    bench.pull(UNKNOWN)
    bench.resolve("name_card", FIRST[10])
    bench.pull_each(FIRST[11:])
    bench.pull(EMPTY)


def _void_deal(bench):
    bench.load(SECOND[0])
    ask(bench, asks.Place("Ada", SECOND[20][0], Decimal(2)))
    bench.pull_each(SECOND[1:3])
    bench.restart()
    bench.show(SECOND[2])
    bench.pull_each(SECOND[3:5])
    bench.do(commands.Void(reason="misdeal"), SUPERVISOR)
    ask(bench, asks.Leave("Ada"))
    bench.cover(EMPTY)
