"""Drawn cards at a simulated table, and the command line, for tests of vision."""

import functools
import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import chain
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from faro_hw.cli.main import main
from vision.capture.cameras import Frame
from vision.pictures import FACE_SIZE, shrink
from vision.synthetic.packs.pack import draw_card, draw_pack
from vision.synthetic.scene import Scene
from vision.synthetic.stage import Stage

SMALL = Stage().sized(320, 240)


@functools.cache
def drawn_faces():
    """The 52 cards, and two faces that are none."""
    faces = {card: shrink(face, FACE_SIZE) for card, face in draw_pack().items()}
    blank = faces["AS"].copy()
    blank[:] = blank[60, 100]
    joker = shrink(draw_card("joker"), FACE_SIZE)
    return faces | {"joker": joker, "blank": blank}


def staged(stage=SMALL, **optics):
    return replace(stage, optics=replace(stage.optics, **optics))


def scene_of(cards, stage=SMALL, seed=0, **others):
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


def complaint(result):
    """The one message of a command that refused its input."""
    assert result.status == 2
    [message] = [line for line in result.err.splitlines() if not line[0].isdigit()]
    assert message.startswith("faro-hw: ")
    return message
