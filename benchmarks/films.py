"""The sample films: is each followed, how late is each card, and what does following cost?

    FARO_SAMPLES=FOLDER python -m benchmarks.films [--every 3] [NAME ...]

The cost is processor time on one thread, over that of a loop that only decodes the film.
"""

import argparse
import json
import os
import time
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import cv2

from benchmarks.following import Followed, follow
from faro_hw.records.format.facts import CardCounted
from vision.capture.cameras import Frame, VideoFile
from vision.enrollment.folders import faces_in
from vision.enrollment.labels import read_labels
from vision.enrollment.passes import Enroller
from vision.pictures import Image
from vision.recognition.loading import reader_of
from vision.recognition.reader import Reader
from vision.settings import CameraSettings

ENROLLED = {"tables/period": "tables/period-enroll", "deals/antique-steady": "deals/antique-enroll"}


def samples() -> Path:
    return Path(os.environ["FARO_SAMPLES"])


def frames_of(film: Path, every: int = 1) -> Iterator[Frame]:
    return islice(VideoFile(film).frames(), 0, None, every)


@cache
def faces_of(pack: str) -> dict[str, Image]:
    labelled = read_labels(samples() / "cards" / pack)
    return faces_in({each.card: each.path for each in labelled if each.card})


@cache
def reader_for(enrolment: str | None) -> Reader:
    if enrolment is None:
        return reader_of(None)
    enroller = Enroller(CameraSettings())
    for frame in frames_of(samples() / f"{enrolment}.mp4"):
        enroller.see(frame)
    return reader_of(enroller.deck())


def expected(truth: dict) -> tuple[list[str], list[str], list[str]]:
    """The cards, the holds and the outcomes."""
    cards: list[str] = []
    for card in (face["card"] for face in truth["shown"]):
        if card in cards or len(card or "") != 2:
            return cards, ["duplicate_card" if card in cards else "unreadable_card"], []
        cards.append(card)
    return cards, [], ["complete" if len(cards) == 52 else "short"]


def lateness_s(followed: Followed, truth: dict) -> list[float]:
    pairs = zip(followed.of(CardCounted), truth["shown"], strict=False)
    return [(card.frame - face["clear_from_frame"]) / truth["fps"] for card, face in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--every", type=int, default=1, help="frame of the films at 30 a second")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    films = sorted([*samples().glob("tables/*.mp4"), *samples().glob("deals/*.mp4")])
    print("| Film | Result | Latest card | Decoding | Ratio |\n|---|---|---|---|---|")
    for film in films:
        if film.stem.endswith("enroll") or (options.names and film.stem not in options.names):
            continue
        truth = json.loads(film.with_suffix(".json").read_text())
        reader, every = reader_for(ENROLLED.get(f"{film.parent.name}/{film.stem}")), options.every
        began_s = time.process_time()
        for _ in frames_of(film):
            pass
        decoded_s = time.process_time()
        followed = follow(frames_of(film, every if truth["fps"] == 30 else 1), reader)
        ratio = (time.process_time() - decoded_s) / (decoded_s - began_s)
        found = followed.cards, followed.holds, followed.outcomes
        result = "right" if found == expected(truth) else f"{len(found[0])} cards, {found[1:]}"
        late_s = max(lateness_s(followed, truth), default=0)
        decoding_s = decoded_s - began_s
        print(f"| {film.stem} | {result} | {late_s:.2f} s | {decoding_s:.2f} s | {ratio:.2f} |")


if __name__ == "__main__":
    main()
