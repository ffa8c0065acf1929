"""A video of a deal with the drawn pack, in which it is known when each card lies clear."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from faro_common.cards import PACK
from faro_hw.game.deal import role_at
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
