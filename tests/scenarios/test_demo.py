import pytest

from faro_hw.sim.cheats import CHEATS
from faro_hw.sim.demo import _enroll
from tests.cli.in_process import call_main
from tests.support import faro_hw
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Scene

SEED = 1
EVIDENCE = {
    "double": "double_pull",
    "53rd-card": "double_pull",
    "put-back": "no_pull",
    "swapped-pack": "lid_opened",
    "crooked-keeper": "By demo",
    "stacked": "Doublets",
    "false-shuffle": "kept from the deal before",
}


@pytest.fixture(scope="module")
def deck():
    """Enrolling is most of a demo's time, and is the same whatever the cheat."""
    return _enroll(Scene(draw_pack(), seed=SEED))


def demo(call, *flags):
    done = call("demo", "--turn-s", 0, "--seed", SEED, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


@pytest.mark.slow
def test_the_demo_deals_one_deal_through_every_part():
    lines = demo(faro_hw)
    assert sum(line.startswith("Turn ") for line in lines) == 25
    assert lines[-4:-1] == [
        "Deal 1 ended: complete",
        "The camera read 52 of 52 cards as dealt.",
        "The lamps show the deal.",
    ]
    assert lines[-1].startswith("Verified deal 1")


@pytest.mark.slow
@pytest.mark.parametrize("cheat", CHEATS)
def test_each_cheat_is_caught(cheat, deck, monkeypatch):
    monkeypatch.setattr("faro_hw.sim.demo._enroll", lambda scene: deck)
    caught = [line for line in demo(call_main, "--cheat", cheat) if line.startswith("Caught.")]
    assert any(EVIDENCE[cheat] in line for line in caught)


def test_an_unknown_cheat_is_answered_with_the_known_ones():
    done = call_main("demo", "--cheat", "mirror")
    assert done.returncode == 2
    assert all(name in done.stderr for name in CHEATS)
