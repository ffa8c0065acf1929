"""A small versioned JSON file in the data folder, which only its owner can read."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from faro_common.errors import InputError
from faro_common.files import atomic_write

Content = TypeVar("Content", bound=BaseModel)


class JsonFile(Generic[Content]):
    """`model` has a `version` field, and its defaults stand for a file that does not exist yet."""

    def __init__(self, path: Path, model: type[Content]) -> None:
        self._path = path
        self._model = model

    def read(self) -> Content:
        try:
            return self._model.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return self._model()
        except OSError as error:
            raise self._unusable("read", error) from None
        except ValidationError as error:
            if any(problem["loc"] == ("version",) for problem in error.errors()):
                cause = "was written by a newer faro-hw. Upgrade faro-hw"
            else:
                cause = "is damaged. Restore it from a copy, or delete it to start afresh"
            raise InputError(f"{self._path} {cause}.") from None

    def change(self, edit: Callable[[Content], Content]) -> Content:
        """Read, edit and replace the file, under a lock that other processes respect."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock")):
                content = edit(self.read())
                with atomic_write(self._path) as draft:
                    draft.touch(mode=0o600)
                    draft.write_text(content.model_dump_json(indent=2), encoding="utf-8")
        except OSError as error:
            raise self._unusable("written", error) from None
        return content

    def _unusable(self, verb: str, error: OSError) -> InputError:
        return InputError(
            f"{self._path} cannot be {verb}: {error.strerror}. "
            "Check the data folder, and that this is the user who runs the table."
        )
