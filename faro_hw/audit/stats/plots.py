"""The tallies as six plots on one page, drawn as a list of boxes and labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import count
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw

from faro_common.cards import RANKS
from faro_common.errors import InputError
from faro_common.files import atomic_write
from faro_hw.audit.stats import distributions
from faro_hw.audit.stats.significance import expected_neighbours
from faro_hw.audit.stats.tallies import ARRANGEMENTS, Tallies

_COLOURS = ("#0072b2", "#e69f00")  # Distinct under any kind of colour blindness.
_MAX_OPERATORS = 8
_PAGE_WIDTH, _PAGE_HEIGHT = 1200, 1100
_WIDTH, _HEIGHT = 490, 218
"""Of one plot inside its axes, whose origin is the top left corner."""
_RASTER_SCALE = 2


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str = "black"


class _Label(NamedTuple):
    x: float
    y: float
    """Of the baseline."""
    text: str
    anchor: str = "middle"
    size: int = 14


_Shapes = Iterator[_Box | _Label]


def save_plots(tallies: Tallies, title: str, out: Path) -> None:
    suffix = out.suffix.lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise InputError(f"{out}: the plots' name must end in .png, .svg or .pdf.")
    shapes = _page(tallies, title)
    with atomic_write(out) as draft:
        if suffix == ".svg":
            draft.write_text("\n".join(_svg(shapes)), "utf-8")
        else:
            _raster(shapes).save(draft, suffix[1:], dpi=(100 * _RASTER_SCALE,) * 2, quality=95)


def _page(tallies: Tallies, title: str) -> _Shapes:
    yield _Box(0, 0, _PAGE_WIDTH, _PAGE_HEIGHT, "white")
    yield _Label(_PAGE_WIDTH / 2, 32, title, size=22)
    for index, (heading, plot) in enumerate(_plots(tallies).items()):
        left, top = 75 + 595 * (index % 2), 115 + 345 * (index // 2)
        for shape in (_Label(_WIDTH / 2, -42, heading, size=17), *plot):
            yield shape._replace(x=left + shape.x, y=top + shape.y)


def _plots(tallies: Tallies) -> dict[str, _Shapes]:
    deals = Counter(tallies.doublets.values())
    doublets = {
        str(n): (deals[n], distributions.doublets()[n] * deals.total())
        for n in range(max([6, *deals]) + 1)
    }
    ranks = {rank: (tallies.wins[rank], tallies.losses[rank]) for rank in RANKS}
    pairs = {a: (tallies.neighbours[a], expected_neighbours(tallies, a)) for a in ARRANGEMENTS}
    runs = {run.deal: run.length for run in tallies.runs}
    ranked = sorted(tallies.operators.items(), key=lambda pair: -pair[1].corrections)
    # By badge, since the font may lack the letters of a name.
    badges = {
        name.rpartition("(")[2].rstrip(")"): (theirs.corrections, theirs.undos)
        for name, theirs in ranked[:_MAX_OPERATORS]
    }
    return {
        "Doublets in a deal": _bars(doublets, ("seen", "expected"), "deals", "doublets"),
        "Doublets, deal by deal": _dots(tallies.doublets, "doublets"),
        "Wins and losses by rank, without doublets": _bars(ranks, ("won", "lost"), "turns"),
        "Pairs of cards kept from the deal before": _bars(pairs, ("seen", "expected"), "pairs"),
        "Longest run kept from the deal before": _dots(runs, "cards"),
        "Corrections by operator": _bars(badges, ("corrections", "undos"), "made"),
    }


def _bars(
    groups: Mapping[str, Sequence[float]], series: Sequence[str], y_name: str, x_name: str = ""
) -> _Shapes:
    """Each group has one bar for each of the two series."""
    top = 1.05 * max(map(max, groups.values()), default=0)
    yield from _axes(top, y_name, x_name)
    if not top:
        return
    for at, name, colour in zip((_WIDTH - 200, _WIDTH - 85), series, _COLOURS, strict=True):
        yield from (_Box(at, -25, 18, 11, colour), _Label(at + 24, -15, name, "start"))
    pitch = _WIDTH / len(groups)
    for index, (name, values) in enumerate(groups.items()):
        x = (index + 0.5) * pitch
        yield _Label(x, _HEIGHT + 20, name, size=14 if len(name) < pitch / 8 else 12)
        for left, value, colour in zip((x - 0.4 * pitch, x), values, _COLOURS, strict=True):
            height = _HEIGHT * value / top
            yield _Box(left, _HEIGHT - height, 0.4 * pitch, height, colour)


def _dots(by_deal: Mapping[int, int], y_name: str) -> _Shapes:
    top = max(by_deal.values(), default=-1) + 1
    yield from _axes(top, y_name, "deal")
    if not top:
        return
    first, last = min(by_deal), max(by_deal)
    pitch = _WIDTH / (last - first + 1)
    for deal in _ticks(first, last):
        x = (deal - first + 0.5) * pitch
        yield from (_Box(x, _HEIGHT, 1, 5), _Label(x, _HEIGHT + 20, f"{deal:,}"))
    side = min(max(pitch, 3), 6)
    for deal, value in by_deal.items():
        x, y = (deal - first + 0.5) * pitch, _HEIGHT * (1 - value / top)
        yield _Box(x - side / 2, y - side / 2, side, side, _COLOURS[0])


def _axes(top: float, y_name: str, x_name: str) -> _Shapes:
    yield from (_Box(0, 0, 1, _HEIGHT), _Box(0, _HEIGHT, _WIDTH, 1))
    yield from (_Label(0, -15, y_name), _Label(_WIDTH / 2, _HEIGHT + 42, x_name))
    if not top:
        yield _Label(_WIDTH / 2, _HEIGHT / 2, "nothing to show")
        return
    for value in _ticks(0, int(top)):
        y = _HEIGHT * (1 - value / top)
        yield from (_Box(-5, y, 5, 1), _Label(-9, y + 5, f"{value:,}", "end"))


def _ticks(low: int, high: int) -> range:
    """At most eight whole numbers, a round step apart."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if high - low < 8 * step)
    return range(low + -low % step, high + 1, step)


def _svg(shapes: _Shapes) -> Iterator[str]:
    size = f'viewBox="0 0 {_PAGE_WIDTH} {_PAGE_HEIGHT}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    for shape in shapes:
        place = f'x="{shape.x:.1f}" y="{shape.y:.1f}"'
        if isinstance(shape, _Box):
            size = f'width="{shape.width:.1f}" height="{shape.height:.1f}"'
            yield f'<rect {place} {size} fill="{shape.colour}"/>'
        else:
            style = f'text-anchor="{shape.anchor}" font-size="{shape.size}"'
            yield f"<text {place} {style}>{escape(shape.text)}</text>"
    yield "</svg>\n"


def _raster(shapes: _Shapes) -> Image.Image:
    scale = _RASTER_SCALE
    page = Image.new("RGB", (_PAGE_WIDTH * scale, _PAGE_HEIGHT * scale))
    draw = ImageDraw.Draw(page)
    for shape in shapes:
        x, y = shape.x * scale, shape.y * scale
        if isinstance(shape, _Label):
            anchor = {"start": "ls", "middle": "ms", "end": "rs"}[shape.anchor]
            draw.text((x, y), shape.text, "black", anchor=anchor, font_size=shape.size * scale)
        elif shape.height * scale >= 1:
            right, bottom = x + shape.width * scale - 1, y + shape.height * scale - 1
            draw.rectangle((x, y, right, max(bottom, y)), shape.colour)
    return page
