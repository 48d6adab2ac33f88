"""Removes photos from the store and from its disk. The next rollup then corrects their windows."""

import time
from datetime import date, datetime, timedelta

from stylestream.errors import OutageError
from stylestream.store.database import Database, statement, steps_of
from stylestream.windows import EPOCH

_PERSONAL = ("photo_rows", "thumbnail_rows", "offer_rows", "reject_rows")
_PATIENCE_SECONDS = 600


def first_day_kept(now: datetime, retention_days: int) -> date:
    return now.date() - timedelta(retention_days)


def erase_forgotten(database: Database) -> int:
    """Returns the number of photos."""
    if not database.rows("SELECT 1 FROM forgotten LIMIT 1"):
        return 0
    database.run(statement("doom_forgotten"), batch=time.time_ns())
    query = "SELECT groupArray(concat(key, '/')) FROM forgotten WHERE kind = 'source'"
    database.run(statement("erase_rejects"), folders=database.rows(query)[0][0], before=0)
    return _erase_doomed(database)


def erase_before(database: Database, first_kept: date) -> int:
    database.run(statement("doom_expired"), batch=time.time_ns(), first_kept=first_kept)
    midnight = max((first_kept - EPOCH).days, 0) * 86400 * 10**9
    database.run(statement("erase_rejects"), folders=[], before=midnight)
    return _erase_doomed(database)


def _erase_doomed(database: Database) -> int:
    batches = database.rows("SELECT batch, uniqExact(photo_id) FROM doomed_rows GROUP BY batch")
    for batch, _ in batches:
        for step in steps_of(statement("erase")):
            database.run(step, batch=batch)
    # Merging drops the rows that were just covered. A mutation would too, but one with a subquery
    # fails in chDB, and then blocks its table.
    for table in _PERSONAL if batches else ["reject_rows"]:
        if database.rows(f"SELECT 1 FROM {table} LIMIT 1"):
            database.run(f"OPTIMIZE TABLE {table} FINAL SETTINGS optimize_throw_if_noop = 1")
    for batch, _ in batches:
        database.run(f"ALTER TABLE doomed_rows DROP PARTITION {batch}")
    return sum(count for _, count in batches)


def wait_for_the_disk(database: Database) -> None:
    """ClickHouse deletes replaced parts in the background, and an embedded one may end first."""
    replaced = "SELECT name FROM system.parts WHERE database = currentDatabase() AND NOT active"
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    for table in (*_PERSONAL, "import_rows"):
        query = f"{replaced} AND table = '{table}'"
        old = set(database.rows(query))
        while old := old.intersection(database.rows(query)):
            if time.monotonic() > give_up_at:
                raise OutageError("a long query still reads the erased rows: run this again later")
            database.run(f"SYSTEM START CLEANUP {table}")
            time.sleep(0.1)
