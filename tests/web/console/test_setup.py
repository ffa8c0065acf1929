"""Set-up in Chromium, with a camera that films a drawn box."""

import itertools
import queue
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from faro_common.cards import PACK
from faro_hw.audit.log.folder import PACKS_FOLDER
from faro_hw.service.app import Devices
from faro_hw.table.camera.packs import Packs
from tests.cli.in_process import call_main
from tests.support import wait_for
from tests.web.console.rig import add_operators, answer, client, do, open_console, running, touch
from vision.capture.cameras import Frame
from vision.enrollment.deck import Deck
from vision.synthetic.packs.pack import draw_card, draw_pack
from vision.synthetic.scene import Scene
from vision.synthetic.stage import Stage

FPS = 30
STILL_FRAMES = 9


class ScriptedCamera:
    """A camera that gives exactly the frames that a test plays, and drops none."""

    live, dropped = True, 0

    def __init__(self, faces):
        self.scene = Scene(faces, Stage().sized(480, 360))
        self._images = queue.Queue()

    def frames(self):
        started_s = time.monotonic()
        for index in itertools.count():
            if (image := self._images.get()) is None:
                return
            yield Frame(image, index, started_s + index / FPS)
            self._images.task_done()

    def close(self):
        self._images.put(None)

    def play(self, images=()):
        """Returns once the table's camera thread has seen these, and the stillness after them."""
        for image in itertools.chain(images, self.scene.rest(STILL_FRAMES)):
            self._images.put(image)
        self._images.join()

    def load(self, cards):
        self.play(itertools.chain(self.scene.rest(STILL_FRAMES), self.scene.load(cards)))

    def pull(self, count=1):
        for _ in range(count):
            self.play(self.scene.pull())


@pytest.fixture(scope="module")
def faces():
    return draw_pack() | {"back": draw_card("back")}


@pytest.fixture
def camera(faces):
    return ScriptedCamera(faces)


@pytest.fixture
def service(tmp_path, camera):
    add_operators(tmp_path, "Dan")
    devices = Devices(open_camera=lambda source, settings: camera)
    with running(tmp_path, devices, **{"camera.source": "0"}) as service:
        camera.play()
        yield service


def enter_setup(open_page, service):
    page = open_console(open_page, service, "Dan", view="setup")
    touch(page, "Enter set-up")
    expect(page.get_by_role("region", name="Practice")).to_be_visible()
    return page


def start_enrolling(page, kind, name):
    touch(page, f"Enroll a {kind} pack")
    answer(page, name)
    expect(page.get_by_text("0 of 52 shown")).to_be_visible()


@pytest.mark.slow
def test_a_sorted_pack_is_enrolled_and_then_reads_with_no_deal_made(open_page, service, camera):
    name = "<b>Red</b> ../backs"
    page = enter_setup(open_page, service)
    start_enrolling(page, "sorted", name)
    guide = page.locator(".reading")
    camera.load(PACK)
    camera.pull(12)
    expect(guide).to_contain_text("to show the ace of hearts")
    camera.pull(39)
    touch(page, "Save and use it")
    expect(page.locator('.pack [aria-pressed="true"] bdi')).to_have_text(name)

    camera.load(["9D", "KH"])
    camera.pull()
    expect(guide).to_contain_text("King of hearts")
    assert (service.table.state.deal.number, service.events) == (0, [])
    packs = Packs(service.settings.data)
    assert packs.chosen() == service.table.state.setup.deck_name == name
    assert packs.deck(name).missing == ()


@pytest.mark.slow
def test_a_shuffled_pack_is_saved_once_its_doubtful_face_is_named_and_can_be_removed(
    open_page, service, camera
):
    page = enter_setup(open_page, service)
    start_enrolling(page, "shuffled", "Short pack")
    camera.load(["9D", "back", "KH"])
    camera.pull(3)
    expect(page.get_by_alt_text("Face 2")).to_have_js_property("naturalWidth", 234)
    touch(page, "Name the card")
    page.keyboard.type("4")
    expect(page.locator(".notice")).to_contain_text("needs its suit")
    touch(page, "Name the card")
    page.keyboard.type("c4")
    expect(page.get_by_alt_text("Face 2")).to_have_count(0)
    touch(page, "Save and use it")
    expect(page.get_by_role("dialog").locator(".card-label")).to_have_count(49)
    [deck_file] = (service.settings.data / PACKS_FOLDER).glob("*.deck")
    assert Deck.load(deck_file).cards == ("KH", "9D", "4C")

    touch(page, "Understood")
    touch(page, "The built-in reader")
    touch(page, "Remove")
    touch(page, "Remove it")
    expect(page.locator(".pack")).to_have_count(1)
    assert service.table.state.setup.deck is None
    assert not deck_file.exists()


