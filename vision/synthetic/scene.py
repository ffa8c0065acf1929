"""A faro table as a camera sees it. Each method does something there and yields the frames.

The methods are generators: nothing happens until their frames are taken.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from vision.pictures import Image, Quad
from vision.synthetic.camera import Sensor, rotation
from vision.synthetic.canvas import Canvas
from vision.synthetic.hands import HandPose
from vision.synthetic.renderer import CardPose, Moment, Renderer, card_texture
from vision.synthetic.rng import Rng
from vision.synthetic.stage import CARD_THICKNESS_MM, CARD_WIDTH_MM, Bgr, Stage

FPS = 30

Frames = Iterator[Image]

_HAND_MM_S = 700.0
_CARRY_S = 0.3
_OUT_OF_SIGHT_MM = (330.0, 160.0)
_SHOWN_OF_A_PILE = 3
_KNOCK_FRAMES = 3


@dataclass(frozen=True)
class DealerStyle:
    """How a dealer handles the cards."""

    heading_degrees: float = -60.0
    curl: float = 0.7
    spread: float = 0.6
    touch_mm: tuple[float, float] = (2.0, 22.0)
    """Where the finger pushes a card, from its middle."""
    waiting_mm: float = 75.0
    """How far back from there the finger waits between pulls."""
    creep_mm: float = 0.0
    """How far each pull drags the box or the pack."""

    @classmethod
    def random(cls, rng: Rng) -> Self:
        return cls(
            heading_degrees=rng.uniform(-120, -25),
            curl=rng.pick([rng.uniform(0, 0.3), rng.uniform(0.3, 1), rng.uniform(0.3, 1)]),
            spread=rng.uniform(0, 1.1),
            touch_mm=(rng.uniform(-14, 12), rng.uniform(8, 34)),
            waiting_mm=rng.pick([rng.uniform(4, 25), rng.uniform(35, 110), rng.uniform(35, 110)]),
            creep_mm=rng.uniform(0, 0.5) * rng.chance(0.3),
        )


class Scene:
    """`faces` are upright BGR pictures of whole cards, of any size, under any names."""

    def __init__(
        self,
        faces: Mapping[str, Image],
        stage: Stage = Stage(),  # noqa: B008
        seed: int = 0,
        dealer: DealerStyle = DealerStyle(),
        fps: float = FPS,
    ) -> None:
        self.fps, self._dealer, self._rng = fps, dealer, Rng(seed)
        self._textures = {name: card_texture(face) for name, face in faces.items()}
        self._renderer, self._sensor = Renderer(stage, self._textures, seed), Sensor(seed)
        self._pack: list[CardPose] = []
        self._piles: list[list[CardPose]] = [[] for _ in stage.piles]
        self._dealt = 0
        self._offset = np.zeros(2)
        self._tip: Image | None = None
        """The fingertip of the hand that pushes, if that hand is at the table."""
        self._carrying: list[tuple[CardPose | None, HandPose]] = []
        """The other hand in the frames to come, and the card that it holds."""
        self._landing: tuple[list[CardPose], CardPose] | None = None
        self._lit: tuple[Moment, Canvas] | None = None

    @property
    def stage(self) -> Stage:
        return self._renderer.stage

    @property
    def cards(self) -> list[str]:
        """What is left of the pack, the face that shows first."""
        return [card.face for card in self._pack]

    @property
    def window_corners(self) -> Quad:
        """The box's window, or with no box the top card, in the picture."""
        window = self._renderer.window(Moment(box_offset=(*self._offset.tolist(), 0.0)))
        top = self._on_top(CardPose("", (0, 0, 0)), len(self._pack))
        return self._renderer.project(top.corners) if window is None else window

    @property
    def slid(self) -> float:
        """How far out the top card was in the latest frame, in its own widths."""
        card = self._lit[0].sliding if self._lit else None
        return float(card.place[0] - self._offset[0]) / CARD_WIDTH_MM if card else 0.0

    @property
    def hidden(self) -> float:
        """The share of the window that a hand or a carried card hid in the latest frame."""
        return self._lit[1].hidden_share(self.window_corners) if self._lit else 0.0

    def rest(self, frames: int) -> Frames:
        for _ in range(frames):
            yield self._shoot(self._hand_towards(self._touch(self._dealer.waiting_mm)))

    def reach(self, frames: int) -> Frames:
        """The finger comes to the card, ready to push it."""
        start = self._touch(160) if self._tip is None else self._tip
        for tip in np.linspace(start, self._touch(0), frames + 1)[1:]:
            yield self._shoot(self._hand_at(tip))

    def load(self, cards: Sequence[str], frames: int = 12) -> Frames:
        """A hand covers the box, and when it leaves the pack is in, with `cards[0]` showing."""
        yield from self._under_hand(frames, self._squared(cards))

    def carry_in(self, cards: Sequence[str], frames: int) -> Frames:
        """The pack is brought in face up, in plain sight, and set down."""
        pack = self._squared(cards)
        home = self._on_top(pack[0], len(pack))
        for before, away in pairwise(np.linspace(1, 0, frames + 1) ** 2):
            x, y, z = np.add(home.place, away * np.array([-200, 120, 60])).tolist()
            speed = (before - away) * self.fps
            card = replace(home, place=(x, y, z), velocity=(200 * speed, -120 * speed))
            yield self._shoot(self._hand_at(np.add((x, y), (-20, 30)), z), carried=card)
        self._pack = pack

    def lift_out(self, frames: int = 12) -> Frames:
        """A hand takes out what is left of the pack."""
        yield from self._under_hand(frames, [])

    def cover(self, frames: int) -> Frames:
        """A palm passes over the window and changes nothing."""
        yield from self._under_hand(frames, self._pack)

    def finger(self, frames: int, at: tuple[float, float] = (0.5, 0.5)) -> Frames:
        """A fingertip rests on the face, at these fractions of its width and height."""
        place = self._offset + (np.array(at) - 0.5) * CARD_WIDTH_MM * np.array([1, 1.4])
        for _ in range(frames):
            self._tip = None
            yield self._shoot(self._hand_at(place + self._rng.normal(0, 0.1, 2)))

    def pull(self, frames: int = 5, count: int = 1, pause: tuple[float, int] = (0, 0)) -> Frames:
        """The top card, or `count` stuck together, slides out. The next frame is clear of it.

        `pause` has it stop at a share of its width, for so many frames, while the finger lifts.
        """
        self._need(count)
        reach = 1 + (self.stage.box.nose_mm / CARD_WIDTH_MM if self.stage.box else 0.05)
        travel = 1.1 * (np.arange(frames + 1) / (frames + 0.5)) ** 1.3
        travel = np.sort([*travel, *[pause[0]] * pause[1]])
        yield from self._slide(travel, count)
        card = self._on_top(self._pack[0], len(self._pack), max(reach, travel[-1]))
        self._pack = self._pack[count:]
        self._offset = self._offset + self._dealer.creep_mm * np.array([1, self._rng.normal()])
        self._carry_to_pile(card)

    def push_back(self, frames: int = 10, reach: float = 0.33) -> Frames:
        """The top card is pushed out by this fraction of its width, and back again."""
        self._need(1)
        yield from self._slide(reach * np.sin(np.pi * np.arange(frames + 1) / (frames + 1)), 1)

    def gather(self, frames: int = 12) -> Frames:
        """Each pile is carried out of sight."""
        for pile in filter(None, self._piles):
            path = self._path(pile[-1], (*_OUT_OF_SIGHT_MM, 40), frames)
            pile.clear()
            self._carrying = [(card, self._holding(card)) for card in path]
            yield from self.rest(frames + 3)
        self._tip, self._dealt = None, 0

    def nudge(self, dx: float, dy: float, degrees: float = 0.0) -> Frames:
        """The camera is knocked, so that the box moves by dx, dy pixels and turns."""
        for _ in range(_KNOCK_FRAMES):
            optics = self.stage.optics
            x, y = (optics.centre + np.divide((dx, dy), optics.size_px) / _KNOCK_FRAMES).tolist()
            roll = optics.roll_degrees + degrees / _KNOCK_FRAMES
            self._renderer.aim(replace(optics, centre=(x, y), roll_degrees=roll))
            self._lit = None
            yield from self.rest(1)

    def relight(self, colour: Bgr, frames: int = 15) -> Frames:
        """The light fades to this colour."""
        for blue, green, red in np.linspace(self.stage.lighting.colour, colour, frames + 1)[1:]:
            lighting = replace(self.stage.lighting, colour=(blue, green, red))
            self._renderer.stage = replace(self.stage, lighting=lighting)
            yield from self.rest(1)

    def _need(self, count: int) -> None:
        if not 1 <= count <= len(self._pack):
            raise ValueError(f"Cannot move {count} cards: the pack holds {len(self._pack)}.")

    def _squared(self, cards: Sequence[str]) -> list[CardPose]:
        if unknown := [name for name in cards if name not in self._textures]:
            raise ValueError(f"The scene has no face named {unknown[0]!r}.")
        rng = self._rng
        return [
            CardPose(name, (rng.uniform(-0.4, 0.4), rng.uniform(-0.4, 0.4), 0), rng.pick([0, 180]))
            for name in cards
        ]

    def _on_top(self, card: CardPose, count: int, slid: float = 0.0) -> CardPose:
        x, y = (self._offset + card.place[:2] + (slid * CARD_WIDTH_MM, 0)).tolist()
        z = self.stage.box.height_mm if self.stage.box else count * CARD_THICKNESS_MM
        return replace(card, place=(x, y, z))

    def _touch(self, back_mm: float) -> Image:
        back = back_mm * rotation(self._dealer.heading_degrees)[:2, 0]
        return np.asarray(self._offset + self._dealer.touch_mm - back)

    def _hand_towards(self, goal: Image) -> HandPose | None:
        if self._tip is None:
            return None
        way = goal - self._tip
        share = min(1, _HAND_MM_S / self.fps / (float(np.hypot(*way)) + 1e-9))
        return self._hand_at(goal if share == 1 else self._tip + way * share)

    def _hand_at(self, tip: Image, z: float | None = None) -> HandPose:
        across, down = (0, 0) if self._tip is None else ((tip - self._tip) * self.fps).tolist()
        self._tip, dealer = tip, self._dealer
        z = self._on_top(CardPose("", (0, 0, 0)), len(self._pack)).place[2] if z is None else z
        place = (float(tip[0]), float(tip[1]), z + 8)
        return HandPose(
            place, dealer.heading_degrees, dealer.curl, dealer.spread, velocity=(across, down)
        )

    def _slide(self, travel: Image, count: int) -> Frames:
        self._tip = self._touch(0)
        for before, slid in pairwise(travel.tolist()):
            card = self._on_top(self._pack[0], len(self._pack), slid)
            card = replace(card, velocity=((slid - before) * CARD_WIDTH_MM * self.fps, 0))
            pushed = min(slid * CARD_WIDTH_MM, 26 - self._dealer.touch_mm[0])
            lifted = slid == before
            hand = self._hand_towards(self._touch(25)) if lifted else None
            hand = hand or self._hand_at(self._touch(0) + np.array([pushed, 0]))
            yield self._shoot(hand, card, gone=count)

    def _under_hand(self, frames: int, pack_after: list[CardPose]) -> Frames:
        z = self._on_top(CardPose("", (0, 0, 0)), 52).place[2] + 15
        for frame in range(frames):
            if frame == frames // 2:
                self._pack = pack_after
            # The hand takes two frames to come, and two to go.
            away = 60 * max(0, 2 - min(frame, frames - 1 - frame)) if frames > 5 else 0
            x, y = (self._offset + self._rng.normal((24, away - 122), 0.4)).tolist()
            yield self._shoot(HandPose((x, y, z), -90, curl=0, spread=0.1, pitch=0.1))
        self._pack, self._tip = pack_after, None

    def _carry_to_pile(self, card: CardPose) -> None:
        self._land()
        rng, goal, pile = self._rng, (*_OUT_OF_SIGHT_MM, 30.0), []
        if self._piles:
            pile = self._piles[self._dealt % len(self._piles)]
            place = self._offset + self.stage.piles[self._dealt % len(self._piles)]
            x, y = (place + rng.normal(0, 2, 2).clip(-3, 3)).tolist()
            goal = (x, y, 1.0)
        self._dealt += 1
        seconds = _CARRY_S * (1 if goal[0] > 0 else 1.5)
        path = self._path(card, goal, max(2, round(seconds * self.fps)))
        laid = replace(path[-1], degrees=card.degrees + rng.normal(0, 2.5), velocity=(0, 0))
        leaving = self._path(laid, (*_OUT_OF_SIGHT_MM, 40), max(2, round(_CARRY_S * self.fps)))
        self._carrying = [(one, self._holding(one)) for one in path[:-1]]
        self._carrying += [(None, self._holding(one)) for one in leaving]
        self._landing = pile, laid

    def _path(
        self, card: CardPose, goal: tuple[float, float, float], frames: int
    ) -> list[CardPose]:
        share = np.linspace(0, 1, frames + 1)[:, None]
        places = card.place + (0.5 - 0.5 * np.cos(np.pi * share)) * np.subtract(goal, card.place)
        places[:, 2:] += 20 * np.sin(np.pi * share)
        return [
            replace(card, place=tuple(end.tolist()), velocity=tuple((end - start)[:2] * self.fps))
            for start, end in pairwise(places)
        ]

    def _holding(self, card: CardPose) -> HandPose:
        x, y, z = card.place
        return HandPose((x + 12, y + 26, z + 8), -105, left=False, velocity=card.velocity)

    def _land(self) -> None:
        if self._landing:
            pile, card = self._landing
            pile[:] = [*pile, card][-_SHOWN_OF_A_PILE:]
            self._landing = None

    def _shoot(
        self,
        hand: HandPose | None,
        sliding: CardPose | None = None,
        carried: CardPose | None = None,
        gone: int = 0,
    ) -> Image:
        held, other_hand = self._carrying.pop(0) if self._carrying else (None, None)
        if held is None:
            self._land()
        left = self._pack[gone:]
        top = self._on_top(left[0], len(left)) if left else None
        lying = [card for pile in self._piles for card in pile]
        moment = Moment(
            lying=(*lying, top) if top and not self.stage.box else tuple(lying),
            boxed=top if self.stage.box else None,
            sliding=sliding,
            carried=carried or held,
            hands=tuple(one for one in (hand, other_hand) if one),
            box_offset=(*self._offset.tolist(), 0.0),
        )
        if self._lit is None or self._lit[0] != moment:
            self._lit = moment, self._renderer.render(moment)
        moving = sliding is not None
        return self._sensor.expose(self._lit[1].image, self.stage, 1 / self.fps, moving=moving)
