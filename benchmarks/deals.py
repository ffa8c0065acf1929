"""Simulated deals, each at another table: is a card ever wrong or out of place, or a hold false?

    FARO_SAMPLES=FOLDER python -m benchmarks.deals [--deals 200] [--first-seed 0] [--harshness 0.6]

The faces are photographs that no model was trained on. The dealer answers each hold truly. A hold
is false unless the dealer's hand caused it, by hiding a face or a whole pull.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, takewhile
from random import Random

import cv2

from benchmarks.films import faces_of
from benchmarks.following import Followed, follow
from faro_common.errors import InputError
from faro_hw.records.format.facts import AlertRaised, CardCounted
from vision.capture.cameras import Frame
from vision.enrollment.deck import Deck
from vision.pictures import Image
from vision.recognition.loading import reader_of
from vision.recognition.reader import Reader
from vision.recognition.templates.ink import paper_colour
from vision.synthetic.rng import Rng
from vision.synthetic.scene import DealerStyle, Frames, Scene
from vision.synthetic.stage import Stage

PACKS = ("webcam-enroll", "deck-dim", "deck-yellow", "deck-small", "deck-antique")
ENROLLED = ("deck-antique",)
RATES = (30, 30, 20, 15)
MISHAP_CHANCE = 0.1
"""At each card."""


def whole_deal(scene: Scene, cards: Sequence[str], seed: int) -> Frames:
    """From the empty table to the gathering of the piles."""
    rng = Rng(seed)

    def lasting(least_s: float, most_s: float) -> int:
        return max(1, round(rng.uniform(least_s, most_s) * scene.fps))

    pull_s = rng.uniform(0.15, 0.4)
    yield from scene.rest(lasting(0.6, 1))
    yield from (scene.carry_in if rng.chance(0.6) else scene.load)(cards, lasting(0.5, 1))
    yield from scene.rest(lasting(0.8, 1.2))
    for place in range(len(cards)):
        mishap = rng.pick(["palm", "finger", "push", "stop", "knock", "light"])
        mishap = mishap if rng.chance(MISHAP_CHANCE) else ""
        if mishap == "palm":
            yield from chain(scene.cover(lasting(0.2, 1)), scene.rest(lasting(0.2, 0.4)))
        elif mishap == "finger":
            yield from scene.finger(lasting(0.3, 1), (rng.uniform(0.2, 0.8), rng.uniform(0.4, 0.9)))
        elif mishap == "push":
            yield from scene.push_back(lasting(0.3, 0.6), rng.uniform(0.1, 0.5))
            yield from scene.rest(lasting(0.2, 0.4))
        elif mishap == "knock":
            room = 0.03 * min(scene.stage.optics.size_px)
            dx, dy = rng.uniform(-room, room, 2).tolist()
            yield from chain(scene.nudge(dx, dy, rng.uniform(-3, 3)), scene.rest(lasting(0.3, 0.5)))
        elif mishap == "light":
            blue, green, red = (rng.uniform(170, 255) * rng.uniform(0.85, 1, 3)).tolist()
            yield from scene.relight((blue, green, red), lasting(0.1, 0.6))
        pause = (rng.uniform(0.2, 0.8), lasting(0.3, 1)) if mishap == "stop" else (0, 0)
        yield from scene.reach(lasting(0.08, 0.15))
        yield from scene.pull(lasting(pull_s, 1.3 * pull_s), pause=pause)
        yield from scene.rest(lasting(0.55, 0.75) if place % 2 else lasting(0.35, 0.5))
    yield from chain(scene.rest(lasting(0.5, 1)), scene.gather(), scene.rest(lasting(0.5, 0.8)))


@dataclass
class Truth:
    places: list[int] = field(default_factory=list)
    """For each frame, how many cards have left."""
    hidden: list[float] = field(default_factory=list)
    slid: list[float] = field(default_factory=list)
    fps: float = 30

    def place_in(self, frame: int) -> int:
        """The next face is in plain sight a moment before a card counts as gone."""
        return self.places[min(frame + round(0.1 * self.fps), len(self.places) - 1)]

    def place_shown_in(self, frame: int) -> int:
        """Asked about a card that has stopped nearly out, a dealer names the one behind it."""
        return max(self.place_in(frame), self.places[frame] + (self.slid[frame] > 0.7))

    def justifies_a_hold(self, frame: int) -> bool:
        """A face was never 90% in sight for 0.2 s, or the pull was half hidden for 0.4 s."""
        place = self.place_in(frame)
        frames = [at for at, each in enumerate(self.places) if place - 1 <= each <= place]
        in_sight = Counter(self.places[at] for at in frames if self.hidden[at] < 0.1)
        never_clear = min(in_sight[each] for each in {max(0, place - 1), place}) < 0.2 * self.fps
        pulled_at = self.places.index(place)
        in_the_way = [share > 0.5 for share in self.hidden[:pulled_at]]
        covered = len(list(takewhile(bool, reversed(in_the_way))))
        return never_clear or covered >= 0.4 * self.fps - 1


@cache
def pack_of(name: str) -> tuple[dict[str, Image], Reader]:
    # The photograph's own light is taken out, since the scene has one.
    faces = {
        card: cv2.multiply(face, (*(240 / paper_colour(face)).tolist(), 0))
        for card, face in faces_of(name).items()
    }
    return faces, reader_of(Deck.of(faces) if name in ENROLLED else None)


@dataclass(frozen=True)
class Ranges:
    harshness: float = 0.6
    packs: Sequence[str] = PACKS
    rates: Sequence[int] = RATES

    def pack_for(self, seed: int) -> tuple[dict[str, Image], Reader]:
        return pack_of(self.packs[seed % len(self.packs)])


def dealt(seed: int, ranges: Ranges, truth: Truth) -> tuple[list[str], Iterator[Frame]]:
    """The order and the frames. `truth` grows as they are taken."""
    faces, _ = ranges.pack_for(seed)
    order = Random(seed).sample(sorted(faces), 52)
    rng, stage = Rng(seed), Stage.random(seed, ranges.harshness)
    scene = Scene(faces, stage, seed, DealerStyle.random(rng), rng.pick(ranges.rates))
    truth.fps = scene.fps

    def frames() -> Iterator[Frame]:
        for index, picture in enumerate(whole_deal(scene, order, seed)):
            truth.places.append(
                52 - len(scene.cards) if scene.cards or any(truth.places[-1:]) else 0
            )
            truth.hidden.append(scene.hidden)
            truth.slid.append(scene.slid)
            yield Frame(picture, index, index / scene.fps)

    return order, frames()


def answer_holds(followed: Followed, order: list[str], truth: Truth) -> None:
    while followed.state.held and followed.state.deal.is_open:
        alert = next(alert for alert in followed.state.alerts if alert.holds)
        sighting = alert.sighting
        counted = len(followed.state.deal.counted)
        if missed := order[counted : truth.place_shown_in(sighting.frame) + 1]:
            if len(missed) > 1 and alert.code == "gap":
                followed.answer(sighting.at_s, "missed_cards", missed[:-1])
            else:
                followed.answer(sighting.at_s, "name_card", missed[:1])
        else:
            followed.answer(sighting.at_s, "no_card")


def trial(seed: int, ranges: Ranges) -> Counter[str]:
    cv2.setNumThreads(1)
    order, frames = dealt(seed, ranges, truth := Truth())
    followed = follow(frames, ranges.pack_for(seed)[1])
    # After a card out of place, the true answer may be refused.
    with suppress(InputError):
        answer_holds(followed, order, truth)
    read = [card for card in followed.of(CardCounted) if card.source == "camera"]
    tally = Counter(
        "justified holds" if truth.justifies_a_hold(alert.sighting.frame) else f"false {alert.code}"
        for alert in followed.of(AlertRaised)
        if alert.holds
    )
    tally["cards read"] = len(read)
    tally["cards wrong or out of place"] = sum(one.card != order[one.position - 1] for one in read)
    tally["deals not complete"] = followed.outcomes != ["complete"]
    tally["deals with no hold"] = followed.outcomes == ["complete"] and not followed.holds
    return +tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--harshness", type=float, default=Ranges.harshness)
    parser.add_argument("--packs", nargs="+", default=PACKS, help="folders of cards/")
    parser.add_argument("--rates", nargs="+", type=int, default=RATES, help="frames a second")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds, total = range(options.first_seed, options.first_seed + options.deals), Counter[str]()
    with ProcessPoolExecutor(options.jobs) as pool:
        ranges = Ranges(options.harshness, options.packs, options.rates)
        tallies = pool.map(partial(trial, ranges=ranges), seeds)
        for seed, tally in zip(seeds, tallies, strict=True):
            total += tally
            if tally != {"cards read": 52, "deals with no hold": 1}:
                print(f"Seed {seed}: {dict(tally)}", flush=True)
    print(f"{options.deals} deals: {dict(total)}")


if __name__ == "__main__":
    main()
