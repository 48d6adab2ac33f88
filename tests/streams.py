"""Made-up streams of sightings, written straight to a store."""

import itertools
from datetime import UTC, datetime

import numpy as np

from stylestream.aggregator.rollup import catch_up
from stylestream.aggregator.writer import Writer
from stylestream.alerter.judge import Judge
from tests.made_up import facts, seen

JULY = datetime(2024, 7, 10, tzinfo=UTC)
RISER = 7


class Stream:
    def __init__(self, database, origin):
        self.database, self.origin = database, origin
        self.random, self._numbers = np.random.default_rng(0), itertools.count()

    def add(self, month, codewords, day=None, by=None, year=2024, city="Paris"):
        def photo(codeword):
            number = next(self._numbers)
            taken_at = datetime(year, month, day or self.random.integers(1, 29), 12, tzinfo=UTC)
            name = f"someone {number}" if by is None else by
            about = facts(number, city=city, taken_at=taken_at, photographer=name)
            return seen(self.origin, about, [codeword])

        Writer(self.database, self.origin).write(list(map(photo, codewords)))

    def usual(self, months, **options):
        for month in months:
            self.add(month, self.random.integers(0, 30, 300), **options)

    def rise(self, **options):
        """Half a year, and one codeword five times as common in its last month."""
        self.usual(range(1, 7), **options)
        self.add(6, [RISER] * 45, **options)

    def judge(self, now=JULY):
        catch_up(self.database)
        return Judge(self.database, self.origin.heads).run(now)

    def listed(self, view="alerts"):
        query = f"SELECT kind, codeword, toMonth(window_start), state FROM {view}"
        return list(self.database.rows(query + " WHERE level = 'codeword' ORDER BY ALL"))
