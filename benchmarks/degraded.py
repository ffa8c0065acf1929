"""The enrolled reader on degraded pictures of the window, and the time of one read.

    FARO_SAMPLES=FOLDER python -m benchmarks.degraded [--pictures 100000] [--harsh] [--displaced]

Each pack is enrolled from one photograph a card. A trial shows a card either way up and a little
out of place under a box's lips, spoils the picture, and reads it as the pipeline would.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.films import faces_of
from faro_common.cards import PACK
from faro_hw.bench.accuracy import verdict_of
from vision.enrollment.deck import Deck
from vision.pictures import FACE_SIZE, Image, straighten
from vision.recognition.reader import EnrolledReader
from vision.recognition.templates.ink import paper_colour
from vision.synthetic.augmentation import HARSH, ORDINARY, Conditions, degrade

PACKS = (
    *("webcam-enroll", "deck-antique", "deck-french-grey", "deck-dim", "deck-small"),
    *("deck-four-index", "deck-yellow", "art-classic", "art-jumbo", "deck-black"),
)
LIP = 0.035
PLAY = 0.01
"""How far each corner of the window may be out of place. Both are in widths of the card."""


def in_window(face: Image, rng: np.random.Generator, play: float) -> Image:
    width, height = FACE_SIZE
    lip = LIP * width
    corners = np.array(
        [[lip, lip], [width - lip, lip], [width - lip, height - lip], [lip, height - lip]]
    )
    corners += rng.uniform(-play, play, (4, 2)) * width
    return straighten(face, np.roll(corners, rng.choice([0, 2]), axis=0))


def displaced(face: Image, rng: np.random.Generator) -> Image:
    """As through a window that has been lost, in a box of the paper's own colour."""
    across, down = rng.permutation([rng.uniform(0.08, 0.45) * rng.choice([-1, 1]), 0]) * FACE_SIZE
    move = np.array([[1, 0, across], [0, 1, down]])
    return cv2.warpAffine(face, move, FACE_SIZE, borderValue=paper_colour(face).tolist())


def trials(
    pack: str, count: int, conditions: Conditions, seed: int, displace: bool
) -> Iterator[tuple[str, Image]]:
    faces, rng = faces_of(pack), np.random.default_rng([seed, PACKS.index(pack)])
    for trial in range(count):
        card = PACK[trial % len(PACK)]
        face = displaced(faces[card], rng) if displace else faces[card]
        yield card, degrade(in_window(face, rng, PLAY), rng, conditions)


def reader_of(pack: str) -> EnrolledReader:
    rng = np.random.default_rng(0)
    return EnrolledReader(Deck.of({c: in_window(f, rng, 0) for c, f in faces_of(pack).items()}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--harsh", action="store_true", help="far outside ordinary conditions")
    parser.add_argument("--displaced", action="store_true", help="cards far out of place")
    options = parser.parse_args()
    conditions = HARSH if options.harsh else ORDINARY
    total: Counter[str] = Counter()
    times_ms = []
    for pack in PACKS:
        reader, counted = reader_of(pack), Counter(right=0, refused=0, wrong=0)
        for card, picture in trials(
            pack, -(-options.pictures // len(PACKS)), conditions, options.seed, options.displaced
        ):
            began_s = time.process_time()
            read = reader.read(picture).card
            times_ms.append(1000 * (time.process_time() - began_s))
            counted[verdict_of(card, read)] += 1
        print(f"{pack}: {dict(counted)}", flush=True)
        total.update(counted)
    median_ms, slow_ms = np.percentile(times_ms, (50, 99))
    print(f"All: {dict(total)}, under {conditions}")
    print(f"A read: median {median_ms:.1f} ms, mean {np.mean(times_ms):.1f}, p99 {slow_ms:.1f}")


if __name__ == "__main__":
    main()
