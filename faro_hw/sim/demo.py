"""A whole table with nothing plugged in: drawn pixels, a box on a pty, and lamps on mock pins."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from faro_common.cards import PACK
from faro_hw.audit.log.reader import LogReader
from faro_hw.audit.log.segment import log_segment
from faro_hw.audit.verify.verifier import verify
from faro_hw.service.app import Devices, Service
from faro_hw.service.settings import FREE_PORTS, Settings, load_settings
from faro_hw.sim.cheats import Cheat
from faro_hw.sim.dealer import Dealer, PlayedCamera
from faro_hw.sim.game_night import OPERATOR, GameNight
from faro_hw.sim.lamps import MockLamps
from faro_hw.web.auth.operators import Operators
from firmware_bridge.emulator import BoxEmulator
from vision.capture.cameras import Frame
from vision.enrollment.deck import Deck
from vision.enrollment.passes import Enroller
from vision.settings import CameraSettings
from vision.synthetic.packs.pack import draw_pack
from vision.synthetic.scene import FPS, Frames, Scene

_BETWEEN_DEALS_S = 6.0
_LAMPS_FOLLOW_WITHIN_S = 10.0


class Demo:
    service: Service
    pins: MockLamps

    def __init__(self, seed: int, turn_s: float, *, loop: bool, cheat: Cheat | None) -> None:
        self._seed, self._turn_s, self._loop, self._cheat = seed, turn_s, loop, cheat
        self._night: GameNight | None = None
        self._played = False
        self.pin = f"{secrets.randbelow(10**6):06}"

    @property
    def finished(self) -> bool:
        """A hold that no cheat explains ends a single deal too, since nobody may be watching."""
        unexplained = self.service.table.state.held and not (self._loop or self._cheat)
        return self._played or unexplained

    @contextmanager
    def running(self, on_event: Callable[[dict[str, Any]], None]) -> Iterator[None]:
        with ExitStack() as running:
            data = Path(running.enter_context(TemporaryDirectory(prefix="faro-demo-")))
            faces = draw_pack()
            _enroll(Scene(faces, seed=self._seed)).save(data / "drawn.deck")
            Operators(data).add(OPERATOR.name, self.pin, ("dealer", "supervisor"))
            box = running.enter_context(BoxEmulator())
            settings = _settings(data, box.port)
            self.pins = running.enter_context(MockLamps(settings.case_keep))
            pictures = self._play(Dealer(Scene(faces, seed=self._seed), box))
            devices = Devices(lambda *_: PlayedCamera(pictures), lambda: self.pins.factory)
            self.service = Service(settings, devices, on_event)
            running.enter_context(self.service)
            yield

    def results(self) -> list[tuple[bool, str]]:
        """For each part, whether it worked and a line that says so."""
        with closing(LogReader(self.service.settings.data)) as log, log_segment(log) as segment:
            verdict = verify(segment)
            logged = (verdict.fault is None, verdict.lines()[0])
            if self._cheat:
                caught = [(True, f"Caught. {line}") for line in self._cheat.evidence(log)]
                return [*(caught or [(False, "The cheat was not caught.")]), logged]
        dealt, read = self._night.pack if self._night else [], self.service.table.state.deal.cards
        right = sum(card == other for card, other in zip(dealt, read, strict=False))
        return [
            (right == len(PACK), f"The camera read {right} of {len(PACK)} cards as dealt."),
            (agree := self._lamps_agree(), f"The lamps {'show' if agree else 'miss'} the deal."),
            logged,
        ]

    def _lamps_agree(self) -> bool:
        deadline_s = time.monotonic() + _LAMPS_FOLLOW_WITHIN_S
        while self.pins.lights() != self.service.table.public.beads:
            if time.monotonic() > deadline_s:
                return False
            time.sleep(0.05)
        return True

    def _play(self, dealer: Dealer) -> Frames:
        table = self.service.table
        self._night = night = GameNight(dealer, table, Random(self._seed), self._turn_s)
        while not (table.state.sensors.face and "box" in table.state.present):
            yield from dealer.wait(0.1)
        night.seat_players()
        while True:
            yield from (self._cheat.play if self._cheat else GameNight.deal_whole)(night)
            yield from dealer.wait(_BETWEEN_DEALS_S if self._loop else self._turn_s)
            if not self._loop:
                break
            yield from dealer.lift_out()
        self._played = True
        while True:
            yield from dealer.wait(1)


def _enroll(scene: Scene) -> Deck:
    pulls = (chain(scene.pull(), scene.rest(6)) for _ in PACK[1:])
    pictures = chain(scene.rest(10), scene.load(PACK), scene.rest(6), chain.from_iterable(pulls))
    enroller = Enroller(CameraSettings())
    for index, picture in enumerate(pictures):
        enroller.see(Frame(picture, index, index / FPS))
    return enroller.deck()


def _settings(data: Path, box_port: str) -> Settings:
    return load_settings(
        None,
        {
            "table": "demo",
            "data": data,
            "deck": data / "drawn.deck",
            "camera.source": "drawn",
            "box.port": box_port,
            "case_keep.lamps": True,
            **FREE_PORTS,
            # The emulator shares a processor with all the rest, as a real box does not.
            "box.silence_s": 10,
            "timing.pull_wait_s": 1,
            "timing.face_wait_s": 10,
        },
    )
