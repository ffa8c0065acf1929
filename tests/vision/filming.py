"""Drawn cards at a simulated table, and the command line, for tests of vision."""

import functools
import io
import sys
from collections import OrderedDict
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import chain
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from faro_common.cards import PACK
from faro_hw.cli.main import main
from vision.capture.cameras import Frame
from vision.pictures import FACE_SIZE, shrink
from vision.synthetic.packs.pack import draw_card, draw_pack
from vision.synthetic.renderer import Renderer
from vision.synthetic.scene import Scene
from vision.synthetic.stage import Stage

SMALL = Stage().sized(320, 240)


def pack_in(style):
    return {card: draw_card(card, style) for card in PACK}


@functools.cache
def drawn_faces():
    """The 52 cards, and two faces that are none."""
    faces = {card: shrink(face, FACE_SIZE) for card, face in draw_pack().items()}
    blank = faces["AS"].copy()
    blank[:] = blank[60, 100]
    joker = shrink(draw_card("joker"), FACE_SIZE)
    return faces | {"joker": joker, "blank": blank}


def slow(*values, **options):
    """A further case of a test that films a deal. Another case is in the default run."""
    return pytest.param(*values, marks=pytest.mark.slow, **options)


def seeds(count):
    return [0, *map(slow, range(1, count))]


def staged(stage=SMALL, **optics):
    return replace(stage, optics=replace(stage.optics, **optics))


class CachingRenderer(Renderer):
    """Many tests make the same moves at the same table, so recent pictures are shared."""

    recent = OrderedDict()  # noqa: RUF012

    def __init__(self, stage, textures, seed):
        super().__init__(stage, textures, seed)
        self._seed = seed

    def render(self, moment):
        key = self._seed, self.stage, moment
        self.recent[key] = self.recent.pop(key, None) or super().render(moment)
        if len(self.recent) > 250:
            self.recent.popitem(last=False)
        return self.recent[key]


def scene_of(cards, stage=SMALL, seed=0, **others):
    with patch("vision.synthetic.scene.Renderer", CachingRenderer):
        return Scene({card: drawn_faces()[card] for card in cards}, stage, seed, **others)


def dealing(cards, stage=SMALL):
    """The pictures of one pass, from the empty box to the empty box."""
    scene = scene_of(cards, stage)
    yield from chain(scene.rest(8), scene.load(cards), scene.rest(8))
    for _ in cards:
        yield from chain(scene.pull(4), scene.rest(8))


def timed(pictures):
    return (Frame(picture, index, index / 30) for index, picture in enumerate(pictures))


def command(*arguments, typed=""):
    """Runs `faro-hw` in this process, which saves starting Python for each test."""
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.multiple(sys, argv=["faro-hw", *map(str, arguments)], stdin=io.StringIO(typed)),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return SimpleNamespace(status=ending.value.code, out=out.getvalue(), err=err.getvalue())


def refusal_in(result):
    """The one message of a command that refused its input."""
    assert result.status == 2
    [message] = [line for line in result.err.splitlines() if not line[0].isdigit()]
    assert message.startswith("faro-hw: ")
    return message
