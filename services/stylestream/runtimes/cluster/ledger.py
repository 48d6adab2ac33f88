"""What a producer has sent, so that running it again goes on where it stopped."""

import hashlib
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from stylestream.events import Facts
from stylestream.ingest.bookmarks import open_notes

LEDGER_FILE = "produced.sqlite"
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS sent (
        topic TEXT, photo_id TEXT, facts BLOB, offered_at INTEGER, confirmed INTEGER,
        PRIMARY KEY (topic, photo_id)
    ) WITHOUT ROWID
"""


class Ledger:
    """Kept by Kafka's id for the topic, so a new topic of the same name starts afresh."""

    def __init__(self, folder: Path, topic_id: str) -> None:
        self._database = open_notes(folder / LEDGER_FILE, _SCHEMA)
        self._database.isolation_level = None  # each statement commits
        self._topic = topic_id
        self._under_way: set[int] = set()
        self._trusted_since = 0

    def close(self) -> None:
        self._database.close()

    def distrust_the_past(self) -> None:
        self._trusted_since = time.time_ns()

    def claim(self, facts: Facts) -> bool:
        """False if the photo was last sent with these same facts."""
        digest = hashlib.sha256(msgspec.msgpack.encode(replace(facts, offered_at=0))).digest()[:16]
        key = self._topic, facts.photo_id
        query = "SELECT facts, offered_at, confirmed FROM sent WHERE topic = ? AND photo_id = ?"
        for last, offered_at, confirmed in self._database.execute(query, key).fetchall():
            arrived = confirmed and offered_at >= self._trusted_since
            if last == digest and (arrived or offered_at in self._under_way):
                return False
        row = *key, digest, facts.offered_at
        self._database.execute("REPLACE INTO sent VALUES (?, ?, ?, ?, false)", row)
        self._under_way.add(facts.offered_at)
        return True

    def confirm(self, facts: Facts) -> None:
        self._database.execute(
            "UPDATE sent SET confirmed = true WHERE topic = ? AND photo_id = ? AND offered_at = ?",
            (self._topic, facts.photo_id, facts.offered_at),
        )
        self._under_way.discard(facts.offered_at)
