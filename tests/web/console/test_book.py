"""The bet book, disputes, past deals and closing the table, in Chromium."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from faro_hw.audit.log.writer import Log
from faro_hw.game.layout import PLACEMENTS
from faro_hw.web.auth.operators import Operators
from tests.browser import PHONE, TELEVISION
from tests.support import FOSTER, wait_for
from tests.web.console.rig import (
    add_operators,
    answer,
    check_session_now,
    do,
    key_in,
    open_console,
    running,
    sign_in,
    touch,
    touch_layout,
)

AT = {place.name: (place.x, place.y) for place in PLACEMENTS}


@pytest.fixture
def service(tmp_path):
    add_operators(tmp_path, "Bea", "Dan", "Sue")
    with running(tmp_path) as service:
        yield service


def seat(service, player, *bets):
    do(service, do="book", request={"kind": "join", "player": player})
    do(service, do="book", request={"kind": "buy", "player": player, "amount": "50"})
    for on in bets:
        do(service, do="book", request={"kind": "place", "player": player, "on": on, "stake": "10"})


def open_tab(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def test_bets_are_placed_moved_coppered_taken_back_and_paid(open_page, service):
    key_in(service, "Q")
    page = open_console(open_page, service, "Dan", view="bets")
    bets = page.locator(".open-bet")
    touch(page, "Seat a player")
    answer(page, "Wyatt")
    touch(page, "Buy checks")
    answer(page, "20,5")
    touch(page, "5.00")
    for place in ("flat on 10", "the pot", "high card"):
        touch_layout(page, *AT[place])
    expect(bets.locator("span")).to_have_text(
        ["Wyatt 5.00 on 10", "Wyatt 5.00 on 6 7 8", "Wyatt 5.00 on high card"]
    )

    touch(bets.nth(1), "Move")
    touch_layout(page, *AT["between J and Q"])
    expect(bets.nth(1)).to_contain_text("on J Q")
    touch(bets.nth(2), "Copper")
    expect(bets.nth(2)).to_contain_text("high card, coppered")
    touch(bets.nth(2), "Take back")
    expect(page.locator(".stake")).to_have_count(2)
    touch(page, "Other stake")
    answer(page, "11")
    touch_layout(page, *AT["flat on K"])
    expect(page.locator(".notice")).to_contain_text("a stake of 11.00 is not covered")

    key_in(service, "TJ")
    expect(page.locator(".share .sum")).to_have_text(["Take 5.00", "Pay 5.00"])
    touch(page, "Leave")
    touch(page, "Cash out and leave")
    expect(page.locator(".seats button")).to_have_count(0)
    assert service.table.state.book.cash == 0


def test_a_double_touch_places_one_bet_and_a_slide_places_it_where_it_ends(open_page, service):
    seat(service, "Wyatt")
    page = open_console(open_page, service, size=PHONE, view="bets")
    box = page.locator(".layout").bounding_box()

    def point(name):
        x, y = AT[name]
        return box["x"] + box["width"] * x / 28, box["y"] + box["height"] * y / 16

    page.mouse.dblclick(*point("flat on 7"))
    page.mouse.move(*point("flat on A"))
    page.mouse.down()
    page.mouse.move(*point("triangle A K Q"))
    expect(page.locator(".place-name")).to_have_text("Triangle A K Q")
    page.mouse.up()
    expect(page.locator(".open-bet span")).to_have_text(["Wyatt 0.50 on 7", "Wyatt 0.50 on A Q K"])


def test_the_last_turn_offers_each_call(open_page, service):
    key_in(service, FOSTER[:49])
    seat(service, "Doc")
    page = open_console(open_page, service, view="bets")
    calls = page.get_by_role("button", name="Call")
    expect(calls).to_have_text(["Call 5 5 8", "Call 5 8 5", "Call 8 5 5"])
    touch(page, "Call 5 5 8")
    expect(page.locator(".open-bet")).to_have_count(1)
    key_in(service, "55")
    expect(page.locator(".share .sum")).to_have_text(["Pay 1.00"])


def test_a_supervisor_approves_a_correction_and_the_adjustment_shows(open_page, service):
    seat(service, "Doc", "T")
    key_in(service, "QTJ7K")
    page = open_console(open_page, service, "Dan", view="turns")
    page.locator('[data-step="1"]').click()
    touch(page.locator(".pictures figure").first, "Replace")
    page.keyboard.type("9")
    touch(page, "Keyed wrongly")
    sign_in(page, "Sue", "0000")
    expect(page.get_by_role("dialog")).to_contain_text("do not match")
    sign_in(page, "Sue")

    expect(page.get_by_label("Corrections")).to_contain_text("10 became 9. Keyed wrongly.")
    correction = next(event for event in service.events if event["type"] == "correction")
    assert (correction["position"], correction["operator"]) == (2, 3)
    open_tab(page, "Deal")
    expect(page.locator(".share .sum")).to_have_text(["Adjust: pay 10.00"])
    do(service, do="correct", change="replace", position=2, card="T", reason="miskeyed")
    expect(page.locator(".share .sum")).to_have_text(["Adjust: take 10.00", "Adjust: pay 10.00"])
    expect(page.locator(".earlier .sum")).to_have_text(["Adjust: pay 10.00"])
    key_in(service, "A4")
    expect(page.get_by_text("Nothing on turn 3.")).to_be_visible()


def test_a_correction_begun_before_the_deal_changed_is_refused(open_page, service):
    key_in(service, "QTJ7K")
    page = open_console(open_page, service, view="turns")
    touch(page.locator(".pictures figure").first, "Remove")
    do(service, do="correct", change="remove", position=4, reason="counted_twice")
    expect(page.get_by_label("Corrections")).to_be_attached()
    touch(page, "Counted twice")
    expect(page.locator(".notice")).to_contain_text("moved on")
    assert service.table.state.deal.cards == tuple("QTJK")


def test_a_past_deal_is_judged_by_the_rules_it_was_dealt_under(open_page, tmp_path):
    add_operators(tmp_path, "Dan")
    with running(tmp_path, **{"rules.preset": "frontier"}) as service:
        key_in(service, "QTJ7K")
        do(service, do="end_deal")
    with running(tmp_path) as service:
        do(service, do="new_deal")
        key_in(service, "QTJ")
        page = open_console(open_page, service, "Dan", view="turns")
        touch_layout(page, *AT["between 10 and J"])
        expect(page.locator(".verdict .sum")).to_have_text(["Loses half", "Loses half"])

        open_tab(page, "Past")
        page.get_by_role("button", name="Deal 1").click()
        page.locator('[data-step="1"]').click()
        touch_layout(page, *AT["between 10 and J"])
        expect(page.locator(".verdict").first).to_contain_text("this house's rule it is a push")
        touch_layout(page, *AT["flat on J"])
        expect(page.locator(".verdict .sum")).to_have_text(["Wins", "Loses"])
        expect(page.get_by_role("button", name="Replace")).to_have_count(0)

        with page.expect_popup() as report:
            page.get_by_role("link", name="Report").click()
        expect(report.value.locator("h1")).to_contain_text("1")


def test_pausing_closing_and_reopening(open_page, service, monkeypatch):
    seat(service, "Doc", "T", "5")
    key_in(service, "QTJ")
    page = open_console(open_page, service, "Dan", view="table", fake_clock=True)
    phase = page.locator(".phase")
    touch(page, "Pause")
    expect(phase).to_have_text("Paused")
    touch(page, "Resume")
    expect(phase).not_to_have_text("Paused")
    touch(page, "Close the table")
    touch(page.get_by_role("dialog"), "Close the table")
    expect(phase).to_have_text("Closed")
    figures = ["+10.00", "1", "50.00", "Not counted", "Not counted", "40.00", "0.00"]
    expect(page.locator("[data-figure]")).to_have_text(figures)
    assert service.table.state.book.player("Doc").balance == Decimal(40)
    wait_for(lambda: list(service.settings.data.glob("backup/*.*")))

    monkeypatch.setattr(Log, "space_warning", lambda log: "The disk is nearly full.")
    check_session_now(page)
    expect(page.locator("footer")).to_contain_text("The disk is nearly full.")
    expect(page.locator('[data-part="Maintenance"]')).to_have_attribute("data-well", "false")
    touch(page, "Open a new evening")
    touch(page.get_by_role("dialog"), "Open the table")
    expect(phase).not_to_have_text("Closed")


def test_names_stay_text_and_no_view_overflows(open_page, service):
    operator, player = "<script>alert(1)</script>", "<img src=x onerror=alert(1)>WWWWWWWWWWWW"
    Operators(service.settings.data).add(operator, "1234", ["dealer"])
    seat(service, player, "T", "5")
    key_in(service, "QTJ")
    page = open_page(f"{service.web_url}/console")
    sign_in(page, operator, "1234")
    expect(page.locator(".who bdi")).to_have_text(operator)
    for size in (PHONE, TELEVISION):
        page.set_viewport_size(size)
        for view in ("Deal", "Bets", "Turns", "Table"):
            open_tab(page, view)
            expect(page.locator("nav [aria-current]")).to_have_text(view)
            expect(page.locator("main bdi").first).to_have_text(player)
            expect(page.locator("body script, body img")).to_have_count(0)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