def test_the_found_window_is_drawn_and_a_dragged_corner_is_kept(open_page, service, camera):
    camera.load(["9D"])
    page = enter_setup(open_page, service)
    expect(page.locator(".camera img")).to_have_js_property("naturalWidth", 480)
    picture, handles = page.locator(".camera").bounding_box(), page.locator(".corner")
    scale = picture["width"] / 480

    def drawn():
        boxes = [handle.bounding_box() for handle in handles.all()]
        return np.array([[b["x"] + b["width"] / 2, b["y"] + b["height"] / 2] for b in boxes])

    before = drawn()
    in_picture = (before - (picture["x"], picture["y"])) / scale
    assert np.abs(in_picture - camera.scene.window_corners).max() < 6

    page.mouse.move(*before[0])
    page.mouse.down()
    page.mouse.move(*(before[0] + (10 * scale, 20 * scale)), steps=3)
    with page.expect_response("**/setup/changes"):
        page.mouse.up()
    packs = Packs(service.settings.data)
    assert np.abs(packs.corners()[0] - in_picture[0] - (10, 20)).max() < 1.5
    assert np.allclose(service.feed.between_frames(lambda w: w.corners), packs.corners())

    with page.expect_response("**/setup/changes"):
        touch(page, "Find the window again")
    assert packs.corners() is None
    expect(page.locator(".advice")).to_contain_text("No pack or box is found")


def test_changes_are_refused_outside_set_up_and_when_they_make_no_sense(service, camera):
    with client(service, "Dan") as dan:

        def refusal(**change):
            return dan.post("setup/changes", json=change).json().get("error", "")

        assert "Enter set-up first" in refusal(do="choose_pack", name=None)
        assert "Enter set-up first" in refusal(do="enroll", name="Red")
        do(service, do="set_mode", mode="setup")
        crossed = [[100, 50], [300, 300], [300, 50], [100, 300]]
        assert "enclose no window" in refusal(do="set_corners", corners=crossed)
        outside = [[100, 50], [1e30, 50], [300, 300], [100, 300]]
        assert "outside the picture" in refusal(do="set_corners", corners=outside)
        assert "No pack is called" in refusal(do="choose_pack", name="../operators.json")
        assert "No pack is being enrolled" in refusal(do="finish")

        assert refusal(do="enroll", name="Red") == ""
        assert "Red is being enrolled" in refusal(do="enroll", name="Blue")
        camera.load(["AS", "2S"])
        camera.pull()
        assert "2 faces showed, not 52" in refusal(do="finish")
        assert refusal(do="take_back") == ""
        assert dan.get("setup").json()["enrolling"]["wanted"] == "2S"

        do(service, do="set_mode", mode="open")
        camera.play()
        status = dan.get("setup").json()
    assert (status["enrolling"], status["packs"]) == (None, [])


def test_a_table_without_a_camera_says_so(open_page, tmp_path):
    add_operators(tmp_path, "Dan")
    with running(tmp_path) as service:
        page = open_console(open_page, service, "Dan", view="setup")
        expect(page.locator("main")).to_contain_text("This table has no camera")


def test_a_camera_deal_names_its_dealer_and_who_changed_the_camera(service, camera):
    corners = [[150, 60], [330, 60], [330, 300], [150, 300]]
    with client(service, "Dan") as dan:
        do(service, do="set_mode", mode="setup")
        for wanted in (corners, None):
            change = {"do": "set_corners", "corners": wanted}
            dan.post("setup/changes", json=change).raise_for_status()
        do(service, do="set_mode", mode="open")
        camera.load(PACK)
        camera.pull(2)
        wait_for(lambda: service.table.state.deal.is_open)
    shown = call_main("audit", "show", "--data", service.settings.data, "--deal", 1).stdout
    assert "Dealer       Dan (badge 1)" in shown
    assert shown.count("Camera, by Dan (badge 1): corners dragged on the console is") == 2
