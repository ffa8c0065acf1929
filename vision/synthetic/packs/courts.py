"""Double-ended courts, the joker's jester and the pattern on a back."""

import math
import random

from PIL import Image, ImageDraw, ImageOps

from vision.synthetic.packs.pips import Point, curve
from vision.synthetic.packs.style import Rgb, Style

_WIDTH_PX, _HEIGHT_PX = 400, 720


class _Painter:
    """Paints the upper half of a figure, x from -100 to 100 and y from 0 to 180 at the waist."""

    def __init__(self, style: Style, name: str) -> None:
        self.rng = rng = random.Random(f"{name}{style.seed}")
        self.picture = Image.new("RGB", (_WIDTH_PX, _HEIGHT_PX), style.paper)
        self.pen = ImageDraw.Draw(self.picture)
        inks = random.Random(style.seed)
        self.gold: Rgb = (inks.randint(225, 250), inks.randint(175, 210), inks.randint(20, 80))
        blue: Rgb = (inks.randint(20, 60), inks.randint(55, 110), inks.randint(120, 190))
        self.skin = inks.choice([style.paper, (248, 220, 190)])
        self.paper, self.ink, self.red = style.paper, style.black, style.red
        self.cloths = rng.sample([style.red, blue], 2)
        self.continental = style.continental
        if style.continental:
            self.cloths[1] = rng.choice([self.cloths[1], (50, 120, 70), self.gold, style.paper])

    def shape(self, points: list[Point], fill: Rgb, both_sides: bool = False) -> None:
        for side in (1, -1) if both_sides else (1,):
            path = [(200 + 2 * side * x, 2 * y) for x, y in points]
            self.pen.polygon(path, fill)
            self.pen.line([*path, path[0]], self.ink, 3)

    def line(self, points: list[Point], colour: Rgb | None = None, width: int = 3) -> None:
        self.pen.line([(200 + 2 * x, 2 * y) for x, y in points], colour or self.ink, width)

    def disc(self, x: float, y: float, radius: float, fill: Rgb) -> None:
        self.pen.ellipse(
            [200 + 2 * (x - radius), 2 * (y - radius), 200 + 2 * (x + radius), 2 * (y + radius)],
            fill,
            self.ink,
            2,
        )

    def band(self, path: list[Point], width: int, fill: Rgb, stud: Rgb) -> None:
        self.line(path, self.ink, 2 * width + 6)
        self.line(path, fill, 2 * width)
        for x, y in path[1::2]:
            self.disc(x, y, width / 3.6, stud)

    def robe(self) -> None:
        rng, (outer, inner) = self.rng, self.cloths
        shoulder = curve((0, 104), (50, 100), (rng.uniform(85, 105), 112), (98, 180))
        self.shape([*shoulder, (0, 180)], outer, both_sides=True)
        for side in (-1, 1):
            for x in range(62, 92, rng.choice([7, 10])):
                self.line([(side * x, 92 + x / 2), (side * (x + 5), 180)], self.gold)
        hem = rng.uniform(8, 36)
        self.shape([(-44, 108), (44, 108), (hem, 180), (-hem, 180)], inner)
        for y in range(132, 180, 13):
            for x in (-13, 0, 13):
                self.shape([(x, y - 5), (x + 4, y), (x, y + 5), (x - 4, y)], self.paper)
        trim, stud = rng.choice([(self.gold, outer), (self.paper, self.ink), (self.ink, self.gold)])
        for side in (-1, 1):
            edge = curve(
                (side * 44, 107), (side * 50, 135), (side * hem, 150), (side * (hem + 8), 182)
            )
            self.band(edge, 13, trim, stud)
        self.band(curve((-36, 105), (-22, 130), (22, 130), (36, 105)), 10, self.gold, self.red)

    def head(self, rank: str) -> None:
        hair = self.rng.choice([self.gold, self.paper]) if rank == "K" else self.gold
        length = {"K": 98, "Q": 112}.get(rank, 86)
        if self.continental:
            hair = self.rng.choice([hair, (120, 75, 35), (60, 45, 40), (190, 190, 195)])
            length -= self.rng.choice([0, 12, 24])
        if self.continental and rank == "Q":
            self.veil_and_neckline()
        self.shape(
            [(0, 42), *curve((26, 42), (38, 60), (30, 80), (42, length)), (0, length)], hair, True
        )
        for side in (-1, 1):
            for x in (26, 30):
                self.line(
                    curve(
                        (side * (x - 2), 48),
                        (side * (x + 4), 64),
                        (side * x, 80),
                        (side * (x + 6), length),
                    ),
                    width=2,
                )
            self.disc(side * 37, length - 2, 6, hair)
        self.shape([(-12, 90), (12, 90), (18, 111), (0, 117), (-18, 111)], self.skin)
        self.shape(
            [(-22, 44), *curve((-23, 60), (-26, 112), (26, 112), (23, 60)), (22, 44)], self.skin
        )
        if rank == "K":
            self.shape(
                [*curve((-22, 78), (-24, 130), (24, 130), (22, 78)), (10, 90), (-10, 90)], hair
            )
            for x in (-12, -4, 4, 12):
                self.line([(x, 95), (x * 0.7, 110)], width=2)
            self.shape(curve((0, 80), (12, 76), (26, 92), (0, 84)), hair, both_sides=True)
        gaze = self.rng.choice([-3, 3])
        for x in (gaze - 10, gaze + 10):
            self.line(curve((x - 7, 57), (x - 3, 53), (x + 3, 53), (x + 7, 57)))
            self.line(curve((x - 6, 63), (x - 2, 59), (x + 2, 59), (x + 6, 63)), width=2)
            self.disc(x + gaze / 3, 63, 2.4, self.ink)
        self.line([(gaze, 60), (gaze * 2.2, 76), (0, 78)], width=2)
        self.line(curve((gaze - 6, 86), (gaze, 89), (gaze, 89), (gaze + 6, 86)), self.red, 5)

    def veil_and_neckline(self) -> None:
        reach, depth = self.rng.uniform(40, 66), self.rng.uniform(122, 150)
        veil = curve((20, 34), (44, 40), (36, 80), (reach, 122))
        self.shape([*veil, (0, 110)], self.rng.choice([self.paper, *self.cloths]), both_sides=True)
        self.shape(curve((-38, 104), (-30, depth + 14), (30, depth + 14), (38, 104)), self.skin)
        for x, y in curve((-18, 108), (-10, 128), (10, 128), (18, 108))[::2]:
            self.disc(x, y, 2.5, self.paper)

    def hat(self, rank: str) -> None:
        if rank == "J" and self.continental:
            # A broad soft hat, worn aslant, with a plume.
            brim, slant = self.rng.uniform(36, 56), self.rng.uniform(-14, 14)
            left, right = (-brim, 42 + slant), (brim, 42 - slant)
            self.shape(curve((0, 26), (30, -8), (70, 10), (brim + 8, 56)), self.paper)
            crown = curve(left, (-brim, 6), (brim, 6), right)
            felt = self.rng.choice([self.ink, *self.cloths])
            self.shape([*crown, *curve(right, (20, 52), (-20, 52), left)], felt)
            return
        if rank == "J":
            self.shape(curve((20, 30), (40, -5), (75, 10), (58, 52)), self.paper)
            self.shape([(-26, 44), (-40, 16), (38, 20), (26, 44)], self.cloths[0])
        elif rank == "joker":
            for x, y, cloth in ((-62, 40, 0), (62, 40, 0), (8, 8, 1)):
                horn = curve((-22, 44), (-20, 10), (x / 2, 0), (x, y))
                self.shape([*horn, (x / 3, 32), (22, 44)], self.cloths[cloth])
                self.disc(x, y, 5, self.gold)
        else:
            top, flare = (10, 40) if rank == "K" else (20, 22 if self.continental else 32)
            points = [(flare * (n / 4 - 1), top + 15 * (n % 2)) for n in range(9)]
            self.shape([(-flare + 8, top + 7), (flare - 8, top + 7), (24, 44), (-24, 44)], self.red)
            self.shape([*points, (26, 44), (-26, 44)], self.gold)
            for tip in points[::2]:
                self.disc(*tip, 3.5, self.paper)
        self.band([(x, 43) for x in range(-27, 28, 6)], 8, self.gold, self.cloths[1])

    def cap(self) -> None:
        """The flat, cornered cap of a Paris valet."""
        rng = self.rng
        brim, top, slant = rng.uniform(34, 50), rng.uniform(12, 26), rng.uniform(-7, 7)
        if rng.random() < 0.25:
            self.shape(curve((0, 26), (30, -8), (70, 10), (brim + 8, 56)), self.gold)
        right = [(rng.uniform(8, 28), top), (brim, rng.uniform(28, 44) - slant), (26, 50)]
        left = [(-x, y + slant) for x, y in reversed(right)]
        self.shape([*right, (0, 46), *left], rng.choice([self.ink, self.red, *self.cloths]))

    def coronet(self) -> None:
        """A queen's small crown, set high on her hair or her veil."""
        rng = self.rng
        cover = rng.choice([self.gold, self.paper, self.ink, (120, 75, 35), *self.cloths])
        dome = curve((0, 27), (24, 27), (36, 44), (rng.uniform(30, 46), rng.uniform(70, 118)))
        self.shape([*dome, (23, 70), (18, 52), (0, 45)], cover, both_sides=True)
        flare, top = rng.uniform(16, 30), rng.uniform(6, 16)
        points = [(flare * (n / 4 - 1), top + 12 * (n % 2)) for n in range(9)]
        self.shape([*points, (flare * 0.7, 33), (-flare * 0.7, 33)], self.gold)

    def attribute(self, rank: str) -> None:
        """A sword, a flower or a halberd, and the hand that holds it."""
        if rank == "K":
            self.shape([(78, 8), (84, 22), (83, 118), (73, 118), (72, 22)], self.paper)
            self.line([(78, 20), (78, 118)], width=2)
            self.shape([(62, 116), (94, 116), (94, 123), (62, 123)], self.gold)
        elif rank == "Q":
            self.line(curve((76, 135), (66, 110), (82, 100), (74, 75)), width=5)
            for petal in range(6):
                turn = petal * math.pi / 3
                self.disc(74 + 10 * math.cos(turn), 72 + 10 * math.sin(turn), 6, self.red)
            self.disc(74, 72, 5, self.gold)
        else:
            self.shape([(78, 6), (82, 24), (81, 160), (75, 160), (74, 24)], self.gold)
            self.shape(
                [(81, 34), *curve((92, 24), (99, 36), (99, 48), (92, 60)), (81, 50)], self.paper
            )
        self.disc(77, 134, 10, self.skin)
        for y in (130, 135, 140):
            self.line([(70, y), (81, y)], width=2)


