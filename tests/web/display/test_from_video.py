"""From pixels to a browser, through `faro-hw run`."""

import json

import pytest
from playwright.sync_api import expect

from faro_common.cards import PACK
from faro_hw.service.app import Service
from faro_hw.service.settings import load_settings
from tests.brokers import Listener, Mosquitto
from tests.support import faro_hw
from tests.web.display.rig import DEAL, FOSTERS_TAB, following, serving, tab_of
from vision.synthetic.films import write_video
from vision.synthetic.packs.pack import draw_card
from vision.synthetic.scene import Scene
from vision.synthetic.stage import Stage

# Notes [turn, loser, winner] whenever a live page has drawn a whole turn.
NOTE_TURNS = """() => {
  window.turnsShown = [];
  new MutationObserver(() => {
    const cards = [...document.querySelectorAll('[data-link="live"] .stand .card[data-card]')];
    const turn = document.querySelector(".progress").textContent.match(/Turn (\\d+)/);
    if (turn && cards.length === 2) turnsShown.push([+turn[1], ...cards.map(c => c.dataset.card)]);
  }).observe(document.body, { subtree: true, childList: true });
}"""


def dealing(cards):
    scene = Scene({card: draw_card(card) for card in PACK}, Stage().sized(480, 360))
    yield from scene.rest(10)
    yield from scene.load(cards)
    for _ in cards[1:]:
        yield from scene.rest(9)
        yield from scene.pull()
    yield from scene.rest(15)


@pytest.mark.slow
def test_a_whole_deal_goes_from_video_to_display(program, tmp_path, open_page):
    video, data = tmp_path / "deal.avi", tmp_path / "data"
    write_video(video, dealing(DEAL))
    with (
        Mosquitto(program("mosquitto"), tmp_path) as broker,
        Listener(broker.url) as witness,
        following(broker.url) as display,
        serving(display.routes) as server,
    ):
        page = open_page(server.url)
        expect(page.locator(".curtain")).to_contain_text("Waiting for the table")
        page.evaluate(NOTE_TURNS)
        places = ["--data", data, "--broker", broker.url, "--http", "127.0.0.1:0"]
        done = faro_hw("run", "--camera", video, "--fast", "--json", *places)
        assert done.returncode == 0, done.stderr
        expect(page.locator(".curtain")).to_contain_text("The table is offline")
        shown = {tuple(turn) for turn in page.evaluate("turnsShown")}
        fingerprint = page.locator(".fingerprint").text_content()
        assert fingerprint == witness.json("checkpoint")[-1]["end_fingerprint"]

    # At full speed a turn may be overtaken by the next card, but none may be shown wrong.
    assert shown <= {(turn, *DEAL[2 * turn - 1 : 2 * turn + 1]) for turn in range(1, 26)}
    assert len(shown) > 1
    assert tab_of(page) == FOSTERS_TAB
    assert json.loads(done.stdout.splitlines()[-1])["outcome"] == "complete"

    # The table's own server and broker show the same once it is running again.
    flags = {"data": data, "web.http": "127.0.0.1:0", "mqtt.embedded_port": 0}
    with Service(load_settings(None, flags)) as service:
        page.goto(service.web_url)
        expect(page.locator("main")).to_have_attribute("data-link", "live")
        expect(page.locator(".ending")).to_contain_text("Deal 1 complete")
        assert tab_of(page) == FOSTERS_TAB
