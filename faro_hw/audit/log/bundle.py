"""A bundle: a segment of the log as a zip that verifies by itself.

A bundle is untrusted input. Nothing is ever unpacked to the disk, and every size is checked
before it is read.
"""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from faro_common.errors import InputError
from faro_hw.audit.log.chain import HEAD_JSON, Head, named_files
from faro_hw.audit.log.database import require_known_format
from faro_hw.audit.log.restores import PROOF_JSON, RestoreProof
from faro_hw.audit.log.segment import Progress, Redaction, Row, Segment, no_progress
from faro_hw.records.format.entries import Entry, decode

MAX_BYTES = 4_000_000_000
MAX_FILES = 100_000
MAX_LINE_BYTES = 4_000_000
MAX_FILE_BYTES = {"manifest": 10_000, "page": 1_000_000, "picture": 1_000_000, "deck": 32 * 2**20}
_MAX_DIRECTORY_BYTES = 160 * MAX_FILES
_MAX_RESTORES = 200
_CHUNK_BYTES = 2**20

_MANIFEST, _RECORDS, _HEADS = "manifest.json", "records.jsonl", "heads.jsonl"
_RESTORES, _PAGE = "restores.jsonl", "verify.html"
_FIXED_MEMBERS = {_MANIFEST, _RECORDS, _HEADS, _RESTORES, _PAGE}
_FILE_NAMES = {"picture": "pictures/{}.jpg", "deck": "decks/{}.zip"}
_LINE = re.compile(rb'\{"hash":"([0-9a-f]{64})","entry":(.*)\}\n')
_WITHHELD_LINE = re.compile(rb'\{"hash":"([0-9a-f]{64})","digest":"([0-9a-f]{64})"\}\n')

_Parsed = TypeVar("_Parsed")


class _Version(BaseModel):
    format: int = Field(ge=1)


class _Manifest(_Version, extra="forbid", strict=True):
    public_key: str
    first: int = Field(ge=1)
    last: int = Field(ge=1, lt=2**63)
    previous_hash: str
    tip: Head | None
    redaction: Redaction | None = None


def verify_page() -> bytes:
    return (files(__package__) / _PAGE).read_bytes()


def write_bundle(segment: Segment, draft: Path, progress: Progress = no_progress) -> None:
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        tip = segment.tip and asdict(segment.tip)
        manifest: dict[str, object] = {"format": segment.format, "tip": tip}
        for name in ("public_key", "first", "last", "previous_hash"):
            manifest[name] = getattr(segment, name)
        if segment.redaction:
            manifest["redaction"] = segment.redaction.model_dump()
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=2, default=repr) + "\n")
        archive.writestr(_PAGE, verify_page())
        named = _write_records(archive, segment, progress)
        with archive.open(_HEADS, "w") as lines:
            for head in segment.heads():
                lines.write(json.dumps(asdict(head), default=repr).encode() + b"\n")
        if proofs := segment.restores():
            lines_of_proofs = (json.dumps(asdict(proof), default=repr) + "\n" for proof in proofs)
            archive.writestr(_RESTORES, "".join(lines_of_proofs))
        for done, (sha256, kind) in enumerate(named.items()):
            progress("Copying pictures", done, len(named))
            if (content := segment.file(sha256, kind)) is not None:
                archive.writestr(_FILE_NAMES[kind].format(sha256), content, zipfile.ZIP_STORED)
        if sum(member.file_size for member in archive.filelist) > MAX_BYTES * 0.99:
            raise _too_large()


def _write_records(
    archive: zipfile.ZipFile, segment: Segment, progress: Progress
) -> dict[str, str]:
    named: dict[str, str] = {}
    with archive.open(_RECORDS, "w", force_zip64=True) as lines:
        for done, row in enumerate(segment.rows()):
            progress("Copying records", done, segment.last - segment.first + 1)
            if row.digest:
                lines.write(f'{{"hash":"{row.hash}","digest":"{row.digest}"}}\n'.encode())
            else:
                lines.write(b'{"hash":"%b","entry":%b}\n' % (row.hash.encode(), row.body))
            named |= named_files(row.body)
            if len(named) > MAX_FILES - len(_FIXED_MEMBERS):
                raise _too_large()
    return named


def _too_large() -> InputError:
    return InputError(
        f"That is more than a bundle holds ({MAX_FILES:,} files or {MAX_BYTES / 1e9:g} GB). "
        "Take about 1,500 deals at a time."
    )


