"""What has been taken from each source, kept in the data folder so that it outlasts a crash.

It holds hashes, not names, places or dates. A bookmark is written once its photo is durable.
"""

import hashlib
import sqlite3
import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from stylestream.errors import Reason

BOOKMARKS_FILE = "bookmarks.sqlite"
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS marks (
        key BLOB PRIMARY KEY, value BLOB, noted_at INTEGER, reason TEXT
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS requests (
        feed TEXT, selection BLOB, request BLOB, PRIMARY KEY (feed, selection)
    ) WITHOUT ROWID
"""


class Bookmark(NamedTuple):
    value: bytes
    noted_at: int  # Unix nanoseconds
    reason: str  # if it was rejected


def digest(*parts: object) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).digest()


def open_notes(path: Path, schema: str) -> sqlite3.Connection:
    """For its owner alone, also in a folder that is not: a source's URL may hold a password."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    database = sqlite3.connect(path, timeout=60)
    database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}")
    return database


class Bookmarks:
    """`destination` names the store or the topic: a new one starts afresh."""

    def __init__(self, folder: Path, destination: str = "") -> None:
        self._database = open_notes(folder / BOOKMARKS_FILE, _SCHEMA)
        self._destination = destination
        self._waiting: deque[tuple[int, bytes, Bookmark]] = deque()
        self._latest: dict[bytes, Bookmark] = {}  # of those that wait
        self._ended: dict[int, Reason | None] = {0: None}

    def close(self) -> None:
        self._database.close()

    def get(self, name: str) -> Bookmark | None:
        key = digest(self._destination, name)
        if waiting := self._latest.get(key):
            return waiting
        query = "SELECT value, noted_at, reason FROM marks WHERE key = ?"
        row = self._database.execute(query, [key]).fetchone()
        return Bookmark(*row) if row else None

    def put(self, name: str, value: bytes, offered_at: int = 0) -> None:
        """Is written when that offer, and each that was put before it, has ended."""
        key, mark = digest(self._destination, name), Bookmark(value, time.time_ns(), "")
        self._waiting.append((offered_at, key, mark))
        self._latest[key] = mark

    def settle(self, ended: Mapping[int, Reason | None]) -> None:
        """Takes, by `offered_at`, the offers whose outcome is durable."""
        self._ended |= {at: ended[at] for at, _, _ in self._waiting if at in ended}
        rows = []
        while self._waiting and self._waiting[0][0] in self._ended:
            offered_at, key, mark = self._waiting.popleft()
            reason = self._ended.pop(offered_at) if offered_at else None
            rows.append((key, mark.value, mark.noted_at, reason or ""))
            if self._latest[key] is mark:
                del self._latest[key]
        with self._database:
            self._database.executemany("REPLACE INTO marks VALUES (?, ?, ?, ?)", rows)

    def remember_request(self, feed: str, selection: bytes, request: bytes) -> None:
        """The last one is kept for each selection of the feed's photos."""
        row = feed, selection, request
        with self._database:
            self._database.execute("REPLACE INTO requests VALUES (?, ?, ?)", row)

    def requests(self) -> list[tuple[str, bytes]]:
        """The feeds that the user has named here, each with every request that is kept."""
        return self._database.execute("SELECT feed, request FROM requests").fetchall()
