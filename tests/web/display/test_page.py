"""The display in Chromium, fed through a real broker."""

import json
import signal
import socket
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from faro_hw.game.layout import PLACEMENTS
from faro_hw.game.rules import HouseRules
from faro_hw.records.format.values import Alert
from faro_hw.records.state import Correction
from tests.brokers import Listener, Mosquitto
from tests.browser import PHONE, TABLET, TELEVISION
from tests.support import FOSTER
from tests.web.display.rig import (
    DEAL,
    FINGERPRINT,
    FOSTERS_TAB,
    Tables,
    checkpoint_at,
    display_command,
    following,
    serving,
    state_after,
    tab_of,
)

SILENCE_MS = 5000
DUPLICATE = Alert(seq=8, code="duplicate_card", message="That card is already out.", holds=True)
NO_CAMERA = Alert(seq=9, code="camera_lost", message="The camera has stopped.", holds=False)
MISREAD = Correction(seq=7, position=4, before="8H", after="7H", reason="misread")


@pytest.fixture
def rig(program, tmp_path):
    with (
        Mosquitto(program("mosquitto"), tmp_path) as broker,
        Tables(broker.url) as client,
        following(broker.url) as display,
        serving(display.routes) as server,
    ):
        yield SimpleNamespace(broker=broker, client=client, display=display, server=server)


@pytest.fixture
def page(rig, open_page):
    """A television that has joined after turn 4."""
    rig.client.announce(state_after(DEAL[:9]))
    page = open_page(rig.server.url, TELEVISION)
    expect(page.locator(".plaque")).to_have_text("Betting open")
    return page


def show(rig, page, cards, **changes):
    """Publish a state and wait until the page has drawn it."""
    seq = int(page.locator("main").get_attribute("data-seq")) + 1
    rig.client.announce(state_after(cards, seq=seq, **changes))
    expect(page.locator("main")).to_have_attribute("data-seq", str(seq))
    return seq


def large_cards(page):
    return [card.get_attribute("data-card") for card in page.locator(".stand .card").all()]


def tags(page):
    """The words on the layout, by the place that bears them."""
    read = "spots => spots.map(s => [s.dataset.spot, s.querySelector('.tag').textContent])"
    return {spot: words for spot, words in page.locator(".spot").evaluate_all(read) if words}


def expect_not_live(page, cause):
    expect(page.locator(".curtain")).to_contain_text(cause)
    assert page.locator(".curtain").is_visible()
    assert page.locator(".plaque").text_content() == "Not live"


def expect_live_again(page, cards):
    expect(page.locator(".plaque")).to_have_text("Betting open")
    assert page.locator(".curtain").is_hidden()
    assert large_cards(page) == cards


def test_a_display_that_joins_mid_deal_is_right_at_once(page):
    # Out so far: Q, then T J, 7 K, A 4 and 2 6.
    assert large_cards(page) == DEAL[7:9]
    assert page.locator(".progress").text_content().strip() == "Deal 12 Turn 4 of 25"
    assert tags(page) == {"2": "Loses", "6": "Wins", "high": "Wins"}
    assert tab_of(page).split(" ") == ["0", "0", "", "1", "", "1", "0", "", "", "0", "1", ".", "1"]
    assert page.locator(".bead[data-out]").count() == 9
    # Three aces among 43 cards: 3 * 40 / (43 * 42), and an edge of 3 * 2 / (2 * 43 * 42).
    assert page.locator('[data-rank="A"] .chance').all_inner_texts() == ["6.6%", "0.17%"]
    assert "Call 4 to 1, cat-hop 2 to 1" in page.locator(".rules").text_content()


def test_a_loser_closes_betting_and_moves_its_bead_but_settles_nothing_yet(rig, page):
    bead = page.locator('[data-rank="4"] .bead').nth(1)
    before = bead.bounding_box()
    show(rig, page, DEAL[:10])
    assert bead.bounding_box()["y"] > before["y"] + before["height"]
    assert large_cards(page) == [DEAL[9], None]
    assert page.locator(".plaque").text_content() == "Betting closed"
    assert tags(page) == {}