class Bundle:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        self._check_directory()
        content = self._member(_MANIFEST, "manifest")
        try:
            require_known_format(path, _Version.model_validate_json(content).format)
            manifest = _Manifest.model_validate_json(content)
        except ValidationError as error:
            raise _damaged(path, f"{_MANIFEST} cannot be read") from error
        self.public_key, self.previous_hash = manifest.public_key, manifest.previous_hash
        self.first, self.last, self.tip = manifest.first, manifest.last, manifest.tip
        self.format, self.redaction = manifest.format, manifest.redaction
        self.log_id = self.tip.log_id if self.tip else ""

    def rows(self) -> Iterator[Row]:
        for line in self._lines(_RECORDS):
            if found := _LINE.fullmatch(line):
                yield Row(found[1].decode(), found[2])
            elif self.redaction and (found := _WITHHELD_LINE.fullmatch(line)):
                yield Row(found[1].decode(), b"", digest=found[2].decode())
            else:
                yield Row("", line)

    def entries(self, types: Collection[str] = ()) -> Iterator[Entry]:
        for line, row in enumerate(self.rows(), start=1):
            try:
                entries = [] if row.digest else decode(row.body)
            except ValueError as error:
                raise _damaged(self.path, f"line {line} of {_RECORDS} cannot be read") from error
            yield from (entry for entry in entries if not types or entry.record.type in types)

    def heads(self) -> Iterator[Head]:
        return self._parsed_lines(_HEADS, HEAD_JSON)

    def restores(self) -> list[RestoreProof]:
        if _RESTORES not in self._names:
            return []
        return list(islice(self._parsed_lines(_RESTORES, PROOF_JSON), _MAX_RESTORES))

    def damage(self) -> None:
        """The zip's own checksums are checked as it is read."""

    def has_other_page(self) -> bool:
        """Whether it holds a verify.html that is not this release's."""
        return _PAGE in self._names and self._member(_PAGE, "page") != verify_page()

    def file(self, sha256: str, kind: str) -> bytes | None:
        name = _FILE_NAMES[kind].format(sha256)
        return self._member(name, kind) if name in self._names else None

    def file_names(self) -> Iterator[str]:
        for name in sorted(self._names - _FIXED_MEMBERS):
            stem = Path(name).stem
            yield stem if name in (form.format(stem) for form in _FILE_NAMES.values()) else name

    def _check_directory(self) -> None:
        members = [member for member in self._archive.infolist() if not member.is_dir()]
        self._names = {member.filename for member in members}
        if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_BYTES:
            raise _oversized(self.path)
        if len(self._names) < len(members):
            raise _damaged(self.path, "it holds two files of one name")
        for name in (_RECORDS, _MANIFEST, _HEADS):
            if name not in self._names:
                raise _damaged(self.path, f"it has no {name}")
        for member in members:
            encrypted = member.flag_bits & 1
            if encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _damaged(self.path, "it has been encrypted, or packed in another way")

    def _member(self, name: str, kind: str) -> bytes:
        limit = MAX_FILE_BYTES[kind]
        if self._archive.getinfo(name).file_size > limit:
            raise _damaged(self.path, f"{name} is over the limit of {limit:,} bytes")
        with _translate_errors(self.path), self._archive.open(name) as member:
            return b"".join(iter(lambda: member.read(_CHUNK_BYTES), b""))

    def _parsed_lines(self, name: str, adapter: TypeAdapter[_Parsed]) -> Iterator[_Parsed]:
        for number, line in enumerate(self._lines(name), start=1):
            try:
                yield adapter.validate_json(line, strict=True)
            except ValidationError as error:
                raise _damaged(self.path, f"line {number} of {name} cannot be read") from error

    def _lines(self, name: str) -> Iterator[bytes]:
        with _translate_errors(self.path), self._archive.open(name) as member:
            buffered = io.BufferedReader(member)  # type: ignore[type-var]
            while line := buffered.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    raise _damaged(self.path, f"{name} has a line over {MAX_LINE_BYTES:,} bytes")
                yield line


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    try:
        file = _BoundedFile(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    with file:
        if path.stat().st_size > MAX_BYTES:
            raise _oversized(path)
        with _translate_errors(path):
            archive = zipfile.ZipFile(file)
        with archive:
            yield Bundle(path, archive)


class _BoundedFile(io.FileIO):
    """Limits the zip's directory, which zipfile reads at once and expands many times over."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_DIRECTORY_BYTES:
            raise _oversized(Path(str(self.name)))
        return super().read(size)


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise _damaged(path, str(error) or "it ends early") from error


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path}: not a bundle, or a damaged one ({cause}). "
        "Copy it again, or make a new one with `faro-hw audit export`."
    )


def _oversized(path: Path) -> InputError:
    return InputError(
        f"{path}: over the limit for a bundle of {MAX_FILES:,} files and "
        f"{MAX_BYTES / 1e9:g} GB unpacked. `faro-hw audit export` never makes one so large."
    )
