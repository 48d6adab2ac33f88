"""Rows on standard output, as a table, CSV or JSON Lines."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec
from more_itertools import ilen

from stylestream.store.database import Database
from stylestream.store.text_rows import Columns, decoded, write_csv

TABLE_ROWS = 10_000
_TABLE_CELL = 120
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

log = logging.getLogger(__name__)


def print_query(database: Database, query: str, form: str, **parameters: Any) -> int:
    """Returns the number of rows printed."""

    def columns() -> list[str]:
        return [name for name, *_ in database.rows(f"DESCRIBE (\n{query}\n)", **parameters)]

    return print_lines(database.json_lines(query, **parameters), form, columns)


def print_rows(rows: Iterable[Mapping[str, Any]], form: str) -> int:
    return print_lines((msgspec.json.encode(row) + b"\n" for row in rows), form)


def print_lines(lines: Iterable[bytes], form: str, columns: Columns = list) -> int:
    """From lines of JSON."""
    if form == "csv":
        return write_csv(sys.stdout, lines, columns)
    if form == "json":
        return ilen(map(sys.stdout.buffer.write, lines))
    header, values = decoded(lines, columns)
    return _print_table(header, values) if header else 0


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
