"""Recomputes the windows whose photos have changed."""

import time

from more_itertools import chunked

from stylestream.aggregator.rows import EPOCH
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement
from stylestream.windows import Period, Window

_WINDOWS_PER_QUERY = 400
_LEAST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 60.0


def roll_up(database: Database) -> None:
    """Stamps are read first and recorded last. So a crash, or a photo that arrives meanwhile,
    leaves its day due, and no mark has to be kept anywhere.
    """
    due = database.rows(statement("due_days"))
    for days in chunked(due, ITEMS_PER_QUERY):
        database.run(statement("find_copies"), days=[(city, day) for city, day, *_ in days])
    touched = dict.fromkeys(
        (city, timezone, Window.holding(day, period))
        for city, day, _, timezone in due
        for period in Period
        if city  # runway photos stay out of the histograms
    )
    windows = [
        (city, window.period.value, window.start, window.end, int(window.ends_at(zone).timestamp()))
        for city, zone, window in touched
    ]
    for some in chunked(windows, _WINDOWS_PER_QUERY):
        database.run(statement("roll_up"), windows=some)
    stamps = ((city, (day - EPOCH).days, stamp) for city, day, stamp, _ in due)
    database.insert("rolled_day_rows", stamps)


class Pace:
    """Lets rollups follow a stream closely, and take only a small part of its time."""

    def __init__(self, database: Database, pause_per_second_of_work: float) -> None:
        self._database = database
        self._pause = pause_per_second_of_work
        self._next_at = 0.0

    def is_time(self) -> bool:
        return time.monotonic() >= self._next_at

    def roll_up(self) -> None:
        started = time.monotonic()
        roll_up(self._database)
        ended = time.monotonic()
        pause = (ended - started) * self._pause
        self._next_at = ended + min(max(pause, _LEAST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
