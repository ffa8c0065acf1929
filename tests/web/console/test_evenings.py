"""Counting, closing, the slip, the chart and bundles, in Chromium."""

from contextlib import suppress

import pytest
from playwright.sync_api import expect

from faro_common.errors import InputError
from tests.audit.evenings.house import House, evenings_of
from tests.audit.tampering import members_of, verify_path
from tests.browser import PHONE
from tests.support import wait_for
from tests.web.console.rig import add_operators, answer, do, key_in, open_console, running, touch


@pytest.fixture
def service(tmp_path):
    add_operators(tmp_path / "data", "Bea", "Dan")
    with running(tmp_path / "data") as service:
        yield service


def figure(page, name):
    return page.locator(f'[data-figure="{name}"]')


def count(page, *numbers):
    dialog = page.get_by_role("dialog")
    for value, number in zip(("0.50", "1.00", "5.00", "10.00"), numbers, strict=True):
        dialog.get_by_label(f"Checks of {value}").fill(str(number))
    touch(dialog, "Log the count")


def has_closing_count(backup):
    with suppress(InputError):
        return evenings_of(backup)[0].totals.closing


def bet(service, player, on, stake):
    for request in ({"kind": "join"}, {"kind": "buy", "amount": "100"}):
        do(service, do="book", request={"player": player, **request})
    do(service, do="book", request={"kind": "place", "player": player, "on": on, "stake": stake})


def test_an_evening_with_real_checks_from_the_count_to_the_slip(open_page, service):
    page = open_console(open_page, service, "Dan", PHONE, "table")
    touch(page, "Count at opening")
    count(page, 1, 100, 40, 20)
    expect(figure(page, "Opening count")).to_have_text("500.50")
    touch(page, "Cash and fills")
    touch(page, "Cash taken A player bought checks, or the drop was counted")
    answer(page, "200")
    key_in(service, "A23")
    expect(figure(page, "The bank's result")).to_have_text("Known after both counts")
    touch(page, "Close the table")
    touch(page.get_by_role("dialog"), "Close the table")
    expect(page.get_by_role("dialog")).to_contain_text("Closing count")
    count(page, 1, 100, 20, 15)
    expect(figure(page, "The bank's result")).to_have_text("+50.00")
    wait_for(lambda: has_closing_count(service.settings.data / "backup"))
    touch(page, "Cash and fills")
    touch(page, "Fill Checks brought to the bank")
    answer(page, "500")
    touch(page, "After the closing count")
    expect(figure(page, "Fills")).to_have_text("500.00")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Slip").click()
    slip = opened.value
    expect(slip.locator(".headline b")).to_have_text(["200.00", "50.00", "25.0%"])
    slip.set_viewport_size(PHONE)
    assert slip.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_new_evening_starts_from_nothing_and_the_chart_has_both(open_page, service):
    bet(service, "Doc", "3", "20")
    key_in(service, "A23")
    page = open_console(open_page, service, "Dan")
    expect(page.locator("main")).to_contain_text("Pay 20.00")
    for mode in ("closed", "open"):
        do(service, do="set_mode", mode=mode)
    expect(page.locator("main")).not_to_contain_text("Pay 20.00")
    do(service, do="book", request={"kind": "place", "player": "Doc", "on": "2", "stake": "10"})
    key_in(service, "A23")
    page.get_by_role("link", name="Table").click()
    expect(figure(page, "The bank's result")).to_have_text("+10.00")
    expect(figure(page, "Checks carried over")).to_have_text("120.00")
    expect(page.locator("tbody td")).to_have_text(["Doc", "120.00", "110.00", "0.00"])

    page.get_by_role("link", name="Past").click()
    bars = page.locator(".plot i")
    expect(bars).to_have_text(["−20", "+10"])
    lost, won = (bar.bounding_box() for bar in bars.all())
    assert lost["height"] == pytest.approx(2 * won["height"], abs=1)
    assert lost["y"] == pytest.approx(won["y"] + won["height"], abs=1)
    page.locator(".bars button").first.click()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Slip").click()
    expect(opened.value.locator(".headline b")).to_have_text(["100.00", "−20.00", "−20.0%"])


def test_a_month_of_the_chart_fits_on_paper_with_its_bars(open_page, tmp_path):
    house = House(tmp_path, hours_later=-24 * 40)
    for _ in range(31):
        house.key("A23")
        house.next_evening()
    house.close()
    add_operators(tmp_path, "Dan")
    with running(tmp_path) as service:
        page = open_console(open_page, service, "Dan", {"width": 720, "height": 1000}, "past")
        page.emulate_media(media="print")
        expect(page.locator(".plot i")).to_have_count(31)
        assert page.locator(".chart").evaluate("chart => chart.scrollWidth <= chart.clientWidth")
        expect(page.locator(".plot i").first).to_have_css("print-color-adjust", "exact")


def test_leaving_set_up_on_a_closed_table_opens_no_evening(open_page, service):
    for mode in ("closed", "setup"):
        do(service, do="set_mode", mode=mode)
    page = open_console(open_page, service, "Dan")
    touch(page, "Leave set-up")
    touch(page, "Open a new evening")
    assert service.table.state.evening.closed
    touch(page.get_by_role("dialog"), "Open the table")
    expect(page.locator(".phase")).to_have_text("No deal")


def test_a_deals_bundle_is_offered_beside_its_report(open_page, service, tmp_path):
    bet(service, "Doc & Co?", "3", "20")
    bet(service, "Kate", "2", "5")
    key_in(service, "A23")
    page = open_console(open_page, service, "Dan", view="past")
    page.locator(".deals button").click()
    for option, names in [
        ("For anyone No names or bets", []),
        ("For Doc & Co? Only their bets", [b"Doc"]),
        ("For the house Every name and bet", [b"Doc", b"Kate"]),
    ]:
        touch(page, "Bundle")
        with page.expect_download() as download:
            touch(page, option)
        download.value.save_as(out := tmp_path / download.value.suggested_filename)
        assert verify_path(out).fault is None
        assert [n for n in (b"Doc", b"Kate") if n in members_of(out)["records.jsonl"]] == names


def test_a_second_dealer_is_asked_whether_they_take_over(open_page, service):
    dan = open_console(open_page, service, "Dan")
    expect(dan.locator(".dealer")).to_be_hidden()
    bea = open_console(open_page, service, "Bea")
    expect(bea.locator(".dealer")).to_contain_text("Dan is logged as the dealer.")
    touch(bea, "Take over")
    expect(bea.locator(".dealer")).to_be_hidden()
    expect(dan.locator(".dealer")).to_contain_text("Bea is logged as the dealer.")
    touch(dan, "Not dealing")
    expect(dan.locator(".dealer")).to_be_hidden()
    assert service.table.state.evening.dealer.name == "Bea"
