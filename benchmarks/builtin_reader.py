"""The built-in reader on packs that it was not trained on, and the time of one read.

    FARO_SAMPLES=FOLDER python -m benchmarks.builtin_reader [AISLERIOT_CARDS]

AISLERIOT_CARDS is /usr/share/aisleriot/cards, from Debian's gnome-cards-data. Drawing those packs
needs rsvg-convert, from librsvg2-bin.
"""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.films import samples
from faro_common.cards import RANKS
from faro_hw.bench.accuracy import verdict_of
from vision.capture.picture_files import load_picture
from vision.enrollment.labels import read_labels
from vision.pictures import Image, shrink
from vision.recognition.network.reader import BuiltinReader
from vision.recognition.stills import faces_with_shares, read_picture
from vision.sightings import Reading
from vision.synthetic.augmentation import HARSH, ORDINARY, degrade, with_finger
from vision.synthetic.occluders import with_corner_cut, with_hand, with_lips
from vision.synthetic.rng import Rng

Labelled = list[tuple[str | None, Image]]

UPRIGHT_PACKS = ("two-cameras-phone", "two-cameras-pi", "deck-dim", "deck-yellow", "deck-small")
OTHER_FOLDERS = (
    "deck-french-grey",
    "webcam-enroll",
    "deck-kn",
    "webcam-test",
    "clutter",
    "fingers",
)
OUT_OF_SCOPE = ("backs", "deck-antique", "deck-black", "feeder-test")
AISLERIOT_PACKS = (
    "anglo anglo_modern anglo_modern_4_color anglo_poker atlasnye atlasnye_skat bellot berlin "
    "dondorf gnomangelo lattmann neoclassical orell ornamental paris plastic rheinland "
    "slavic_costumes tango tigullio"
)


def photographs(pack: str) -> Iterator[tuple[str | None, Image]]:
    for each in read_labels(samples() / "cards" / pack):
        yield each.card, load_picture(each.path)


def aisleriot_pack(drawing: Path) -> Labelled:
    """Its sheet has a row for each suit, then two jokers and a back."""
    command = ["rsvg-convert", "-w", "2600", "-h", "1400", "-b", "#305030", str(drawing)]
    png = subprocess.run(command, capture_output=True, check=True).stdout
    sheet = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))
    faces = [face.copy() for row in np.vsplit(sheet, 5) for face in np.hsplit(row, 13)]
    cards = [rank + suit for suit in "CDHS" for rank in RANKS]
    return list(zip([*cards, None, None, None], faces, strict=False))


def spoiled(faces: Labelled, rng: Rng) -> dict[str, Labelled]:
    """Each face as a box may show it: still to be read, or to be refused."""

    def slid(face: Image, below: Image) -> Image:
        shift = round(rng.uniform(0.2, 0.8) * face.shape[1])
        return np.hstack([below[:, :shift], face[:, :-shift]])

    pictures = [face for _, face in faces]
    return {
        "ordinary conditions": [(card, degrade(face, rng, ORDINARY)) for card, face in faces],
        "harsh conditions": [(card, degrade(face, rng, HARSH)) for card, face in faces],
        "a lip over 5% of the width": [(card, face[10:-10, 10:-10]) for card, face in faces],
        "a lip over 10% of the width": [(card, face[20:-20, 20:-20]) for card, face in faces],
        "a finger": [(card, with_finger(face, rng, rng.uniform(0.2, 0.8))) for card, face in faces],
        "slid 20% to 80% out": [(None, slid(f, pictures[n - 7])) for n, f in enumerate(pictures)],
        "a palm": [(None, with_finger(face, rng, 1.3, 1.1)) for face in pictures],
        "smeared": [(None, cv2.blur(face, (41, 1))) for face in pictures],
        "turned a quarter": [(None, cv2.rotate(f, cv2.ROTATE_90_CLOCKWISE)) for f in pictures],
        "fingers over 5% to 20%": [(card, with_hand(f, rng, 0.05, 0.2)[0]) for card, f in faces],
        "fingers over 20% to 40%": [(card, with_hand(f, rng, 0.2, 0.4)[0]) for card, f in faces],
        "a corner cut off": [(card, with_corner_cut(face, rng)[0]) for card, face in faces],
        "metal lips": [(card, with_lips(face, rng)[0]) for card, face in faces],
        "60 pixels wide": [(card, degrade(shrink(f, (60, 84)), rng)) for card, f in faces],
        "mirrored": [(card, cv2.flip(face, 1)) for card, face in faces],
    }


def report(name: str, answers: Iterable[tuple[str | None, Reading]]) -> None:
    tally = Counter(verdict_of(card, reading.card) for card, reading in answers)
    counts = (
        tally.total(),
        tally["right"],
        tally["refused"] + tally["rightly_refused"],
        tally["wrong"],
    )
    print("|", " | ".join(map(str, (name, *counts))), "|", flush=True)


def read_time_ms(reader: BuiltinReader, faces: Labelled) -> float:
    started = time.process_time()
    for _, face in faces:
        reader.read(face)
    return 1000 * (time.process_time() - started) / len(faces)


def main() -> None:
    cv2.setNumThreads(1)
    reader = BuiltinReader()
    print("| Pictures | Count | Right | Refused | Wrong |\n|---|---|---|---|---|")
    for folder in UPRIGHT_PACKS + OTHER_FOLDERS + OUT_OF_SCOPE:
        pictures = photographs(folder)
        report(folder, ((card, read_picture(reader, picture)) for card, picture in pictures))
    faces = [
        (card, face)
        for folder in UPRIGHT_PACKS
        for card, picture in photographs(folder)
        for _, face in faces_with_shares(picture)[:1]
    ]
    groups = spoiled(faces, Rng(7))
    for folder in sys.argv[1:]:
        packs = [aisleriot_pack(Path(folder) / f"{name}.svgz") for name in AISLERIOT_PACKS.split()]
        groups["Aisleriot faces"] = [face for pack in packs for face in pack[:52]]
        groups["Aisleriot jokers and backs"] = [face for pack in packs for face in pack[52:]]
    for name, group in groups.items():
        report(name, ((card, reader.read(face)) for card, face in group))
    print(f"\nOne read: {read_time_ms(reader, faces):.2f} ms on OpenCV {cv2.__version__}")


if __name__ == "__main__":
    main()
