"""What the timings run on: a video of a drawn deal, and a service with a scratch log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from faro_common.cards import PACK
from faro_hw.game.deal import role_at
from faro_hw.service.app import Service
from faro_hw.service.settings import FREE_PORTS, Settings, load_settings
from vision.enrollment.deck import Deck
from vision.synthetic.films import write_video
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Frames, Scene

_LOSER_FRAMES, _WINNER_FRAMES = 12, 30


@dataclass(frozen=True)
class DrawnDeal:
    video: Path
    deck: Path
    clear_from_frame: list[int]
    """For each card, the first frame in which nothing covers it."""


def draw_deal(folder: Path) -> DrawnDeal:
    faces = draw_pack()
    deal = DrawnDeal(folder / "deal.mp4", folder / "drawn.deck", [])
    Deck.of(faces).save(deal.deck)
    scene, order = Scene(faces), Random(0).sample(PACK, len(PACK))

    def frames() -> Frames:
        count = _WINNER_FRAMES
        yield from scene.rest(count)
        for position in range(1, len(order) + 1):
            moving = list(scene.pull() if position > 1 else scene.load(order, frames=24))
            resting = _LOSER_FRAMES if role_at(position) == "loser" else _WINNER_FRAMES
            deal.clear_from_frame.append(count + len(moving))
            count += len(moving) + resting
            yield from moving
            yield from scene.rest(resting)

    write_video(deal.video, frames())
    return deal


@contextmanager
def scratch_settings(video: Path, deck: Path | None, disk: Path) -> Iterator[Settings]:
    """The log goes on `disk`, since a temporary folder may be in memory and sync in no time."""
    with TemporaryDirectory(prefix="faro-bench-", dir=disk) as data:
        flags = {"data": data, "deck": deck, "camera.source": str(video)}
        yield load_settings(None, flags | FREE_PORTS)


def supervise_until(service: Service, is_done: Callable[[], object]) -> None:
    while not is_done():
        service.supervise()
        time.sleep(0.1)
