"""Tables as people save them: CSV in any dialect, TSV, JSON Lines or Parquet."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import chardet
import msgspec

from stylestream.errors import UserError
from stylestream.locations import Location, open_content, shown, suffixes

MAX_LINE = 2**20  # characters
_SAMPLE_BYTES = 2**22
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_PARQUET, _JSON = (".parquet", ".pq"), (".jsonl", ".ndjson", ".json")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # lines
_BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "nat", "-", "\\n"})

csv.field_size_limit(MAX_LINE)


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by our name for the column; blank cells are left out
    problem: str = ""


@dataclass(frozen=True)
class Table:
    """`columns` gives the other spellings of each name. Case and punctuation do not count."""

    path: Location
    columns: Mapping[str, Sequence[str]]
    needs_one_of: Sequence[str]
    title: str = ""
    others_too: bool = False  # the other columns are kept, by their own names

    def __str__(self) -> str:
        return self.title or shown(self.path)

    def __iter__(self) -> Iterator[Row]:
        suffix, _ = suffixes(self.path)
        if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
            raise UserError(f"{self} is a workbook: save it as CSV")
        if suffix in _PARQUET:
            rows = self._parquet()
        elif suffix in _JSON:
            rows = self._json_lines()
        else:
            rows = self._separated()
        return (row for row in rows if row.cells or row.problem)

    def _positions(self, header: Sequence[str]) -> dict[str, int]:
        known = _positions(header, self.columns, self)
        if not (self.others_too and known):
            return known
        others = [
            (one.strip(), at)
            for at, one in enumerate(header)
            if one.strip() and at not in known.values()
        ]
        if len(every := known | dict(others)) < len(known) + len(others):
            raise UserError(f"{self} has two columns of one name")
        return every

    def column_names(self) -> list[str]:
        """Ours first, as they are written. A table without a header line has only ours."""
        if suffixes(self.path)[0] in _PARQUET + _JSON:
            return list(self.columns)
        _, _, header = self._find_header()
        return [header[at].strip() for at in self._positions(header).values()]

    def _is_header(self, positions: Mapping[str, int]) -> bool:
        return not positions.keys().isdisjoint(self.needs_one_of)

    def _no_header(self) -> UserError:
        return UserError(f"{self} has no column named {' or '.join(self.needs_one_of)}")

    def _lines(self) -> Iterator[str]:
        with open_content(self.path) as file:
            sample = file.read(_SAMPLE_BYTES)
        guess = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
        try:
            with open_content(self.path) as file:
                text = io.TextIOWrapper(file, guess["encoding"], newline="")
                for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                    if len(line) == MAX_LINE:
                        raise UserError(f"{self}, line {number}: over {MAX_LINE:,} characters")
                    yield line
        except UnicodeError:
            raise UserError(f"{self} is not text in one encoding: save it as UTF-8") from None

    def _separated(self) -> Iterator[Row]:
        skipped, separator, header = self._find_header()
        positions = self._positions(header)
        lines = islice(self._lines(), skipped, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        line = end = skipped
        try:
            for values in reader:
                line, end = end + 1, skipped + reader.line_num
                if end > line and values[-1].count(separator) >= len(header) - 1 > 0:
                    raise csv.Error("a quote is opened and not closed")
                if values == header or _is_comment(values):
                    continue
                if len(values) > len(header) and "".join(values[len(header) :]).strip():
                    yield Row(line, {}, f"{len(values)} cells under {len(header)} column names")
                else:
                    yield Row(line, _cells(values, positions))
        except csv.Error as error:
            raise UserError(f"{self}, line {line}: {error}") from None

    def _find_header(self) -> tuple[int, str, list[str]]:
        """The line near the top, and the separator, that give the most known column names."""
        best, most = None, 0
        for number, line in enumerate(islice(self._lines(), _HEADER_WITHIN), 1):
            for separator in _SEPARATORS:
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                positions = self._positions(header)
                if self._is_header(positions) and len(positions) > most:
                    best, most = (number, separator, header), len(positions)
        if not best:
            raise self._no_header()
        return best

    def _json_lines(self) -> Iterator[Row]:
        for number, line in enumerate(self._lines(), 1):
            if (number == 1 and line.strip().startswith("[")) or line.strip() == "{":
                raise UserError(f"{self} is not JSON Lines: write one object on each line")
            if not line.strip():
                continue
            try:
                record = msgspec.json.decode(line, type=dict[str, object])
            except (msgspec.DecodeError, RecursionError) as error:
                yield Row(number, {}, f"not a JSON object: {error}")
                continue
            cells = _cells(list(record.values()), self._positions(list(record)))
            yield Row(number, cells, "" if cells or not record else "no known field")

    def _parquet(self) -> Iterator[Row]:
        with open_content(self.path, seeking=True) as content:
            yield from self._parquet_rows(content)

    def _parquet_rows(self, content: IO[bytes]) -> Iterator[Row]:
        import pyarrow
        from pyarrow import parquet

        try:
            file = parquet.ParquetFile(content)
            names = file.schema_arrow.names
            positions = self._positions(names)
            if not self._is_header(positions):
                raise self._no_header()
            wanted = {name: index for index, name in enumerate(positions)}
            batches = file.iter_batches(columns=[names[index] for index in positions.values()])
            records = (record for batch in batches for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield Row(number, _cells([record[names[at]] for at in positions.values()], wanted))
        except pyarrow.ArrowException as error:
            raise UserError(f"{self} is not readable as Parquet: {error}") from None


def cells_of(record: Mapping[str, object], columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """For one record that comes without a table."""
    return _cells(list(record.values()), _positions(list(record), columns, "the request"))


def _positions(
    header: Sequence[str], columns: Mapping[str, Sequence[str]], whose: object
) -> dict[str, int]:
    spelt = [_plain(name) for name in header]
    positions = {}
    for name, others in columns.items():
        if found := next((one for one in map(_plain, (name, *others)) if one in spelt), None):
            if spelt.count(found) > 1:
                raise UserError(f"{whose} has two columns named {name}")
            positions[name] = spelt.index(found)
    return positions


@lru_cache(1024)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _is_comment(values: Sequence[str]) -> bool:
    return len(values) == 1 and values[0].startswith("# ")


def _cells(values: Sequence[object], positions: Mapping[str, int]) -> dict[str, str]:
    return {
        name: text
        for name, at in positions.items()
        if at < len(values) and values[at] is not None
        if (text := str(values[at]).strip()).lower() not in _BLANKS
    }


def number(text: str) -> float:
    """A decimal point or a decimal comma. For values that never reach a thousands separator."""
    return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))


def file_beside(table: Path, written: str) -> Path:
    """A path from a cell: relative to its table, and perhaps written on Windows."""
    return table.parent / written.replace("\\", "/")
