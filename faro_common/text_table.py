"""Reading a CSV file as people type it and spreadsheets save it.

The separator is whichever one gives a header. Rows above the header and empty rows are skipped.
"""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from faro_common.errors import InputError

_SEPARATORS = ",;\t|"


class TextTable:
    """Raises InputError unless the file has a header with all of `columns`.

    `column_name` turns a cell of the header, with its spaces tidied, into a name to compare.
    """

    def __init__(
        self,
        path: Path,
        columns: Sequence[str],
        *,
        max_bytes: int,
        optional: Sequence[str] = (),
        header_within_rows: int | None = None,
        column_name: Callable[[str], str] = str.lower,
    ) -> None:
        self._path, self._text, self._column_name = path, _read_text(path, max_bytes), column_name
        found = self._find_header(set(columns), header_within_rows)
        if found is None:
            raise InputError(f"{path} has no header. Begin it with the row {','.join(columns)}.")
        self.separator, self._header_number, self.header = found
        self.header_place = self._place(self._header_number)
        if missing := [column for column in columns if column not in self.header]:
            may_have = f", and may have {', '.join(optional)}" if optional else ""
            raise InputError(
                f"{self.header_place}: the header has no column {' or '.join(missing)}. "
                f"It needs {', '.join(columns)}{may_have}."
            )

    def rows(self) -> Iterator[tuple[str, list[str]]]:
        """The place, for messages, and the cells of the header and of each filled row below it."""
        for number, cells in self._parse(self.separator):
            if number >= self._header_number and any(map(str.strip, cells)):
                yield self._place(number), cells

    def is_header(self, cells: list[str]) -> bool:
        """Files that have been joined repeat their header."""
        return self._names(cells) == self.header

    def _place(self, number: int) -> str:
        return f"{self._path}, row {number}"

    def _names(self, cells: list[str]) -> list[str]:
        return [self._column_name(" ".join(cell.split())) for cell in cells]

    def _find_header(
        self, columns: set[str], within_rows: int | None
    ) -> tuple[str, int, list[str]] | None:
        """The separator, number and names of the first row that has the most of the columns."""
        best, most = None, 0
        for separator in _SEPARATORS:
            for number, cells in islice(self._parse(separator), within_rows):
                names = self._names(cells)
                if (count := len(columns.intersection(names))) > most:
                    best, most = (separator, number, names), count
                if most == len(columns):
                    return best
        return best

    def _parse(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        """Rows are numbered as a spreadsheet numbers them."""
        lines = io.StringIO(self._text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            yield from enumerate(reader, start=1)
        except csv.Error as error:
            raise InputError(
                f"{self._path}, line {reader.line_num}: {error}. A quotation mark may be left open."
            ) from error


def _read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise InputError(f"{path} is over {max_bytes // 10**6} MB. Split it into parts.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
