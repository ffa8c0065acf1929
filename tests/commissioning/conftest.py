from itertools import chain

import pytest

from vision.enrollment.deck import Deck
from vision.pictures import straighten
from vision.synthetic.films import write_video
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Scene


@pytest.fixture(scope="session")
def faces():
    return draw_pack()


@pytest.fixture(scope="session")
def deck(faces, tmp_path_factory):
    """A deck file of the drawn pack, as it looks in the scene's window."""
    pictures, scene = {}, Scene(faces)
    for card in faces:
        *_, picture = chain(scene.load([card], frames=0), scene.rest(1))
        pictures[card] = straighten(picture, scene.window_corners)
    file = tmp_path_factory.mktemp("deck") / "drawn.deck"
    Deck.of(pictures).save(file)
    return file


@pytest.fixture(scope="session")
def video(faces, tmp_path_factory):
    """The seven of hearts lies for over two seconds, and is pulled off the king of spades."""
    scene = Scene(faces)
    list(scene.load(["7H", "KS", "2D"], frames=0))
    file = tmp_path_factory.mktemp("video") / "box.avi"
    write_video(file, chain(scene.rest(64), scene.pull(), scene.rest(12)))
    return file
