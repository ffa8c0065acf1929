"""What a table of format 1 stored."""

import tarfile
from pathlib import Path

RELEASED = Path(__file__).with_name("format-1")


def unpack_table(folder):
    with tarfile.open(RELEASED / "table.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder
