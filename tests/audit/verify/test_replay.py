"""What an honest table logs always verifies. Inconsistent records fail, even if signed."""

import random
import re
from contextlib import closing, suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache
from zipfile import ZIP_DEFLATED

import pytest

from faro_common.cards import PACK, RANKS
from faro_common.errors import InputError
from faro_hw.audit.deals import load_deal
from faro_hw.audit.log.bundle import write_bundle
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.reports.page import report_html
from faro_hw.game.book import requests as asks
from faro_hw.game.book.entries import ChecksBought
from faro_hw.game.rules import HouseRules
from faro_hw.records.format import commands, facts
from faro_hw.records.format.values import Alert, Sighted
from faro_hw.records.state import REMEDIES
from tests.audit.evening import ask
from tests.audit.tampering import append_signed, entries_of, export, segment_of, verify_path, zipped
from tests.audit.verify.forging import signed_anew
from tests.audit.verify.verifiers import assert_fails, assert_passes, by_command
from tests.table.bench import EMPTY, SUPERVISOR, UNKNOWN, TableHarness, shuffled

PLAYERS = ("Ada", "Bo")
UNUSUAL_RULES = HouseRules(
    both_covered="push",
    high_card_doublet="half",
    odd_even=True,
    call_odds=Decimal("4.50"),
    cat_hop_odds=Decimal("1E+1"),
    colour_call=True,
)


def any_request(rng, bench):
    player, bet = rng.choice(PLAYERS), bench.state.book.next_bet_id - rng.randint(1, 3)
    on = rng.choice([*RANKS, "high", "6 7"])
    return rng.choice(
        [asks.Join(player), asks.Buy(player, Decimal(50)), asks.Move(bet, on), asks.Copper(bet)] * 2
        + [asks.Place(player, on, Decimal(5), rng.random() < 0.3)] * 8
        + [asks.TakeBack(bet), asks.Leave(player), asks.CashOut(player, Decimal(5))]
    )


def any_action(rng, bench, card):
    position = rng.randint(1, min(len(bench.state.deal.cards) + 1, 52))
    change = rng.choice(["replace", "insert", "remove"])
    return rng.choice(
        [commands.UseBook(request=any_request(rng, bench)) for _ in range(60)]
        + [commands.Correct(change=change, position=position, card=card, reason="other")] * 6
        + [commands.Undo(), commands.SetMode(mode="open"), commands.Key(card=card[0])] * 4
        + [commands.NewDeal(), commands.SetMode(mode=rng.choice(["paused", "closed"]))]
        + [rng.choice([commands.EndDeal(), commands.Void(reason="other")])]
    )


def do_anything(rng, bench):
    state, roll = bench.state, rng.random()
    card = rng.choice([card for card in PACK if card not in state.deal.cards] or PACK)
    if state.held and roll < 0.8:
        remedy = rng.choice(REMEDIES[next(a.code for a in state.alerts if a.holds)])
        bench.resolve(remedy, card, operator=SUPERVISOR)
    elif roll < 0.01:
        bench.restart()
    elif roll < 0.025 and bench.parts:
        bench.pull(rng.choice([UNKNOWN, EMPTY, *PACK[:4]]), rng.choice(["one", "two"]))
    elif roll < 0.6:
        bench.do(any_action(rng, bench, card), SUPERVISOR)
    elif "camera" not in bench.parts:
        bench.do(commands.Key(card=card) if state.deal.is_open else commands.NewDeal())
    elif state.deal.is_open or state.deal.ready:
        bench.pull(card)
    else:
        bench.load(card)


def play_at_random(data, seed, steps=500):
    rng = random.Random(seed)
    with TableHarness(data, parts=[(), ("camera",), ("camera", "box")][seed % 3]) as bench:
        for player in PLAYERS:
            ask(bench, asks.Join(player), asks.Buy(player, Decimal(500)))
        for _ in range(steps):
            with suppress(InputError):
                do_anything(rng, bench)
    return bench


@pytest.fixture(scope="module", params=range(3))
def mishaps(request, tmp_path_factory):
    bench = play_at_random(tmp_path_factory.mktemp("mishaps"), request.param)
    assert bench.events_of("correction") and bench.state.book.next_bet_id > 1
    return bench


@pytest.fixture(scope="module")
def bundles_of_mishaps(mishaps, tmp_path_factory):
    data, out = mishaps.data, tmp_path_factory.mktemp("bundles")
    for deals in (None, *((deal, deal) for deal in range(1, mishaps.state.deal.number + 1))):
        # Unlike an export, this does not verify what the test is about to.
        with segment_of(data, deals) as segment:
            write_bundle(segment, out / f"{deals}.zip")
    return sorted(out.iterdir())


def test_an_evening_of_random_mishaps_verifies_whole_and_deal_by_deal(verifier, bundles_of_mishaps):
    for bundle in bundles_of_mishaps:
        assert_passes(verifier, bundle)


def test_the_report_of_random_mishaps_shows_every_card(mishaps):
    with closing(LogReader(mishaps.data)) as reader:
        for deal in range(1, mishaps.state.deal.number + 1):
            page = report_html(reader, deal)
            assert page.count("<figure>") == len(load_deal(reader, deal).cards)


@pytest.fixture(scope="module")
def entries(dealt_evening):
    return entries_of(dealt_evening)


def kind_of(entry):
    return entry.record.entry.kind if entry.record.type == "booked" else entry.record.type


@pytest.fixture(scope="module")
def forge(dealt_evening, entries, tmp_path_factory):
    """Returns a well-signed bundle with one record altered, and that record's number."""

    @cache
    def forge(kind, altered, nth=0):
        chosen = [entry for entry in entries if kind_of(entry) == kind][nth]
        forged = chosen.model_copy(update={"record": altered(chosen.record)})
        members = signed_anew(dealt_evening, {chosen.n: forged.model_dump_json().encode()})
        return zipped(
            tmp_path_factory.mktemp("forged") / "all.zip", members, ZIP_DEFLATED
        ), chosen.n

    return forge


def changed(**fields):
    return lambda record: record.model_copy(update=fields)


def booked(**fields):
    return lambda record: facts.Booked(entry=replace(record.entry, **fields))


def carrying(**fields):
    return lambda started: changed(carried=changed(**fields)(started.carried))(started)


def unlogged_face(started):
    return carrying(face=changed(card="2C")(started.carried.face))(started)


def reconciled_face_waits(started):
    return carrying(waiting=(started.carried.face,))(started)


def other_rules(started):
    return carrying(setup=changed(rules=UNUSUAL_RULES)(started.carried.setup))(started)


def unlogged_alert(started):
    return carrying(alerts=(Alert(seq=1, code="gap", message="", holds=True),))(started)


def richer_player(record):
    return changed(player=replace(record.player, balance=Decimal(999)))(record)


@pytest.mark.parametrize(
    ("kind", "nth", "altered", "why"),
    [
        ("card", 1, changed(card="2C"), "camera did not read 2C"),
        ("card", 1, changed(card="9S", source="operator"), "could not show '9S'"),
        ("card", 1, changed(role="winner"), "number 2, the loser"),
        ("turn", 0, changed(loser="TC", winner="JD"), "JD lost and TC won"),
        ("turn", 0, changed(turn=2), "have not shown"),
        ("turn", 0, changed(bets={}), "another result"),
        ("turn", 0, changed(revised=True), "published before"),
        ("last_turn", 0, changed(call=None), "another call"),
        ("correction", 0, changed(operator=1), "badge 1 gave no command"),
        ("correction", 0, changed(before="2C"), "was not counted as"),
        ("correction", 0, changed(after="9S"), "no pack could"),
        ("alert_cleared", 0, changed(alert=1), "not open"),
        ("deal_ended", 0, changed(outcome="short"), "52 cards is not short"),
        ("deal_ended", 1, changed(missing=()), "other cards are missing"),
        ("deal_started", 1, carrying(mode="paused"), "another `mode`"),
        ("deal_started", 1, reconciled_face_waits, "other observations"),
        ("deal_started", 1, carrying(face=None), "other observations"),
        ("deal_started", 1, carrying(observed=1), "other observations"),
        ("deal_started", 1, carrying(box_last=None), "other observations"),
        ("deal_started", 1, unlogged_face, "never logged"),
        ("deal_started", 1, carrying(deal=7), "another `deal`"),
        ("deal_started", 1, carrying(seq=7), "another `seq`"),
        ("deal_started", 1, carrying(present=()), "another `present`"),
        ("deal_started", 1, other_rules, "another `setup`"),
        ("deal_started", 1, unlogged_alert, "another `alerts`"),
        ("operator_carried", 1, changed(operator=SUPERVISOR), "another operator"),
        ("operator_carried", 1, lambda _: facts.MotionSeen(), "another operator"),
        (
            "motion_seen",
            9,
            lambda _: facts.OperatorCarried(operator=SUPERVISOR),
            "another operator",
        ),
        ("motion_seen", 9, lambda _: facts.DealFiled(), "still open"),
        ("motion_seen", 9, lambda _: facts.LogOpened(format=2, log_id=""), "a second time"),
        ("turn", 0, lambda _: facts.MotionSeen(), "deal or seq does not follow"),
        ("deal_ended", 0, changed(revised=True), "no deal for it to end"),
    ],
)
def test_a_signed_record_that_breaks_the_rules_is_named(verifier, forge, kind, nth, altered, why):
    bundle, n = forge(kind, altered, nth)
    assert re.search(f"^FAILED.*Record {n}: .*{why}", verifier(bundle), re.DOTALL)


@pytest.mark.parametrize(
    ("kind", "nth", "altered", "why"),
    [
        ("book_carried", 1, changed(bank=Decimal(99)), "another operator or bet book"),
        ("player_carried", 2, richer_player, "another operator or bet book"),
        ("checks_bought", 0, booked(amount=Decimal(500)), "Ada buys 50.00"),
        ("bet_placed", 0, booked(on="K"), "puts 5.00 on 5"),
        ("bet_settled", 0, booked(to_player=Decimal(2)), "lost on turn 1"),
        ("bet_settled", 0, lambda _: facts.MotionSeen(), "lacks an entry"),
        ("bet_adjusted", 0, booked(to_bank=Decimal(0)), "corrected to lost"),
    ],
)
def test_the_command_checks_the_money_and_the_page_says_that_it_does_not(
    verifier, forge, kind, nth, altered, why
):
    bundle, n = forge(kind, altered, nth)
    expected = (
        f"^FAILED. Record {n}: .*{why}" if verifier is by_command else "not check the payouts"
    )
    assert re.search(expected, verifier(bundle))


def test_a_players_record_that_is_left_out_of_an_opening_fails(forge):
    bundle, n = forge("player_carried", lambda _: facts.MotionSeen(), 3)
    assert f"Record {n}: its deal opens with another" in by_command(bundle)


def test_a_reworded_reason_still_verifies(verifier, forge):
    def reworded(record):
        return booked(settlement=replace(record.entry.settlement, reason="So it goes."))(record)

    assert_passes(verifier, forge("bet_settled", reworded)[0])


@pytest.fixture(scope="module")
def every_call(tmp_path_factory):
    """Three alike under the standard rules, then each kind of call under unusual ones."""
    folder, alike = tmp_path_factory.mktemp("calls"), ["7S", "7H", "7D"]
    with TableHarness(folder / "data") as bench:
        for last in (alike, alike, ["7S", "2H", "7D"], ["KS", "2H", "7D"]):
            bench.deal([*(card for card in shuffled(4) if card not in last), *last, EMPTY])
            bench.rules = UNUSUAL_RULES
            bench.restart()
            bench.show(EMPTY)
    calls = [event["call"] and event["call"]["kind"] for event in bench.events_of("last_turn")]
    assert calls == [None, "colour", "cat_hop", "call"]
    return export(bench.data, folder / "deals.zip")


def test_every_kind_of_turn_and_call_verifies_under_any_rules(verifier, every_call):
    assert_passes(verifier, every_call)


LOSER_SEEN = Sighted(id=1, at_s=1, shows="card", card="3S", confidence=1, frame=0, picture="")


@pytest.mark.parametrize("closing_record", [facts.BettingClosed(), LOSER_SEEN])
def test_a_bet_after_betting_has_closed_fails(tmp_path, closing_record):
    request = asks.Place("Ada", "3", Decimal(5))
    for folder in ("honest", "crooked"):
        with TableHarness(tmp_path / folder, parts=()) as bench:
            ask(bench, asks.Join("Ada"), asks.Buy("Ada", Decimal(5)))
            bench.do(commands.Key(card="A"))
            ask(bench, *[request] * (folder == "honest"))
    bet = [entry.record for entry in entries_of(tmp_path / "honest")[-2:]]
    append_signed(bench.data, [closing_record, *bet])
    assert "betting is closed" in str(verify_path(bench.data).fault)


def test_a_deal_starts_with_no_name_in_any_public_record(entries):
    public = "".join(entry.model_dump_json() for entry in entries if entry.seq)
    assert "deal_started" in public and not re.search("Ada|Zoë|Dealer|Supervisor", public)


def test_private_records_have_salts_of_their_own(entries):
    salts = [entry.salt for entry in entries if entry.seq is None]
    assert len(set(salts)) == len(salts) > 100 and {len(salt) for salt in salts} == {32}


def test_a_signed_purchase_with_no_command_fails(evening):
    (entry,) = append_signed(evening, [facts.Booked(entry=ChecksBought("Ada", Decimal(100)))])
    fault = verify_path(evening).fault
    assert fault.record == entry.n and "no command and no card" in str(fault)


def log_that_stops_at_a_winner(tmp_path, *types):
    """Of what a table logs for the winner of turn 1, it has only the records of these types."""
    requests = asks.Join("Ada"), asks.Buy("Ada", Decimal(5)), asks.Place("Ada", "3", Decimal(5))
    for folder, cards in (("honest", "A23"), ("crooked", "A2")):
        with TableHarness(tmp_path / folder, parts=()) as bench:
            ask(bench, *requests)
            for card in cards:
                bench.do(commands.Key(card=card))
    honest = {entry.record.type: entry.record for entry in entries_of(tmp_path / "honest")}
    append_signed(bench.data, [honest[kind] for kind in types])
    return bench.data


def test_a_turn_that_is_left_out_fails(verifier, tmp_path):
    bundle = export(log_that_stops_at_a_winner(tmp_path, "card"), tmp_path / "deal.zip")
    assert_fails(verifier, bundle, "turn 1 should")


def test_a_payout_that_is_left_out_fails(tmp_path):
    data = log_that_stops_at_a_winner(tmp_path, "card", "turn")
    assert "won on turn 1" in str(verify_path(data).fault)
