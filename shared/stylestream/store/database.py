"""One connection to ClickHouse, whether embedded, held by another process, or a server."""

import io
import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
import urllib3
from clickhouse_connect.driver.client import Client
from clickhouse_connect.driver.exceptions import ClickHouseError, OperationalError

from stylestream.errors import FULL_DISK, OutageError

DATABASE = "stylestream"
SESSION = {
    "async_insert": 0,  # it would hold each of our batches back for a while
    "output_format_json_quote_64bit_integers": 0,
    "output_format_json_validate_utf8": 1,
    "output_format_json_escape_forward_slashes": 0,
}
# A server takes 128 KiB in one parameter. This many of our longest items stay well below that.
ITEMS_PER_QUERY = 1000
_TRIES = 4
_SIGNS_OF_A_FULL_DISK = ("NOT_ENOUGH_SPACE", "No space left on device", "Disk quota exceeded")

Connect = Callable[[ExitStack], Client]
Result = TypeVar("Result")

_columns_of: dict[str, list[str]] = {}  # of the queries that once gave no row

logging.getLogger("clickhouse_connect").setLevel(logging.CRITICAL)  # it logs what it then raises


@cache
def statement(name: str) -> str:
    """A line `#include NAME` stands for that file."""
    text = (Path(__file__).parent / "sql" / f"{name}.sql").read_text()
    return re.sub(
        r"^#include ([\w/]+)\n", lambda line: statement(line[1]), text, flags=re.MULTILINE
    )


def steps_of(script: str) -> list[str]:
    return script.removesuffix(";\n").split(";\n\n")


class Database:
    """Every write of ours can be repeated, so a lost connection is simply made again."""

    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._client: Client | None = None
        self._resources = ExitStack()
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._client = None
            self._resources.close()

    def rows(self, query: str, **parameters: Any) -> Sequence[Any]:
        return self._call(lambda client: client.query(query, parameters).result_rows)

    def table(self, query: str, **parameters: Any) -> tuple[Sequence[str], Sequence[Any]]:
        """The columns' names, and the rows."""
        result = self._call(lambda client: client.query(query, parameters))
        if result.column_names:
            return result.column_names, result.result_rows
        if query not in _columns_of:
            described = self.rows(f"DESCRIBE (\n{query}\n)", **parameters)
            _columns_of[query] = [name for name, *_ in described]
        return _columns_of[query], []

    def blobs(self, query: str, **parameters: Any) -> Sequence[Sequence[Any]]:
        """As `rows`, with strings left as bytes."""
        formats = {"String": "bytes"}
        return self._call(
            lambda client: client.query(query, parameters, query_formats=formats).result_rows
        )

    def run(self, query: str, **parameters: Any) -> bytes:
        return self._call(lambda client: client.raw_query(query, parameters))

    def insert(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        """Each row has all of the table's columns, in order. Days and times go as integers."""
        if values := list(chain.from_iterable(rows)):
            header = 1 if len(values) < 16 else 3 if len(values) < 2**16 else 5
            content = msgspec.msgpack.encode(values)[header:]  # ClickHouse wants no array around
            self._call(lambda client: client.raw_insert(table, None, content, fmt="MsgPack"))

    def json_lines(self, query: str, **parameters: Any) -> Iterator[bytes]:
        """The rows of a SELECT, as they come."""
        stream: Any = self._call(lambda it: it.raw_stream(query, parameters, fmt="JSONEachRow"))
        with _translated(), stream:
            stream.auto_close = False  # urllib3 would close it under the reader at its end
            yield from io.BufferedReader(stream, 2**20)

    def _call(self, action: Callable[[Client], Result]) -> Result:
        with self._turn, _translated():
            for _ in range(_TRIES - 1):
                try:
                    return action(self._connected())
                except (OperationalError, urllib3.exceptions.HTTPError):
                    self.close()
            return action(self._connected())

    def _connected(self) -> Client:
        self._client = self._client or self._connect(self._resources)
        return self._client


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (ClickHouseError, urllib3.exceptions.HTTPError) as error:
        message = str(error).rpartition("DB::Exception: ")[2]
        if any(sign in message for sign in _SIGNS_OF_A_FULL_DISK):
            raise OutageError(FULL_DISK) from error
        raise OutageError(f"ClickHouse: {' '.join(message.split())[:600]}") from error
