"""What verify.html shows and how it takes its inputs. test_bundles.py has what it checks."""

import base64
import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from faro_hw.audit.log import keys
from faro_hw.audit.log.chain import fingerprint
from faro_hw.records.format import commands
from tests.audit.evening import AWKWARD_NAME, FIRST, MISREAD_POSITION, deal_evening
from tests.audit.tampering import entries_of, export, members_of, verify_path, zipped
from tests.audit.verify.forging import (
    body_of,
    export_redacted,
    hash_of,
    honest_members,
    key_of,
    lines_of,
    signed_anew,
)
from tests.audit.verify.verifiers import PAGE_URL, by_page
from tests.browser import PHONE
from tests.table.bench import SUPERVISOR, TableHarness, shuffled

VERIFIED, FAILED = re.compile("^Verified"), re.compile(r"^FAILED\.")
NOT_RUN = re.compile("^FAILED to run")
JPEG = cv2.imencode(".jpg", np.full((40, 30), 200, np.uint8))[1].tobytes()
SIGNS = str.maketrans({"S": "♠", "H": "♥", "D": "♦", "C": "♣", "T": "10"})


@pytest.fixture(scope="module")
def pictured(tmp_path_factory):
    """The usual evening, with pictures that a browser can show."""
    data = tmp_path_factory.mktemp("pictured")
    return deal_evening(data, picture=lambda *seen: JPEG + repr(seen).encode()).data


@pytest.fixture(scope="module")
def deal(pictured, tmp_path_factory):
    return export(pictured, tmp_path_factory.mktemp("bundle") / "deal.zip", (1, 1))


@pytest.fixture(scope="module")
def short_deal(pictured, tmp_path_factory):
    return export(pictured, tmp_path_factory.mktemp("bundle") / "short.zip", (2, 2))


@pytest.fixture
def page(shared_page):
    shared_page.goto(PAGE_URL)
    return shared_page


def status(page):
    return page.get_by_role("status")


def choose(page, bundle, verdict=VERIFIED):
    page.locator("input[type=file]").first.set_input_files(bundle)
    expect(status(page)).to_have_text(verdict)


def shown(page, selector):
    return [text.replace("\ufe0e", "") for text in page.locator(selector).all_text_contents()]


def local_time(entry, zone):
    return f"{datetime.fromisoformat(entry.time).astimezone(ZoneInfo(zone)):%H:%M:%S}"


