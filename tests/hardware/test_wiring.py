"""The drawings, the firmware, the default settings, the manual and the parts list must agree."""

import csv
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from gpiozero.pins.mock import MockFactory
from wireviz import wireviz

from faro_hw.casekeep.settings import CaseKeepSettings
from tests.firmware_bridge.rig import HARDWARE, PINS

DRAWINGS = sorted(path.stem for path in (HARDWARE / "wiring").glob("*.yml"))
DEFAULTS = CaseKeepSettings()


class Drawing:
    def __init__(self, name):
        self.harness = wireviz.parse(HARDWARE / f"wiring/{name}.yml", return_types="harness")
        self._links = [
            {(mate.from_name, mate.from_pin), (mate.to_name, mate.to_pin)}
            for mate in self.harness.mates
        ]
        for cable in self.harness.cables.values():
            for wire in cable.connections:
                ends = {(wire.from_name, wire.from_pin), (wire.to_name, wire.to_pin)}
                self._links.append(ends - {(None, None)} | {(cable.name, wire.via_port)})

    def labels(self, part):
        connector = self.harness.connectors[part]
        return dict(zip(connector.pins, connector.pinlabels or connector.pins, strict=True))

    def joined(self, part, label, to):
        """The one pin of `to` that is wired to this pin."""
        net = {(part, pin) for pin, name in self.labels(part).items() if name == label}
        while grown := set().union(*(link for link in self._links if link & net)) - net:
            net |= grown
        (found,) = (self.labels(to)[pin] for name, pin in net if name == to)
        return found

    def gpio(self, part, label):
        return int(self.joined(part, label, "Pi").removeprefix("GPIO"))


@pytest.fixture(scope="module")
def drawings():
    return {name: Drawing(name) for name in DRAWINGS}


def test_the_box_is_wired_to_the_pins_that_the_firmware_reads(drawings):
    box = drawings["box"]
    pulled_up = {
        "PIN_INNER_BEAM": ("Inner beam", "collector", "emitter", "R2"),
        "PIN_OUTER_BEAM": ("Outer beam", "collector", "emitter", "R3"),
        "PIN_LID": ("Lid", "NO", "COM", "R4"),
        "PIN_PACK": ("Pack", "collector", "emitter", "R5"),
    }
    assert set(PINS) == {*pulled_up, "ANALOG_LEVER"}
    for name, (part, signal, ground, resistor) in pulled_up.items():
        pin = f"D{PINS[name]}"
        assert box.joined(part, signal, "Nano") == box.joined(resistor, pin, "Nano") == pin
        assert box.joined(part, ground, "Nano") == "GND"
        assert box.joined(resistor, "5V", "Nano") == "5V"
    lever = [box.joined("Lever", pin, "Nano") for pin in ("VCC", "GND", "OUT")]
    assert lever == ["5V", "GND", f"A{PINS['ANALOG_LEVER']}"]


def test_the_lamps_are_wired_to_the_default_pins(drawings):
    lamps = drawings["lamps"]
    for line, pin in (("DI", DEFAULTS.data_pin), ("CI", DEFAULTS.clock_pin)):
        gate_input = lamps.joined("Lamps", line, "Shifter").replace("Y", "A")
        assert lamps.gpio("Shifter", gate_input) == pin
    assert lamps.joined("Lamps", "GND", "Pi") == "GND"
    assert lamps.joined("Lamps", "5V", "Fuse") == "out"


def test_the_ranks_are_wired_to_the_default_pins(drawings):
    ranks, wired = drawings["ranks"], {}
    for part in ("Rows", "Columns"):
        for label in ranks.labels(part).values():
            for rank in label.replace("10", "T").split():
                wired[rank] = (*wired.get(rank, ()), ranks.gpio(part, label))
    assert wired == DEFAULTS.rank_pins


def test_the_controls_are_wired_to_the_default_pins(drawings):
    controls = drawings["controls"]
    wired = {
        name: controls.gpio("Key" if name == "key" else "Buttons", name.replace("_", " "))
        for name in DEFAULTS.switch_pins
    }
    assert wired == DEFAULTS.switch_pins
    held_resistor = controls.joined("Held lamp", "anode", "R7")
    base_resistor = controls.joined("Transistor", "base", "R8")
    assert (held_resistor, controls.gpio("R7", 1)) == (2, DEFAULTS.held_lamp_pin)
    assert (base_resistor, controls.gpio("R8", 1)) == (2, DEFAULTS.buzzer_pin)


def test_each_place_on_the_header_is_rightly_named_and_used_once(drawings):
    header = MockFactory(revision="c04170").board_info.headers["J8"].pins
    on_pi = [each for each in drawings.values() if "Pi" in each.harness.connectors]
    used = [place for each in on_pi for place in each.labels("Pi").items()]
    assert len(dict(used)) == len(used) > 0
    assert used == [(place, header[place].name) for place, _ in used]


def test_the_manual_gives_the_default_pins():
    manual = (HARDWARE.parent / "docs/owners/case-keep.md").read_text()
    rows = re.findall(r"\| ((?:`\w+_pins?`(?:, )?)+) \| ([\d, ]+) \|", manual)
    documented = {}
    for names, pins in rows:
        names, pins = re.findall(r"\w+", names), tuple(map(int, pins.split(",")))
        documented |= dict(zip(names, [pins] if names[0].endswith("s") else pins, strict=True))
    wired = {name for name in CaseKeepSettings.model_fields if "_pin" in name} - {"select_pin"}
    assert documented == {name: getattr(DEFAULTS, name) for name in wired}


def test_every_part_that_is_drawn_is_bought(drawings):
    bought = Counter()
    with (HARDWARE / "bom.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            assert float(row["usd_each"]) > 0
            bought[row["part_number"]] += int(row["quantity"])
    parts = [part for each in drawings.values() for part in each.harness.connectors.values()]
    drawn = Counter(part.pn for part in parts if part.pn)
    assert drawn
    assert not drawn - bought


@pytest.mark.parametrize("name", DRAWINGS)
def test_the_guide_shows_the_present_drawing(program, drawings, name):
    """If not, run `make pictures` in hardware/. The layout may differ between Graphviz versions."""
    program("dot")

    def words(svg):
        return sorted(text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text"))

    shown = (HARDWARE / f"images/wiring-{name}.svg").read_text()
    assert words(shown) == words(drawings[name].harness.svg)
