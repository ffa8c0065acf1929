"""Each clearance that the models assert must be able to fail. `make hardware` shows they hold."""

import re
import shutil
import subprocess

import pytest

from tests.firmware_bridge.rig import HARDWARE

# A model, one wrong dimension, and the refusal.
MISTAKES = [
    ("box", 'size="tarot"', "size is poker or bridge"),
    ("box", "slit=0.3", "the slit would pinch a thick card"),
    ("box", "slit=0.6", "the slit would let two thin cards through"),
    ("box", "layer=0.2", "the slit and the depth must be whole layers"),
    ("box", "lip=1.5", "a card could slip out from under a lip"),
    ("box", "lip=3", "a lip would hide the corner index"),
    ("box", "lever_x=50", "the lever must be between the beams"),
    ("box", "beams=[[36,10],[56,10]]", "too little of a card would cover both beams"),
    ("box", "lever_y=[-30,8]", "the beams would break into the lever's slot"),
    ("box", "shoe_radius=20", "a card would strike the shoe's side, and not its ramp"),
    ("box", "hall_gap=2", "two cards would take the Hall sensor past its range"),
    ("box", "hall_gap=6", "a card would barely change the field at the Hall sensor"),
    ("box", "lever_spring=[4,8,3]", "the lever's spring would be slack"),
    ("box", "lever_spring=[4,10,7]", "the lever's spring would bind"),
    ("box", "catch=[30,20]", "the lid's magnets would disturb the Hall sensor"),
    ("box", "depth=30", "no room under a full pack for wires"),
    ("box", "follower_spring=[12,30,6]", "the follower would not hold the last card up"),
    ("box", "follower_spring=[12,40,15]", "a full pack would bind the springs"),
    ("box", "end_wall=7", "the lid switch needs a thicker wall"),
    ("mast", "lens_height=200", "the box would not fit in the picture"),
    ("mast", "camera_widest_view=67", "a card would be under 200 pixels long"),
    ("mast", "light_y=60", "the lights would glare on the card"),
    ("mast", "lens_height=140;camera_narrowest_view=60", "the dealer's hand needs more room"),
    ("mast", "extrusion_length=250", "the extrusion is too short"),
    ("mast", "mast_x=-70", "the foot would block the box's cable"),
    ("mast", "bed=180", "the head would not fit the printer"),
    ("panel", "bed=180", "a half would not fit the printer"),
    ("panel", "pitch=22", "a finger would press two rank buttons"),
    ("panel", "control_y=40", "the rows of buttons are too close"),
    ("panel", "lamp_hole=6", "a lamp would not enter its tube"),
    ("panel", "lamp_pitch=1000/144", "the lamps' tubes would run together"),
    ("panel", "button_y=65", "a strip would foul a button"),
    ("panel", "button_depth=35", "no room behind the buttons for their wires"),
]


@pytest.mark.parametrize(("model", "mistake", "refusal"), MISTAKES)
def test_a_wrong_dimension_is_refused(program, tmp_path, model, mistake, refusal):
    part, source = tmp_path / "part.stl", HARDWARE / f"cad/{model}.scad"
    command = [program("openscad"), "-o", part, "-D", mistake, source]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert refusal in done.stderr
    assert not part.exists()


def test_no_assertion_is_left_untried():
    models = "".join(path.read_text() for path in (HARDWARE / "cad").glob("*.scad"))
    asserted = re.findall(r'assert\([^;]*"([^"]+)"\);', models)
    assert sorted(asserted) == sorted(refusal for _, _, refusal in MISTAKES)


def test_a_moving_part_that_strikes_a_fixed_one_stops_the_build(program, tmp_path):
    program("openscad")
    shutil.copytree(HARDWARE / "cad", tmp_path / "cad")
    with (tmp_path / "cad/box.scad").open("a") as model:
        # Plain parts take far less time to render. The lever is too deep for its slot.
        model.write("module roof() {} module lid() {} module follower() {}")
        model.write("module lever() span(around(lever_x, lever_width), lever_y, [hall_z, -3]);")
    command = [program("make"), "-f", HARDWARE / "Makefile", "clearances", "SIZES=poker"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "A moving part strikes a fixed one" in done.stdout
    assert (tmp_path / "build/clashes-poker.stl").exists()
