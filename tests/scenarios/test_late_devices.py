"""A table that starts before its hardware does, as it may at boot."""

from itertools import repeat

import pytest

from faro_common.errors import InputError
from faro_hw.service import supervisor
from faro_hw.service.app import Devices, Service
from faro_hw.sim.dealer import PlayedCamera
from faro_hw.sim.lamps import MockLamps
from tests.firmware_bridge.pluggable import PluggableBox
from tests.scenarios.settings import settings
from tests.support import wait_for
from vision.errors import VisionError
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import Scene


class Late:
    """Refuses until it is given something to hand over."""

    def __init__(self, refusal):
        self.refusal, self.device = refusal, None

    def __call__(self, *_):
        if self.device is None:
            raise self.refusal
        return self.device


def alerts(events):
    return [(event["type"], event["code"]) for event in events if "code" in event]


def test_a_late_camera_is_an_alert_until_it_answers(tmp_path):
    camera, events = Late(VisionError("No camera 0.")), []
    with_camera = settings(tmp_path, {"camera.source": "0"})
    with Service(with_camera, Devices(camera), events.append, wait_for_devices=True) as service:
        assert wait_for(lambda: alerts(events)) == [("alert", "camera_lost")]
        scene = Scene(draw_pack())
        camera.device = PlayedCamera(next(scene.rest(1)) for _ in repeat(None))
        wait_for(lambda: "camera" in service.table.state.present)
    assert alerts(events) == [("alert", "camera_lost"), ("alert_cleared", "camera_lost")]


def test_a_late_box_is_an_alert_until_it_answers(tmp_path):
    events = []
    with PluggableBox() as box:
        box.unplug()
        with_box = settings(tmp_path, {"box.port": box.port, "box.silence_s": 60})
        with pytest.raises(InputError), Service(with_box):
            pass
        with Service(with_box, on_event=events.append, wait_for_devices=True) as service:
            assert wait_for(lambda: alerts(events)) == [("alert", "box_lost")]
            box.plug_in()
            wait_for(lambda: "box" in service.table.state.present)
    assert alerts(events) == [("alert", "box_lost"), ("alert_cleared", "box_lost")]


def test_late_pins_are_a_warning_until_they_are_available(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "RETRY_S", 0)
    pins = Late(InputError("The GPIO pins cannot be opened."))
    with_lamps, devices = settings(tmp_path, {"case_keep.lamps": True}), Devices(pin_factory=pins)
    with pytest.raises(InputError, match="GPIO"), Service(with_lamps, devices):
        pass
    with (
        MockLamps(with_lamps.case_keep) as mock,
        Service(with_lamps, devices, wait_for_devices=True) as service,
    ):
        service.supervise()
        assert "GPIO" in service.warning()
        pins.device = mock.factory
        service.supervise()
        assert service.keep.part.alive and service.warning() is None


def test_a_missing_video_is_refused_even_when_waiting_for_devices(tmp_path):
    with_video = settings(tmp_path, {"camera.source": str(tmp_path / "gone.mp4")})
    with pytest.raises(VisionError, match="gone"), Service(with_video, wait_for_devices=True):
        pass
