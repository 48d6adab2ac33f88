"""Settings that the store keeps, so that every reader and every process sees the same."""

import time

from stylestream.store.database import Database
from stylestream.windows import Period

DEFAULTS = {
    "ftd_threshold": 0.01,
    "alert_period": list(Period).index(Period.MONTH),
    "alert_confidence": 0.7,
    "alert_least_rise": 1.5,
    "retention_days": 0,
    "thumbnail_gigabytes": 10,
    "thinned": False,  # whether the thumbnails have ever passed that
    "codebook": 1,  # the one that the views show
    "next_codebook": 1,  # the same, unless a promotion is under way
    "searched_at": 0,  # the number of sightings at the last search for never-seen styles
}


def remembered(database: Database) -> dict[str, float]:
    stored = database.rows("SELECT name, value FROM setting_rows FINAL")
    return DEFAULTS | dict(stored)


def remember(database: Database, name: str, value: float) -> bool:
    """True if that changed it."""
    if changed := remembered(database)[name] != value:
        database.insert("setting_rows", [(name, float(value), time.time_ns())])
    return changed
