"""Alerts answered in Chromium: from the sample videos, and from sightings given to the table."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from faro_hw.audit.deals import load_deal
from faro_hw.audit.log.reader import LogReader
from tests.browser import PHONE
from tests.support import faro_hw, free_port
from tests.table.bench import UNKNOWN, TableHarness
from tests.web.console.rig import add_operators, open_console, running, sign_in, touch
from vision.sightings import Transition


@pytest.fixture(scope="module")
def deck(samples, tmp_path_factory):
    deck = tmp_path_factory.mktemp("deck") / "webcam.deck"
    assert faro_hw("enroll", samples / "deals/webcam-enroll.mp4", "--out", deck).returncode == 0
    return deck


@pytest.fixture
def data(tmp_path):
    add_operators(tmp_path, "Bea", "Dan", "Sue")
    return tmp_path


@pytest.fixture
def play(samples, deck, data):
    """Runs the table on a video. The run ends with it, and leaves the deal held."""

    def play(name):
        video, http = samples / f"deals/{name}.mp4", f"127.0.0.1:{free_port()}"
        flags = ("--camera", video, "--deck", deck, "--data", data, "--http", http)
        run = faro_hw("run", *flags, "--fast")
        assert run.returncode == 0, run.stderr

    return play


def published(service, kind, field):
    return [event[field] for event in service.events if event["type"] == kind]


def expect_pictures(within, count):
    pictures = within.locator("img.evidence")
    expect(pictures).to_have_count(count)
    for picture in pictures.all():
        expect(picture).to_have_js_property("naturalWidth", 234)


def test_the_joker_is_no_card_and_the_cards_dealt_after_it_follow_in_order(open_page, play, data):
    play("webcam-joker")
    with running(data) as service:
        page = open_console(open_page, service, "Dan")
        hold = page.locator(".hold")
        expect(hold).to_contain_text("A card could not be read")
        expect(hold).to_contain_text("Cards shown since: 4.")
        expect_pictures(hold, 1)
        assert len(service.table.state.deal.cards) == 18
        touch(hold, "It was no card")
        expect(hold).to_have_count(0)
        assert published(service, "card", "card") == ["4H", "JD", "2H", "QD"]
        assert published(service, "card", "position") == [19, 20, 21, 22]
        assert published(service, "turn", "turn") == [9, 10]

        page.get_by_role("link", name="Turns").click()
        page.locator('[data-step="10"]').click()
        expect(page.locator(".pictures .card-label")).to_have_text(["J", "2"])
        expect_pictures(page.locator(".pictures"), 2)
    with closing(LogReader(data)) as log:
        assert load_deal(log, 1).alerts[0].answer.operator.name == "Dan"


def test_the_duplicate_is_shown_beside_its_twin_and_a_supervisor_voids(open_page, play, data):
    play("webcam-duplicate")
    with running(data) as service:
        page = open_console(open_page, service, "Dan", PHONE)
        hold = page.locator(".hold")
        expect(hold).to_contain_text("This card is already out")
        expect_pictures(hold, 2)
        touch(hold, "Void the deal")
        touch(page, "Foul pack")
        sign_in(page, "Sue")
        expect(hold).to_have_count(0)
        assert published(service, "deal_ended", "outcome") == ["void"]
        assert len(service.table.state.deal.cards) == 27


def test_an_unread_card_is_named_in_two_touches(open_page, data):
    with TableHarness(data) as bench:
        bench.deal(["QS", "TH", UNKNOWN, "7C"])
    with running(data) as service:
        page = open_console(open_page, service, "Dan", view="bets")
        touch(page, "Name the card")
        touch(page.get_by_role("dialog"), "jack")
        expect(page.locator(".hold")).to_have_count(0)
        assert service.table.state.deal.cards == ("QS", "TH", "J", "7C")


def test_missed_cards_are_keyed_in_order(open_page, data):
    with TableHarness(data) as bench:
        bench.deal(["QS", "TH", "JD"])
        bench.cover("4C")
    with running(data) as service:
        page = open_console(open_page, service, "Dan")
        touch(page, "Key in the missed cards")
        page.keyboard.type("79")
        page.keyboard.press("Backspace")
        page.keyboard.type("dk")
        touch(page, "Count them")
        expect(page.locator(".hold")).to_have_count(0)
        assert service.table.state.deal.cards == ("QS", "TH", "JD", "7", "KD", "4C")


def test_of_a_fifth_of_a_rank_the_supervisor_says_which_was_wrong(open_page, data):
    with TableHarness(data) as bench:
        bench.deal(["7S", "7H", UNKNOWN])
        bench.resolve("name_card", "7")
        bench.pull_each(["7D", "7C"])
    with running(data) as service:
        page = open_console(open_page, service, "Bea")
        touch(page, "The earlier read was wrong")
        page.get_by_role("dialog").get_by_role("button", name="The winner").click()
        expect(page.get_by_role("dialog", name="What was")).to_be_visible()
        page.keyboard.type("8")
        expect(page.locator(".hold")).to_have_count(0)
        assert service.table.state.deal.cards == ("7S", "7H", "8", "7D", "7C")


def test_a_double_touch_answers_one_alert_and_not_the_next_as_well(open_page, data):
    with TableHarness(data) as bench:
        bench.deal(["QS", "TH", UNKNOWN, "JD", UNKNOWN])
    with running(data) as service:
        page = open_console(open_page, service, "Dan")
        no_card = page.get_by_role("button", name="It was no card")
        no_card.hover()
        page.mouse.down()
        page.mouse.up()
        expect(page.locator(".counted .card-label")).to_have_count(3)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        touch(page, "Name the card")
        page.keyboard.type("4")
        expect(page.locator(".counted .card-label")).to_have_text(["Q", "10", "J", "4"])


def test_a_doubtful_soda_is_asked_about_in_its_own_words(open_page, data):
    with TableHarness(data) as table:
        table.show("7H", Transition.GAP)
        table.pull("2C")
    with running(data) as service:
        hold = open_console(open_page, service, "Dan").locator(".hold")
        expect(hold).to_contain_text("The soda is in doubt")
        expect(hold).to_contain_text("Is the seven of hearts the soda?")
        touch(hold, "Yes, it is the soda")
        expect(hold).to_have_count(0)
        assert published(service, "card", "card") == ["7H", "2C"]
