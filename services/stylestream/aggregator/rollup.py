"""Recomputes the windows whose photos or codebook have changed."""

import math
import time
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from more_itertools import chunked, constrained_batches

from stylestream.aggregator.recoding import recode
from stylestream.store.codebooks import Codebooks, Live
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement
from stylestream.store.remembered import remember
from stylestream.windows import EPOCH, Period, Window

_WINDOWS_PER_QUERY = 400
_RECODED_ROWS = 50_000  # in one rollup, so that a promotion does not hold up the stream
_PAUSE, _PAUSE_BEHIND = 4, 30  # seconds for each that the last rollup took
_LEAST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 60.0


class _Day(NamedTuple):
    city: str
    day: date
    stamp: int
    timezone: str
    rows: int
    changed: bool  # if not, only the codebook has
    stale: bool  # it may have rows that another codebook coded


def roll_up(database: Database, codebooks: Codebooks | None = None) -> bool:
    """Stamps are read first and recorded last. So a crash, or a photo that arrives meanwhile,
    leaves its day due, and no mark has to be kept anywhere.

    Returns whether all is done. A promotion takes many calls, and the last one switches the views.
    """
    codebooks = codebooks or Codebooks(database)
    live = codebooks.live()
    due = [_Day(*row) for row in database.rows(statement("due_days"), coding=live.coding)]
    changed = [day for day in due if day.changed]
    backlog = _in_batches([day for day in due if not day.changed])
    for days in [*_in_batches([day for day in changed if day.stale]), *backlog[:1]]:
        keys, rows = [day[:2] for day in days], sum(day.rows for day in days)
        recode(database, live, keys, rows, unchanged_too=days[0].changed)
    books = [*(one.version for one in live.both), *codebooks.imported().values()]
    _recompute(database, [*changed, *(backlog[0] if backlog else ())], live, books)
    if len(backlog) <= 1 and live.shown is not live.target:
        remember(database, "codebook", live.target.version)
    return len(backlog) <= 1


def catch_up(database: Database) -> None:
    codebooks = Codebooks(database)
    while not roll_up(database, codebooks):
        pass


def _in_batches(days: Sequence[_Day]) -> list[tuple[_Day, ...]]:
    limits = _RECODED_ROWS, ITEMS_PER_QUERY
    return list(constrained_batches(days, *limits, get_len=lambda day: day.rows, strict=False))


def _recompute(database: Database, days: Sequence[_Day], live: Live, books: list[int]) -> None:
    for some in chunked(days, ITEMS_PER_QUERY):
        database.run(statement("find_copies"), days=[day[:2] for day in some])
    touched = dict.fromkeys(
        (day.city, day.timezone, Window.holding(day.day, period))
        for day in days
        for period in Period
        if day.city  # runway photos stay out of the histograms
    )
    windows = [
        (city, window.period.value, window.start, window.end, int(window.ends_at(zone).timestamp()))
        for city, zone, window in touched
    ]
    for batch in chunked(windows, _WINDOWS_PER_QUERY):
        for book in books:
            database.run(statement("roll_up"), windows=batch, book=book)
    stamps = ((day.city, (day.day - EPOCH).days, day.stamp, live.coding) for day in days)
    database.insert("rolled_day_rows", stamps)


class Pace:
    """Lets rollups follow a stream closely, and take only a small part of its time."""

    def __init__(self, database: Database) -> None:
        self._database, self._codebooks = database, Codebooks(database)
        self._ended_at, self._took = -math.inf, 0.0

    def is_time(self, behind: bool) -> bool:
        """While photos are waiting, storing them matters more than fresh views."""
        pause = max(self._took * (_PAUSE_BEHIND if behind else _PAUSE), _LEAST_PAUSE_SECONDS)
        return time.monotonic() >= self._ended_at + min(pause, _LONGEST_PAUSE_SECONDS)

    def roll_up(self) -> bool:
        started = time.monotonic()
        done = roll_up(self._database, self._codebooks)
        self._ended_at = time.monotonic()
        self._took = self._ended_at - started
        return done
