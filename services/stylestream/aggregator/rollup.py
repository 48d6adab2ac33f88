"""Recomputes the windows whose photos or codebook have changed."""

import math
import time
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from more_itertools import constrained_batches

from stylestream.aggregator.recoding import recode
from stylestream.aggregator.thinning import thin_thumbnails
from stylestream.store.codebooks import Codebooks, Live
from stylestream.store.database import ITEMS_PER_QUERY, Database, statement
from stylestream.store.remembered import remember
from stylestream.windows import EPOCH, Period, Window

_WINDOWS_PER_QUERY, _ROWS_PER_QUERY = 400, 500_000
_RECODED_ROWS = 50_000  # in one rollup, so that a promotion does not hold up the stream
_PAUSE, _PAUSE_BEHIND, _LEAST_PAUSE_BEHIND = 4, 30, 12  # seconds for each that the last rollup took
_LEAST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 60.0


class _Day(NamedTuple):
    city: str
    day: date
    stamp: int
    timezone: str
    rows: int
    year_rows: int  # of its city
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
    backlog = _in_batches([day for day in due if not day.changed], _RECODED_ROWS)
    for days in [*_in_batches([day for day in changed if day.stale], _RECODED_ROWS), *backlog[:1]]:
        keys, rows = [day[:2] for day in days], sum(day.rows for day in days)
        recode(database, live, keys, rows, unchanged_too=days[0].changed)
    books = [*(one.version for one in live.both), *codebooks.imported().values()]
    _recompute(database, [*changed, *(backlog[0] if backlog else ())], live, books)
    if len(backlog) <= 1 and live.shown is not live.target:
        remember(database, "codebook", live.target.version)
    thin_thumbnails(database, live.shown)
    return len(backlog) <= 1


def catch_up(database: Database) -> None:
    codebooks = Codebooks(database)
    while not roll_up(database, codebooks):
        pass


def _in_batches(days: Sequence[_Day], rows: int) -> list[tuple[_Day, ...]]:
    limits = rows, ITEMS_PER_QUERY
    return list(constrained_batches(days, *limits, get_len=lambda day: day.rows, strict=False))


def _recompute(database: Database, days: Sequence[_Day], live: Live, books: list[int]) -> None:
    for some in _in_batches(days, _ROWS_PER_QUERY):
        database.run(statement("find_copies"), days=[day[:2] for day in some])
    for windows in _windows_of([day for day in days if day.city]):  # the runways have none
        for book in books:
            database.run(statement("roll_up"), windows=windows, book=book)
    stamps = ((day.city, (day.day - EPOCH).days, day.stamp, live.coding) for day in days)
    database.insert("rolled_day_rows", stamps)


def _windows_of(days: Sequence[_Day]) -> Iterator[list[tuple[str, str, date, date, int]]]:
    """In batches of whole years, so that a year's rows are read once for all of its windows."""
    years = []
    for (city, _), of_year in groupby(sorted(days), lambda day: (day.city, day.day.year)):
        some = list(of_year)
        zone, rows = some[0].timezone, some[0].year_rows
        touched = {Window.holding(day.day, period) for day in some for period in Period}
        windows = [
            (city, one.period.value, one.start, one.end, int(one.ends_at(zone).timestamp()))
            for one in touched
        ]
        years.append((windows, max(rows, len(windows) * _ROWS_PER_QUERY // _WINDOWS_PER_QUERY)))
    for batch in constrained_batches(years, _ROWS_PER_QUERY, get_len=itemgetter(1), strict=False):
        # A week may lie in two of the years.
        yield sorted({window for windows, _ in batch for window in windows})


class Pace:
    """Lets rollups follow a stream closely, and take only a small part of its time."""

    def __init__(self, database: Database) -> None:
        self._database, self._codebooks = database, Codebooks(database)
        self._ended_at, self._took = -math.inf, 0.0

    def is_time(self, behind: bool) -> bool:
        """While photos are waiting, storing them matters more than fresh views."""
        pause = min(self._took * (_PAUSE_BEHIND if behind else _PAUSE), _LONGEST_PAUSE_SECONDS)
        least = max(self._took * _LEAST_PAUSE_BEHIND * behind, _LEAST_PAUSE_SECONDS)
        return time.monotonic() >= self._ended_at + max(pause, least)

    def roll_up(self) -> bool:
        started = time.monotonic()
        done = roll_up(self._database, self._codebooks)
        self._ended_at = time.monotonic()
        self._took = self._ended_at - started
        return done