def test_the_last_turn_and_the_end_of_a_deal_kept_by_rank(rig, page):
    show(rig, page, FOSTER[:49], rules=HouseRules(cat_hop_odds=Decimal("2.5"), show_odds=False))
    assert page.locator(".call").text_content() == "Cat-hop Last three: 5 5 8 Pays 2.5 to 1"
    assert (tags(page)["8"], tags(page)["K"]) == ("Case", "Dead")
    assert page.locator(".chance:visible").count() == 0

    seq = show(rig, page, FOSTER)
    assert tags(page)["5"] == "Half"
    assert tab_of(page) == FOSTERS_TAB
    assert page.locator(".ending").text_content() == "Deal 12 complete Hock 8"
    rig.client.publish("faro/v1/main/checkpoint", checkpoint_at(seq), retain=True)
    expect(page.locator(".ending")).to_contain_text(f"at record 2741 {FINGERPRINT}")

    show(rig, page, DEAL[:51], outcome="short", number=13)
    assert page.locator(".ending").text_content() == "Deal 13 ended short Not seen: 8"


def test_a_hold_a_notice_and_each_kind_of_correction_are_said_in_words(rig, page):
    show(rig, page, DEAL[:9], alerts=(DUPLICATE, NO_CAMERA))
    assert page.locator(".plaque").text_content() == "Deal held"
    assert page.locator(".hold:visible .cause").all_inner_texts() == [DUPLICATE.message]
    assert NO_CAMERA.message in page.locator(".warning").inner_text()

    for changes, words in [
        ({}, "Turn 2, loser: 8 is now 7 (misread)"),
        ({"before": None, "position": 52, "reason": "hock_lifted"}, "Hock: 7 put in (hock lifted)"),
        ({"after": None, "position": 1, "reason": "undo"}, "Soda: 8 taken out (undo)"),
    ]:
        show(rig, page, DEAL[:9], corrections=(replace(MISREAD, **changes),))
        assert page.locator(".correction").text_content() == f"Corrected {words}"
    assert page.locator(".hold").is_hidden()


def test_markup_stays_text(rig, page):
    markup = "<script>document.title = 'ran'</script><img src=x>"
    alert = DUPLICATE.model_copy(update={"message": markup})
    show(rig, page, DEAL[:9], alerts=(alert,), rules=replace(HouseRules(), name=markup))
    assert page.locator(".hold .cause").inner_text() == markup
    assert markup in page.locator(".rules").inner_text()
    assert page.locator("body script, body img").count() == 0
    page.goto(rig.server.url + "/pit")
    expect(page.locator(".troubles")).to_contain_text(markup)
    assert page.locator("body script, body img").count() == 0


def test_a_malformed_state_is_never_taken_for_live(rig, page):
    undrawable = json.loads(state_after(DEAL[:11]))
    undrawable["last_turn"]["bets"] = {}
    for payload in ("{", json.dumps(undrawable)):
        rig.client.fall_silent()
        rig.client.publish("faro/v1/main/state", payload)
        expect_not_live(page, "made no sense")
        rig.client.announce(state_after(DEAL[:13]))
        expect_live_again(page, DEAL[11:13])


def test_the_numbers_that_follow_a_restore_are_shown(rig, page):
    seq = 1_800_000_000_001
    rig.client.announce(state_after(DEAL, seq=seq, number=40))
    rig.client.publish("faro/v1/main/checkpoint", checkpoint_at(seq, deal=40), retain=True)
    expect(page.locator(".fingerprint")).to_have_text(FINGERPRINT)
    assert page.locator("main").get_attribute("data-seq") == str(seq)
    assert "Deal 40 complete" in page.locator(".ending").text_content()


def test_a_table_that_dies_is_not_live(rig, page):
    with Listener(rig.broker.url, None, will=("faro/v1/main/status", "offline")) as table:
        table.client.socket().shutdown(socket.SHUT_RDWR)
        expect_not_live(page, "The table is offline")


