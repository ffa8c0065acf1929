from itertools import chain
from types import SimpleNamespace

import pytest

from tests.table.bench import shuffled
from vision.enrollment.deck import Deck
from vision.synthetic.films import write_video
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Scene


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """A deck, and two short videos: `first` stops at the fifth card and `second` goes on."""
    folder, faces, order = tmp_path_factory.mktemp("drawn"), draw_pack(), shuffled()[:9]
    Deck.of(faces).save(folder / "drawn.deck")
    scene = Scene(faces)

    def pulls(count):
        for _ in range(count):
            yield from chain(scene.pull(), scene.rest(10))

    start = chain(scene.rest(10), scene.load(order, frames=20), scene.rest(10))
    write_video(folder / "first.mp4", chain(start, pulls(4)))
    write_video(folder / "second.mp4", chain(scene.rest(15), pulls(5)))
    files = {name: folder / f"{name}.mp4" for name in ("first", "second")}
    return SimpleNamespace(deck=folder / "drawn.deck", order=order, **files)
