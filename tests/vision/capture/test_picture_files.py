import subprocess
import sys

import numpy as np
import PIL.Image
import pillow_heif
import pytest

from vision.capture.picture_files import load_picture
from vision.enrollment.folders import enroll_folder
from vision.errors import VisionError
from vision.synthetic.packs.pack import draw_card

ORIENTATION, QUARTER_TURN_CLOCKWISE = 0x0112, 6


def save_heic(path, picture, **options):
    pillow_heif.from_pillow(PIL.Image.fromarray(picture[..., ::-1])).save(path, **options)
    return path


def difference(picture, other):
    return np.abs(picture.astype(int) - other).mean()


def test_a_heic_picture_opens_with_its_colours_whatever_its_name(heic):
    assert difference(load_picture(heic), draw_card("7H")) < 3


def test_a_heic_picture_is_turned_once_as_its_camera_meant(tmp_path):
    face, exif = draw_card("7H"), PIL.Image.Exif()
    exif[ORIENTATION] = QUARTER_TURN_CLOCKWISE
    path = save_heic(tmp_path / "card.heic", np.rot90(face), exif=exif.tobytes())
    assert difference(load_picture(path), face) < 3


@pytest.fixture(scope="module")
def heic(tmp_path_factory):
    """Under the name of a JPEG, as some programs export it."""
    return save_heic(tmp_path_factory.mktemp("heic") / "IMG_1.JPG", draw_card("7H"))


@pytest.mark.parametrize("share_kept", [0.01, 0.1, 0.5, 0.9])
def test_a_heic_picture_that_was_cut_short_is_refused_by_name(heic, tmp_path, share_kept):
    path = tmp_path / "card.heic"
    path.write_bytes(heic.read_bytes()[: round(heic.stat().st_size * share_kept)])
    with pytest.raises(VisionError, match=r"card\.heic cannot be read: it is damaged"):
        load_picture(path)


def test_a_folder_of_heic_pictures_is_enrolled(tmp_path):
    for card, suffix in (("7H", "HEIC"), ("2S", "heif")):
        save_heic(tmp_path / f"{card}.{suffix}", draw_card(card))
    deck, warnings = enroll_folder(tmp_path)
    assert (deck.cards, warnings) == (("2S", "7H"), [])


def test_the_heic_codecs_are_loaded_only_for_a_heic_picture(heic, tmp_path):
    PIL.Image.new("RGB", (20, 20)).save(tmp_path / "plain.png")
    paths = [tmp_path / "plain.png", heic]
    script = (
        "import sys; from vision.capture.picture_files import load_picture\n"
        "for path in sys.argv[1:]: load_picture(path); print('pillow_heif' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, *paths], text=True)
    assert printed.split() == ["False", "True"]