def make_double_ended(figure: Image.Image) -> Image.Image:
    """Repeats the upper half, turned, over the lower."""
    width, height = figure.size
    figure.paste(figure.crop((0, 0, width, height // 2)).rotate(180), (0, height // 2))
    return figure


def draw_court(card: str, style: Style) -> Image.Image:
    """A jack, queen or king, leaving room for a pip on the side that the style gives it."""
    painter = _Painter(style, card)
    painter.robe()
    painter.head(card[0])
    painter.hat(card[0])
    painter.attribute(card[0])
    picture = painter.picture
    if style.continental:
        lean = painter.rng.uniform(-9, 9)
        picture = picture.rotate(lean, fillcolor=style.paper)
    make_double_ended(picture)
    slope = painter.rng.uniform(-22, 22) * (2.5 if style.continental else 1)
    sash = [(float(x), 180 + slope * x / 96) for x in range(-96, 97, 8)]
    painter.band(sash, 14, painter.gold, painter.cloths[1])
    return picture if style.court_pip_side < 0 else ImageOps.mirror(picture)


def draw_bust(card: str, style: Style) -> Image.Image:
    """A court's head and hat alone."""
    painter, rank = _Painter(style, card), card[0]
    painter.head(rank)
    if rank == "J" and painter.rng.random() < 0.65:
        painter.cap()
    elif rank == "Q" and painter.rng.random() < 0.75:
        painter.coronet()
    else:
        painter.hat(rank)
    return painter.picture.crop((60, 0, 340, 260))


def draw_jester(style: Style) -> Image.Image:
    painter = _Painter(style, "joker")
    for side, cloth in zip((-1, 1), painter.cloths, strict=True):
        knee = side * painter.rng.uniform(25, 70)
        leg = [(0, 215), (side * 40, 215), (knee + side * 12, 275), (side * 38, 330)]
        painter.shape([*leg, (side * 72, 342), (side * 24, 344), (knee - side * 12, 275)], cloth)
        hand = painter.rng.uniform(90, 200)
        painter.shape(
            [(side * 30, 110), (side * 88, hand - 6), (side * 88, hand + 8), (side * 30, 145)],
            cloth,
        )
        painter.disc(side * 89, hand, 9, painter.skin)
        painter.shape(
            [(0, 106), (-side * 38, 108), (-side * 30, 180), (-side * 48, 232), (0, 220)], cloth
        )
    painter.band([(x, 184) for x in range(-32, 33, 8)], 10, painter.gold, painter.red)
    for x in (-36, 36, -14, 14):
        painter.shape([(x / 2 - 13, 104), (x / 2 + 13, 104), (x, 140)], painter.gold)
    painter.head("joker")
    painter.hat("joker")
    return painter.picture


def draw_back_pattern(style: Style) -> Image.Image:
    rng = random.Random(style.seed)
    ground = rng.choice([style.red, (30, 60, 140), (20, 90, 60), style.black, (110, 40, 90)])
    picture = Image.new("RGB", (500, 720), ground)
    pen = ImageDraw.Draw(picture)
    step, width, sides = rng.randint(22, 70), rng.randint(2, 5), rng.choice([4, 4, 6, 16])
    reach = step * rng.uniform(0.4, 0.75)
    for x in range(250 % step - step, 500 + step, step):
        for y in range(360 % step - step, 720 + step, step):
            turns = [2 * math.pi * n / sides for n in range(sides + 1)]
            ring = [(x + reach * math.cos(t), y + reach * math.sin(t)) for t in turns]
            pen.line(ring, style.paper, width)
    for y in rng.choice([(360,), (190, 530), ()]):
        for radius in range(rng.randint(80, 140), 10, -24):
            pen.ellipse(
                [250 - radius, y - radius, 250 + radius, y + radius], ground, style.paper, 7
            )
    pen.rectangle([0, 0, 499, 719], None, ground, 12)
    return picture
