"""The packs enrolled at this table, which of them is in use, and where the window is."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from faro_common.errors import InputError
from faro_common.json_file import JsonFile
from faro_common.models import Frozen
from faro_common.names import checked_name, name_key
from vision.settings import Corners

if TYPE_CHECKING:
    from vision.enrollment.deck import Deck

MAX_PACKS = 50


class _PackIndex(Frozen):
    version: Literal[1] = 1
    names: tuple[str, ...] = ()
    chosen: str | None = None
    corners: Corners | None = None


class Packs:
    def __init__(self, data: Path) -> None:
        self._folder = data / "packs"
        self._file = JsonFile(self._folder / "packs.json", _PackIndex)

    def names(self) -> tuple[str, ...]:
        return self._file.read().names

    def chosen(self) -> tuple[str, Path] | None:
        """The name and deck file of the pack in use, or None for the built-in reader."""
        name = self._file.read().chosen
        return None if name is None else (name, self._deck_file(name))

    def corners(self) -> Corners | None:
        """None if the window is to be found in the picture."""
        return self._file.read().corners

    def path(self, name: str) -> Path:
        if name not in self.names():
            raise InputError(f"No pack is called {name!r}. Choose one from the list.")
        return self._deck_file(name)

    def free_name(self, typed: str) -> str:
        """The name as it would be saved. Raises InputError if a new pack cannot have it."""
        name, taken = checked_name(typed, "A pack's"), self.names()
        if name_key(name) in map(name_key, taken):
            raise InputError(f"There is already a pack called {name}. Choose another name.")
        if len(taken) >= MAX_PACKS:
            raise InputError(f"A table keeps up to {MAX_PACKS} packs. Remove one first.")
        return name

    def add(self, typed_name: str, deck: "Deck") -> str:
        name = self.free_name(typed_name)
        deck.save(self._deck_file(name))
        self._set(names=(*self.names(), name))
        return name

    def remove(self, name: str) -> None:
        path, index = self.path(name), self._file.read()
        if name == index.chosen:
            raise InputError(f"{name} is in use. Choose another pack first.")
        self._set(names=tuple(other for other in index.names if other != name))
        path.unlink(missing_ok=True)

    def choose(self, name: str | None) -> None:
        if name is not None:
            self.path(name)
        self._set(chosen=name)

    def set_corners(self, corners: Corners | None) -> None:
        self._set(corners=corners)

    def _set(self, **changes: object) -> None:
        self._file.change(lambda index: index.model_copy(update=changes))

    def _deck_file(self, name: str) -> Path:
        # A name is anything that someone typed, so it never becomes part of a path.
        return self._folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.deck"