def test_a_deal_is_shown_as_corrected_with_its_pictures_and_no_network(page, deal):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    expect(status(page)).to_have_text("No bundle has been chosen yet.")
    choose(page, deal)

    assert shown(page, "figure b") == [card.translate(SIGNS) for card in FIRST]
    captions = shown(page, "figcaption")
    assert captions[MISREAD_POSITION - 1].endswith(f"corrected from {FIRST[9].translate(SIGNS)}")
    assert captions[10].endswith("keyed") and len(shown(page, "figure em")) == 2
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth === 30)")
    assert page.locator("figure img").count() == 52
    page.locator("figure button").nth(2).click()
    expect(page.get_by_role("dialog")).to_contain_text("the winning card of turn 1")

    winners = [e for e in entries_of(deal) if getattr(e.record, "role", None) == "winner"]
    assert shown(page, "h4 time")[1:-1] == [local_time(entry, "Asia/Tokyo") for entry in winners]
    text = page.locator("body").inner_text()
    for words in (
        "Asia/Tokyo, this device's time zone",
        "Supervisor (badge 2) said that an earlier card was wrong",
        f"{AWKWARD_NAME} already has 10.00",
        "has not recomputed them",
        "did not come from the house",
        "What this page does not check",
    ):
        assert words in text
    heads = map(json.loads, lines_of(members_of(deal), "heads.jsonl"))
    ending = [head for head in heads if head["mark"] == "checkpoint"][-1]
    assert fingerprint(ending["hash"]) in shown(page, "dd")
    assert page.locator("td b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert [url for url in requests if not url.startswith("blob:")] == [PAGE_URL]


def test_nothing_of_a_bundle_that_fails_is_shown(page, short_deal, tmp_path):
    choose(page, short_deal)
    members = members_of(short_deal)
    members[[name for name in members if ".jpg" in name][-1]] = JPEG
    choose(page, zipped(tmp_path / "altered.zip", members), FAILED)
    assert page.locator("details, img").count() == 0
    expect(page.get_by_text("What the record shows")).to_be_hidden()


def test_the_tables_zone_and_hashes_are_shown_and_an_unknown_record_is_only_hashed(
    page, small_log, tmp_path
):
    def altered(line):
        body = body_of(line).replace(b'"time_zone":null', b'"time_zone":"America/Denver"')
        body = body.replace(b'"code_sha256":null', b'"code_sha256":"%b"' % (b"c" * 64))
        return body.replace(b'"motion_seen"', b'"bell_rung"')

    bodies = dict(enumerate(map(altered, lines_of(honest_members(small_log))), start=1))
    said = by_page(page, zipped(tmp_path / "zone.zip", signed_anew(small_log, bodies)))
    assert said.startswith("Verified")
    assert {"America/Denver, the table's time zone", "c" * 64} <= set(shown(page, "dd"))
    soda = next(entry for entry in entries_of(small_log) if entry.record.type == "card")
    assert shown(page, "h4 time")[0] == local_time(soda, "America/Denver")


def test_of_many_deals_only_an_opened_one_is_drawn_and_an_added_card_has_no_time(page, tmp_path):
    with TableHarness(tmp_path / "data", parts=()) as bench:
        for seed in range(4):
            bench.do(commands.NewDeal())
            for card in shuffled(seed)[:3]:
                bench.do(commands.Key(card=card))
        added = commands.Correct(change="insert", position=3, card=shuffled(3)[9], reason="other")
        bench.do(added, SUPERVISOR)
    choose(page, export(bench.data, tmp_path / "deals.zip"))
    assert page.locator("figure").count() == 0
    page.get_by_text("Deal 4", exact=True).click()
    expect(page.locator("h4")).to_have_text([re.compile(r"Soda \d"), "Turn 1", "Turn 2 unfinished"])
    expect(page.locator("figure").nth(2)).to_contain_text("put in by a correction")


def test_a_key_and_fingerprints_are_read_as_people_give_them(page, small_log, tmp_path):
    key, members = key_of(small_log), honest_members(small_log)
    bundle, pem = zipped(tmp_path / "honest.zip", members), keys.public_pem(key)
    for given in (
        pem.replace("\n", " "),
        "Here it is:\r\n" + "".join(f"> {line}\r\n" for line in pem.splitlines()),
        pem.replace("-----", "—"),
        pem.splitlines()[1],
        f" {keys.public_hex(key).upper()}.\n",
        key.public_bytes_raw().hex(":"),
    ):
        assert "key that you gave" in by_page(page, bundle, given)
    private = (small_log / keys.KEY_FILE).read_text()
    for given in (pem[:50], pem * 2, keys.public_hex(key)[1:], "-", private):
        assert NOT_RUN.match(by_page(page, bundle, given))

    codes = [fingerprint(hash_of(line)) for line in lines_of(members)]
    misread = [code.translate(str.maketrans("OIB-", "018 ")).lower() for code in codes]
    for typed in (misread, [", ".join(codes).replace("-", "–")]):
        assert by_page(page, bundle, None, typed).count("matches record") == len(codes)
    for typed in (codes[0][:-1], f"{codes[0]} A", "9" * 16, "-"):
        assert NOT_RUN.match(by_page(page, bundle, None, [typed]))


def test_a_change_of_key_or_fingerprint_takes_the_verdict_down_and_checks_again(
    page, short_deal, pictured, small_log, tmp_path
):
    choose(page, short_deal)
    page.get_by_label("A fingerprint that you").fill("AAAA-AAAA")
    assert not VERIFIED.match(status(page).inner_text()) and not shown(page, "figure")
    expect(status(page)).to_have_text(NOT_RUN)
    page.get_by_label("A fingerprint that you").fill(fingerprint(verify_path(short_deal).end.hash))
    expect(status(page)).to_contain_text("matches record")
    page.get_by_label("The table's public key").fill(keys.public_hex(key_of(small_log)))
    expect(status(page)).to_have_text(FAILED)
    for content, verdict in ((keys.public_pem(key_of(pictured)), VERIFIED), ("", NOT_RUN)):
        (tmp_path / "table.pub").write_text(content, "utf-16")
        page.get_by_label("choose its file").set_input_files(tmp_path / "table.pub")
        expect(status(page)).to_have_text(verdict)


def test_a_slow_check_never_overwrites_that_of_a_bundle_dropped_later(page, short_deal):
    # Holds the first check at its start, and tells when it has gone on to its end.
    page.evaluate("""() => {
      const unheld = verifyBundle, held = new Promise((resolve) => { window.release = resolve; });
      verifyBundle = (file, key, fingerprints) => {
        verifyBundle = unheld;
        return window.slow = held.then(() => unheld(file, key, fingerprints, () => {}));
      };
    }""")
    choose(page, short_deal, "Checking…")
    drop(page, "later.zip", b"no zip")
    expect(status(page)).to_have_text(FAILED)
    page.evaluate("async () => { release(); await slow; }")
    assert FAILED.match(status(page).inner_text()) and not shown(page, "figure")
    drop(page, "deal.zip", short_deal.read_bytes())
    expect(status(page)).to_have_text(VERIFIED)


def drop(page, name, content):
    script = """([name, content]) => {
      const dataTransfer = new DataTransfer();
      const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
      dataTransfer.items.add(new File([bytes], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, base64.b64encode(content).decode()])


def test_a_browser_without_ed25519_says_so_and_blames_no_bundle(page, short_deal):
    page.evaluate("""() => {
      crypto.subtle.importKey = () => Promise.reject(new DOMException("", "NotSupportedError"));
    }""")
    choose(page, short_deal, NOT_RUN)
    expect(status(page)).to_contain_text(re.compile("tells nothing about the bundle.*Firefox 129"))


def test_a_players_copy_shows_their_bets_and_no_other_name(page, pictured, tmp_path):
    said = by_page(page, export_redacted(pictured, tmp_path / "ada.zip", "Ada", (0, 1)))
    (text,) = shown(page, "#record")
    assert "cannot know what they hold" in said and "“Ada”" in said
    assert "Ada puts 5.00" in text and "by badge 2" in text
    assert not re.search("Zoë|Supervisor", text)