def test_a_table_that_goes_silent_is_not_live_until_it_is_heard_again(rig, page, monkeypatch):
    monkeypatch.setattr("faro_hw.mqtt.heartbeat.TIMEOUT_S", 1)
    rig.client.fall_silent()
    expect_not_live(page, "The table has gone silent")
    rig.client.announce(state_after(DEAL[:13]))
    expect_live_again(page, DEAL[11:13])


def test_a_broker_restart_is_shown_and_survived(rig, page):
    rig.client.fall_silent()
    rig.broker.stop()
    expect_not_live(page, "lost the broker")
    rig.broker.start()
    expect_not_live(page, "Waiting for the table")
    with Tables(rig.broker.url) as table:
        table.announce(state_after(DEAL[:15]))
        expect_live_again(page, DEAL[13:15])


def test_a_server_restart_is_shown_and_survived(rig, page):
    rig.server.stop()
    expect_not_live(page, "lost the display server")
    rig.client.announce(state_after(DEAL[:15]))
    with serving(rig.display.routes, urlsplit(rig.server.url).netloc):
        expect_live_again(page, DEAL[13:15])


@pytest.mark.slow
def test_a_stream_that_goes_silent_is_not_live(rig, open_page):
    rig.client.announce(state_after(DEAL[:9]))
    with display_command("--broker", rig.broker.url) as (process, url):
        page = open_page(url, fake_clock=True)
        expect_live_again(page, DEAL[7:9])
        process.send_signal(signal.SIGSTOP)
        page.clock.fast_forward(SILENCE_MS)
        expect_not_live(page, "lost the display server")
        rig.client.announce(state_after(DEAL[:15]))
        process.send_signal(signal.SIGCONT)
        expect(page.locator("main")).to_have_attribute("data-seq", "15")
        expect_live_again(page, DEAL[13:15])


def test_several_tables_make_a_pit_with_trouble_first(rig, page):
    rig.client.announce(state_after(DEAL[:3], alerts=(NO_CAMERA,)), "north")
    rig.client.announce(state_after(DEAL[:5], alerts=(DUPLICATE,)), "Salón 2")
    expect(page.locator(".tile h2")).to_have_text(["Salón 2", "north", "main"])
    expect(page.locator(".troubles li")).to_contain_text([DUPLICATE.message, NO_CAMERA.message])
    assert page.locator(".rail .plaque").text_content() == "2 of 3 to check"
    page.locator(".tile").first.click()
    expect(page.locator(".board .table-name")).to_have_text("Salón 2")
    assert large_cards(page) == DEAL[3:5]

    page.goto(rig.server.url + "/pit")
    expect(page.locator(".tile")).to_have_count(3)
    rig.broker.stop()
    expect(page.locator(".plaque")).to_have_text(["Not live"] * 4)


def test_the_fullest_state_fits_every_screen(rig, page):
    show(rig, page, DEAL[:49], alerts=(DUPLICATE, NO_CAMERA), corrections=(MISREAD, MISREAD))
    spill = "node => [node.scrollWidth - node.clientWidth, node.scrollHeight - node.clientHeight]"
    for size in (TELEVISION, TABLET, PHONE):
        page.set_viewport_size(size)
        sideways, down = page.locator("html").evaluate(spill)
        assert sideways == 0
        assert down == 0 or size is PHONE
        assert page.locator(".hold").evaluate(spill) == [0, 0]


def test_the_drawn_layout_is_on_the_games_grid(page):
    read = "spots => spots.map(s => [s.dataset.spot, s.style.left, s.style.top])"
    drawn = {
        name: (round(float(x[:-1]) * 28 / 100), round(float(y[:-1]) * 16 / 100))
        for name, x, y in page.locator(".spot").evaluate_all(read)
    }
    kinds = ("flat", "high", "odd", "even")
    assert drawn == {place.on: (place.x, place.y) for place in PLACEMENTS if place.kind in kinds}
