"""Hashes of the installed software, which each deal logs. They are the same on any machine."""

import hashlib
from collections.abc import Collection
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("faro_common", "faro_hw", "firmware_bridge", "vision")
# The shipped settings, which a checkout keeps elsewhere.
_DEFAULTS = "faro_hw/defaults/"


@cache
def code_sha256() -> str:
    return _hash_of_files((".py", ".js", ".css", ".html"))


@cache
def models_sha256() -> str:
    return _hash_of_files((".onnx",))


def _hash_of_files(suffixes: Collection[str]) -> str:
    """The hash of what `sha256sum` prints for the files, in the order of their names."""
    paths = (path for package in _PACKAGES for path in (_ROOT / package).rglob("*"))
    names = sorted(p.relative_to(_ROOT).as_posix() for p in paths if p.suffix in suffixes)
    listing = "".join(
        f"{hashlib.sha256((_ROOT / name).read_bytes()).hexdigest()}  {name}\n"
        for name in names
        if not name.startswith(_DEFAULTS)
    )
    return hashlib.sha256(listing.encode()).hexdigest()
