"""Rows on standard output, as a table, CSV or JSON Lines."""

import csv
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import msgspec

from stylestream.store.database import Database

TABLE_ROWS = 10_000
_TABLE_CELL = 120
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

log = logging.getLogger(__name__)


def print_query(database: Database, query: str, form: str, **parameters: Any) -> int:
    """Returns the number of rows printed."""

    def columns() -> list[str]:
        return [name for name, *_ in database.rows(f"DESCRIBE (\n{query}\n)", **parameters)]

    return print_lines(database.json_lines(query, **parameters), form, columns)


def print_rows(rows: Iterable[Mapping[str, Any]], form: str) -> int:
    return print_lines((msgspec.json.encode(row) + b"\n" for row in rows), form)


def print_lines(lines: Iterable[bytes], form: str, columns: Callable[[], list[str]] = list) -> int:
    """From lines of JSON. `columns` is asked for the header only if there is no row to tell it."""
    count = 0
    if form == "json":
        for line in lines:
            sys.stdout.buffer.write(line)
            count += 1
        return count
    rows: Iterator[dict[str, Any]] = map(msgspec.json.decode, lines)
    first = list(islice(rows, 1))
    header = list(first[0]) if first else columns()
    values = (list(row.values()) for row in chain(first, rows))
    if not header:
        return 0
    if form == "table":
        return _print_table(header, values)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    for row in values:
        writer.writerow(map(_csv_cell, row))
        count += 1
    return count


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):  # a spreadsheet would run it as a formula
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict | bool) else value


def _print_table(header: Sequence[str], values: Iterator[list[Any]]) -> int:
    from tabulate import tabulate

    rows = list(islice(values, TABLE_ROWS))
    columns = list(zip(*rows, strict=True))
    sides = ["right" if any(type(v) in (int, float) for v in one) else "left" for one in columns]
    cells = [[_table_cell(value) for value in row] for row in rows]
    print(tabulate(cells, list(map(printable, header)), disable_numparse=True, colalign=sides))
    if next(values, None):
        log.info("A table shows the first %d rows. --format csv gives all.", TABLE_ROWS)
    return len(rows)


def _table_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) >= 0.001 or not value else f"{value:.2e}"
    if isinstance(value, str):
        return printable(value)
    text = "" if value is None else printable(msgspec.json.encode(value).decode())
    return text if len(text) <= _TABLE_CELL else text[:_TABLE_CELL] + "..."


def printable(text: str) -> str:
    """A name from a feed must not be able to steer the terminal."""
    return _CONTROLS.sub(" ", text)
