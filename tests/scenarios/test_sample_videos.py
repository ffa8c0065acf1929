"""The sample films, from `enroll` through `run`, with default settings."""

import functools
import json
import subprocess

import pytest

from benchmarks.films import ENROLLED, expected, frames_of, reader_for
from benchmarks.following import follow
from tests.brokers import Listener, Mosquitto
from tests.support import faro_hw, wait_for

MAST = ("locked", "auto", "resting", "crossing", "novice", "double", "joker", "duplicate")
OTHER_TABLES = ("silver-box", "wood-on-wood", "saloon", "phone-on-tripod", "no-box", "period")
WEBCAM = [
    f"deals/webcam-{name}" for name in ("steady", "fast", "rough", "double", "duplicate", "joker")
]
FILMS = [
    *(f"tables/mast-{name}" for name in MAST),
    *(f"tables/{name}" for name in OTHER_TABLES),
    *WEBCAM,
    "deals/antique-steady",
]


@pytest.fixture(scope="module")
def deck_flags(samples, tmp_path_factory):
    @functools.cache
    def enroll(film):
        if film is None:
            return []
        deck = tmp_path_factory.mktemp("decks") / "pack.deck"
        enrolled = faro_hw("enroll", samples / f"{film}.mp4", "--out", deck)
        assert enrolled.returncode == 0, enrolled.stderr
        return ["--deck", deck]

    return enroll


def truth_of(samples, film):
    return json.loads((samples / f"{film}.json").read_text())


def run(video, folder, *flags):
    flags = ["--data", folder / "data", "--http", "127.0.0.1:0", *flags]
    result = faro_hw("run", "--camera", video, *flags, "--fast", "--json")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def of(events, kind):
    return [event for event in events if event["type"] == kind]


def result_of(events):
    return (
        [card["card"] for card in of(events, "card")],
        [alert["code"] for alert in of(events, "alert")],
        [ending["outcome"] for ending in of(events, "deal_ended")],
    )


@pytest.mark.parametrize("film", FILMS)
def test_a_film_joined_to_itself_gives_its_result_twice(
    film, samples, deck_flags, program, tmp_path
):
    """A deal that is held stays held, so such a film gives its result once."""
    truth, twice = truth_of(samples, film), tmp_path / "twice.mp4"
    join = ["-v", "error", "-stream_loop", "1", "-i", samples / f"{film}.mp4", "-c", "copy", twice]
    subprocess.run([program("ffmpeg"), *join], check=True)
    events = run(twice, tmp_path, *deck_flags(ENROLLED.get(film)))
    cards, holds, outcomes = expected(truth)
    times = 1 if holds else 2
    assert result_of(events) == (cards * times, holds, outcomes * times)
    assert len(of(events, "turn")) == min(25, (len(cards) - 1) // 2) * times
    for ending in of(events, "deal_ended"):
        assert len(set(cards + ending["missing"])) == len(cards + ending["missing"]) == 52
    for event, face in zip(of(events, "card")[: len(cards)], truth["shown"], strict=False):
        assert event["frame"] - face["clear_from_frame"] <= round(0.2 * truth["fps"])
    assert faro_hw("audit", "verify", "--data", tmp_path / "data").returncode == 0


@pytest.mark.parametrize("film", FILMS)
def test_every_third_frame_is_enough(film, samples):
    truth = truth_of(samples, film)
    frames = frames_of(samples / f"{film}.mp4", 3 if truth["fps"] == 30 else 1)
    followed = follow(frames, reader_for(ENROLLED.get(film)))
    assert (followed.cards, followed.holds, followed.outcomes) == expected(truth)


@pytest.mark.parametrize("film", WEBCAM)
def test_an_enrolled_pack_reaches_a_subscriber(film, samples, deck_flags, program, tmp_path):
    with Mosquitto(program("mosquitto"), tmp_path) as broker, Listener(broker.url) as listener:
        deck = deck_flags("deals/webcam-enroll")
        events = run(samples / f"{film}.mp4", tmp_path, "--broker", broker.url, *deck)
        wait_for(lambda: b"offline" in listener.payloads("status"))
    assert listener.json("event") == events
    assert result_of(events) == expected(truth_of(samples, film))
    assert listener.json("state")[-1]["phase"] == ("held" if of(events, "alert") else "ended")


def test_a_film_gives_the_same_events_on_every_run(samples, tmp_path):
    first, second = (run(samples / "tables/silver-box.mp4", tmp_path / name) for name in "ab")
    assert [event | {"time": 0} for event in first] == [event | {"time": 0} for event in second]


@pytest.mark.parametrize("name", ["torn-frames", "light-bands", "stretched"])
def test_a_spoiled_video_gives_its_cards(name, samples, tmp_path):
    cards, alerts, _ = result_of(run(samples / f"inputs/{name}.mp4", tmp_path))
    dealt, holds, _ = expected(truth_of(samples, "deals/webcam-joker"))
    assert len(cards) >= 5
    assert (cards, alerts) == (dealt[: len(cards)], holds if cards == dealt else [])


@pytest.mark.parametrize(
    ("film", "before", "after"),
    [
        ("silver-box", ["-ss", "9.7"], []),
        ("no-box", ["-ss", "41"], []),
        ("mast-auto", ["-ss", "55"], []),
        ("mast-auto", [], ["-vf", "select='not(between(t,9.2,11.3))',fps=30"]),
    ],
    ids=["joined late", "with no box", "with its pile half in view", "frozen and then compressed"],
)
def test_a_film_that_hides_cards_is_held(film, before, after, samples, program, tmp_path):
    video, source = tmp_path / "film.mp4", samples / f"tables/{film}.mp4"
    flags = [*before, "-t", "14", "-i", source, *after, "-preset", "ultrafast", video]
    subprocess.run([program("ffmpeg"), "-v", "error", *flags], check=True)
    cards, alerts, _ = result_of(run(video, tmp_path))
    dealt = expected(truth_of(samples, f"tables/{film}"))[0]
    assert (cards, alerts) == (dealt[: len(cards)], ["gap"])
    assert faro_hw("audit", "verify", "--data", tmp_path / "data").returncode == 0


def test_a_mirrored_video_names_the_setting_that_fixes_it(samples, tmp_path):
    video, settings = samples / "inputs/mirrored.mp4", tmp_path / "faro-hw.toml"
    alerts = {one["code"]: one["message"] for one in of(run(video, tmp_path / "a"), "alert")}
    assert "camera.mirror = true" in alerts["camera_unusable"]
    settings.write_text("camera.mirror = true")
    cards, _, _ = result_of(run(video, tmp_path / "b", "--config", settings))
    assert cards[:5] == expected(truth_of(samples, "deals/webcam-joker"))[0][:5]


def test_a_video_with_a_bad_block_is_followed_or_held_for_a_gap(samples, tmp_path):
    cards, alerts, _ = result_of(run(samples / "inputs/one-bad-block.mp4", tmp_path))
    dealt = expected(truth_of(samples, "deals/webcam-fast"))[0]
    assert len(cards) >= 21
    assert (cards, alerts) == (dealt[: len(cards)], [] if cards == dealt else ["gap"])
