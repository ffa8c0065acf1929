"""Simulated deals, each at another table: is a card ever wrong or out of place, or a hold false?

    FARO_SAMPLES=FOLDER python -m benchmarks.deals [--deals 200] [--first-seed 0] [--harshness 0.6]

The faces are photographs that no model was trained on. The dealer answers each hold truly.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from random import Random

import cv2

from benchmarks.films import faces_of
from benchmarks.following import Followed, follow
from faro_hw.records.facts import CardCounted
from vision.capture.cameras import Frame
from vision.enrollment.deck import Deck
from vision.pictures import Image
from vision.recognition.loading import reader_of
from vision.recognition.reader import Reader
from vision.recognition.templates.ink import paper_colour
from vision.synthetic.films import random_scene, whole_deal

PACKS = ("webcam-enroll", "deck-dim", "deck-yellow", "deck-small", "deck-antique")
ENROLLED = ("deck-antique",)


@cache
def pack_of(name: str) -> tuple[dict[str, Image], Reader]:
    # The photograph's own light is taken out, since the scene has one.
    faces = {
        card: cv2.multiply(face, (*(240 / paper_colour(face)).tolist(), 0))
        for card, face in faces_of(name).items()
    }
    return faces, reader_of(Deck.of(faces) if name in ENROLLED else None)


def dealt(seed: int, harshness: float, places: list[int]) -> tuple[list[str], Iterator[Frame]]:
    """The order and the frames. `places` gains, for each frame, how many cards have left."""
    faces, _ = pack_of(PACKS[seed % len(PACKS)])
    order, scene = Random(seed).sample(sorted(faces), 52), random_scene(faces, seed, harshness)

    def frames() -> Iterator[Frame]:
        for index, picture in enumerate(whole_deal(scene, order, seed)):
            places.append(52 - len(scene.cards) if scene.cards or any(places[-1:]) else 0)
            yield Frame(picture, index, index / scene.fps)

    return order, frames()


def answer_holds(followed: Followed, order: list[str], places: list[int]) -> None:
    while followed.state.held and followed.state.dealing:
        sighting = next(alert.sighting for alert in followed.state.alerts if alert.holds)
        counted = len(followed.state.counted)
        if missed := order[counted : places[sighting.frame] + 1]:
            if sighting.shows == "unknown" or len(missed) == 1:
                followed.answer(sighting.at_s, "name_card", missed[:1])
            else:
                followed.answer(sighting.at_s, "missed_cards", missed)
        else:
            followed.answer(sighting.at_s, "no_card")


def trial(seed: int, harshness: float) -> Counter[str]:
    cv2.setNumThreads(1)
    places: list[int] = []
    order, frames = dealt(seed, harshness, places)
    followed = follow(frames, pack_of(PACKS[seed % len(PACKS)])[1])
    answer_holds(followed, order, places)
    read = [card for card in followed.of(CardCounted) if card.source == "camera"]
    tally = Counter(f"holds for {code}" for code in followed.holds)
    tally["cards read"] = len(read)
    tally["cards wrong or out of place"] = sum(one.card != order[one.position - 1] for one in read)
    tally["deals not complete"] = followed.outcomes != ["complete"]
    tally["deals with no hold"] = followed.outcomes == ["complete"] and not followed.holds
    return +tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--harshness", type=float, default=0.6)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds, total = range(options.first_seed, options.first_seed + options.deals), Counter[str]()
    with ProcessPoolExecutor(options.jobs) as pool:
        tallies = pool.map(partial(trial, harshness=options.harshness), seeds)
        for seed, tally in zip(seeds, tallies, strict=True):
            total += tally
            if tally != {"cards read": 52, "deals with no hold": 1}:
                print(f"Seed {seed}: {dict(tally)}", flush=True)
    print(f"{options.deals} deals: {dict(total)}")


if __name__ == "__main__":
    main()
