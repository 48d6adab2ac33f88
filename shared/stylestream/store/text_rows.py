"""Rows, as lines of JSON, turned into values and into CSV."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

import msgspec

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Columns = Callable[[], Sequence[str]]


def decoded(lines: Iterable[bytes], columns: Columns) -> tuple[Sequence[str], Iterator[list[Any]]]:
    """`columns` is asked for the header only if there is no row to tell it."""
    rows: Iterator[dict[str, Any]] = map(msgspec.json.decode, lines)
    first = list(islice(rows, 1))
    return list(first[0]) if first else columns(), (
        list(row.values()) for row in chain(first, rows)
    )


def write_csv(file: IO[str], lines: Iterable[bytes], columns: Columns) -> int:
    """Returns the number of rows."""
    (header, rows), count = decoded(lines, columns), 0
    writer = csv.writer(file, lineterminator="\n")
    if header:
        writer.writerow(map(_cell, header))
    for row in rows:
        writer.writerow(map(_cell, row))
        count += 1
    return count


def _cell(value: Any) -> Any:
    if isinstance(value, str):  # a spreadsheet would run it as a formula
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict | bool) else value
