"""The deck file: a versioned zip of card pictures.

It holds pictures and never features, so that a better reader can use an old deck. The same deck
always gives the same bytes, so that a log can name it by hash.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
import PIL.Image

from faro_common.cards import PACK
from faro_common.files import atomic_write
from vision.errors import VisionError
from vision.pictures import Image, to_jpeg

FORMAT = "faro-hw deck"
VERSION = 1
_MANIFEST = "deck.json"
_FILE_LIMIT_BYTES = 32 * 2**20
_MEMBER_LIMIT_BYTES = 2**20
_SIDE_LIMITS_PX = (16, 1024)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, TypeError, ValueError, PIL.Image.DecompressionBombError),
)

View = Literal["face", "corner"]
"""Straightened whole faces, or a fixed camera's view of each card's corner."""


@dataclass(frozen=True)
class Deck:
    jpegs: Mapping[str, bytes]
    view: View = "face"

    @classmethod
    def of(cls, pictures: Mapping[str, Image], view: View = "face") -> Self:
        return cls({card: to_jpeg(picture, 92) for card, picture in pictures.items()}, view)

    @property
    def cards(self) -> tuple[str, ...]:
        return tuple(card for card in PACK if card in self.jpegs)

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(card for card in PACK if card not in self.jpegs)

    def picture(self, card: str) -> Image:
        with PIL.Image.open(io.BytesIO(self.jpegs[card]), formats=["JPEG"]) as picture:
            least, most = _SIDE_LIMITS_PX
            if min(picture.size) < least or max(picture.size) > most:
                raise ValueError(f"the picture of {card} is not {least} to {most} pixels a side")
            return np.ascontiguousarray(np.asarray(picture.convert("RGB"))[..., ::-1])

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with Path(path).open("rb") as file:
                content = file.read(_FILE_LIMIT_BYTES + 1)
        except OSError as error:
            raise VisionError(
                f"The deck file {path} cannot be read: {error.strerror}. "
                "Check the path, or make a deck with `faro-hw enroll`."
            ) from None
        return cls.from_bytes(content, f"The deck file {path}")

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "The deck file") -> Self:
        if len(content) > _FILE_LIMIT_BYTES:
            raise VisionError(
                f"{name} is over {_FILE_LIMIT_BYTES >> 20} MB, so it is not a deck. "
                "Give the file that `faro-hw enroll` wrote."
            )
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                deck = cls._from_archive(archive, name)
            for card in deck.cards:
                deck.picture(card)
        except VisionError:
            raise
        except _DAMAGE as error:
            cause = "a picture cannot be decoded" if isinstance(error, OSError) else error
            raise VisionError(
                f"{name} is damaged or is not a deck ({cause}). "
                "Copy it again, or make a new one with `faro-hw enroll`."
            ) from None
        return deck

    @classmethod
    def _from_archive(cls, archive: zipfile.ZipFile, name: str) -> Self:
        manifest = json.loads(_member(archive, _MANIFEST))
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise ValueError(f"{_MANIFEST} describes something else")
        version, cards, view = (manifest.get(key) for key in ("version", "cards", "view"))
        if isinstance(version, int) and version > VERSION:
            raise VisionError(
                f"{name} is in format {version}, and this faro-hw reads up to {VERSION}. "
                "Upgrade faro-hw, or enroll the pack again."
            )
        if version != VERSION or view not in ("face", "corner"):
            raise ValueError(f"{_MANIFEST} gives an unknown version or view")
        if not isinstance(cards, list) or not cards or not set(cards) <= set(PACK):
            raise ValueError(f"{_MANIFEST} does not list cards")
        return cls({card: _member(archive, f"{card}.jpg") for card in set(cards)}, view)

    def to_bytes(self) -> bytes:
        manifest = {"format": FORMAT, "version": VERSION, "view": self.view, "cards": self.cards}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            # A bare ZipInfo has a fixed date.
            archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))
            for card in self.cards:
                archive.writestr(zipfile.ZipInfo(f"{card}.jpg"), self.jpegs[card])
        return content.getvalue()

    def save(self, path: Path) -> None:
        with atomic_write(Path(path), make_folder=True) as draft:
            draft.write_bytes(self.to_bytes())


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        raise ValueError(f"it has no {name}")
    with archive.open(name) as member:
        content = member.read(_MEMBER_LIMIT_BYTES + 1)
    if len(content) > _MEMBER_LIMIT_BYTES:
        raise ValueError(f"{name} is over {_MEMBER_LIMIT_BYTES >> 20} MB")
    return content
