"""How a reader does on a labelled folder, and a sheet of the pictures that it failed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageOps

from faro_common.errors import InputError
from vision.capture.picture_files import load_picture
from vision.enrollment.labels import Labelled
from vision.recognition.reader import Reader
from vision.recognition.stills import read_picture

Verdict = Literal["wrong", "refused", "right", "rightly_refused"]
VERDICTS: tuple[Verdict, ...] = ("right", "refused", "wrong", "rightly_refused")

MAX_ON_SHEET = 120
_COLUMNS = 6
_TILE_PX = (240, 240)
_CAPTION_PX = 40


def verdict_of(card: str | None, read: str | None) -> Verdict:
    if read == card:
        return "right" if read else "rightly_refused"
    return "wrong" if read else "refused"


@dataclass(frozen=True)
class Trial:
    picture: Labelled
    read: str | None

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.picture.card, self.read)


def try_reader(reader: Reader, pictures: Iterable[Labelled]) -> list[Trial]:
    return [Trial(p, read_picture(reader, load_picture(p.path)).card) for p in pictures]


def counts(trials: Sequence[Trial]) -> dict[str, int]:
    counted = Counter(trial.verdict for trial in trials)
    return {verdict: counted[verdict] for verdict in VERDICTS}


def failures(trials: Sequence[Trial]) -> list[Trial]:
    """The wrong ones first."""
    return [t for verdict in ("wrong", "refused") for t in trials if t.verdict == verdict]


def save_sheet(failed: Sequence[Trial], path: Path) -> None:
    shown = failed[:MAX_ON_SHEET]
    width, height = _TILE_PX[0], _TILE_PX[1] + _CAPTION_PX
    rows = -(-len(shown) // _COLUMNS)
    sheet = Image.new("RGB", (width * min(len(shown), _COLUMNS), height * rows), "white")
    for place, trial in enumerate(shown):
        row, column = divmod(place, _COLUMNS)
        sheet.paste(_tile(trial), (column * width, row * height))
    try:
        sheet.save(path)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The sheet cannot be saved as {path}: {error}. Name a .png in a folder that exists."
        ) from None


def _tile(trial: Trial) -> Image.Image:
    width, height = _TILE_PX
    tile = Image.new("RGB", (width, height + _CAPTION_PX), "white")
    picture = Image.fromarray(load_picture(trial.picture.path)[..., ::-1])
    tile.paste(ImageOps.pad(picture, (width - 4, height), color="gray"), (2, 0))
    outcome = f"WRONG, read as {trial.read}" if trial.read else "refused"
    caption = f"{trial.picture.card or 'no card'}: {outcome}\n{trial.picture.path.name}"
    colour = "red" if trial.read else "black"
    ImageDraw.Draw(tile).text((4, height + 2), caption, colour, font_size=14)
    return tile
