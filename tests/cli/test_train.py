from importlib.util import find_spec

import pytest
from PIL import ImageFont

from tests.support import faro_hw
from tests.vision.filming import command, refusal_in
from vision.training.reader.typefaces import HELD_OUT, TRAINED_ON

HAS_TORCH = bool(find_spec("torch") and find_spec("onnx"))


@pytest.fixture
def fonts(tmp_path):
    """Pillow's own font, under the name of every typeface that training asks for."""
    folder = tmp_path / "fonts"
    folder.mkdir()
    for name in " ".join((TRAINED_ON | HELD_OUT).values()).split():
        (folder / name).write_bytes(ImageFont.load_default(10).font_bytes)
    return folder


def refusal(*arguments):
    return refusal_in(command("train", *arguments))


def test_a_model_that_could_not_be_written_is_refused_before_training(tmp_path):
    assert "Cannot write the model" in refusal("--out", tmp_path / "absent" / "model.onnx")


def test_a_wrong_folder_of_cards_is_explained(tmp_path):
    assert "labels.csv does not exist" in refusal("--out", tmp_path / "m.onnx", "--cards", tmp_path)


def test_missing_typefaces_come_with_the_command_that_installs_them(tmp_path):
    message = refusal("--out", tmp_path / "m.onnx", "--fonts", tmp_path)
    assert "apt install fonts-urw-base35 fonts-roboto-slab" in message


@pytest.mark.skipif(HAS_TORCH, reason="the train extra is installed")
def test_the_missing_extra_is_named(tmp_path, fonts):
    assert '".[train]"' in refusal("--out", tmp_path / "m.onnx", "--fonts", fonts)


@pytest.mark.skipif(not HAS_TORCH, reason="the train extra is not installed")
def test_a_seed_fixes_the_model_and_opencv_runs_it(tmp_path, fonts):
    def trained(seed):
        out = tmp_path / "model.onnx"
        options = ["--fonts", fonts, "--steps", 2, "--checks", 10, "--seed", seed]
        result = faro_hw("train", "--out", out, *options)
        assert result.returncode == 0, result.stderr
        assert sum(map(int, result.stdout.splitlines()[-1].split()[1:])) == 10
        return out.read_bytes()

    assert trained(1) == trained(1) != trained(2)


@pytest.mark.skipif(not HAS_TORCH, reason="the train extra is not installed")
@pytest.mark.parametrize("model", ["detector", "inspector"])
def test_a_seed_fixes_the_models_that_find_the_pack(tmp_path, model):
    def trained(seed):
        out = tmp_path / "model.onnx"
        result = faro_hw("train", "--model", model, "--out", out, "--steps", 2, "--seed", seed)
        assert result.returncode == 0, result.stderr
        return out.read_bytes()

    assert trained(1) == trained(1) != trained(2)
