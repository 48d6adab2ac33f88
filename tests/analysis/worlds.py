"""Stores with planted structure. Sightings lie near the starter's centroids, and have pictures."""

import itertools
from contextlib import contextmanager
from datetime import UTC, datetime

import numpy as np
from msgspec.structs import replace

from stylestream.aggregator.rollup import catch_up
from stylestream.aggregator.writer import Writer
from stylestream.analysis.store import Store
from stylestream.events import Sighting
from stylestream.settings import Settings
from stylestream.store.origin import settle_origin
from stylestream.store.schema import open_store
from stylestream.vision.heads import STYLES
from tests.made_up import facts, jpeg, seen

CODEWORDS, MONTHS = 40, 36
RISER, FADER, SIGNATURE, SUMMERY = 3, 5, 7, 9
SEASONS = [f"{year} {name}" for year in (2019, 2020) for name in ("Resort", "SS", "Pre-Fall", "FW")]
LEANS = {"Aa": "street", "Ab": "street", "Ba": "sexy", "Bb": "sexy", "Ca": "modern", "Cb": "modern"}
_PICTURE = jpeg(1, (16, 40))


class World:
    def __init__(self, store, seed=0):
        self.store, self.origin = store, settle_origin(store.database, None)
        self.random, self._numbers = np.random.default_rng(seed), itertools.count(1)

    def street(self, city, shares, outfits=400):
        """`shares` has a row for each month from January 2021. Some photographers travel."""
        photos = []
        for month, row in enumerate(shares):
            for pair in self.random.choice(len(row), (outfits // 2, 2), p=row / row.sum()).tolist():
                day, who = self.random.integers(1, 29), self.random.integers(3000)
                taken_at = datetime(2021 + month // 12, month % 12 + 1, day, 12, tzinfo=UTC)
                about = facts(next(self._numbers), 1, city, taken_at, photographer=f"p{who}")
                photo = seen(self.origin, about, pair)
                photo.sightings[:] = [replace(one, thumbnail=_PICTURE) for one in photo.sightings]
                photos.append(photo)
        self.write(photos)

    def runway(self, brand, season, mixes, **more):
        photos, centroid = [], self.origin.codebook.codewords[0].centroid
        for mix in mixes:
            number = next(self._numbers)
            about = facts(number, 1, None, None, brand=brand, season=season, **more)
            outfit = Sighting(0, (0, 0, 9, 30), centroid, list(map(float, mix)), _PICTURE)
            photos.append(replace(seen(self.origin, about, []), sightings=[outfit]))
        self.write(photos)

    def skip_numbers(self, first):
        self._numbers = itertools.count(first)

    def write(self, photos):
        Writer(self.store.database, self.origin).write(photos)

    def mixes(self, count=30, **leans):
        return self.random.dirichlet([1 + leans.get(one, 0) for one in STYLES], count)


@contextmanager
def new_world(folder, seed=0):
    settings = Settings(data=folder)
    with open_store(settings, create=True) as database:
        yield World(Store(database, settings), seed)
        catch_up(database)


def usual_shares(seed, peak=6):
    shares = np.tile(np.random.default_rng(seed).lognormal(0, 0.6, CODEWORDS), (MONTHS, 1))
    shares[:, [RISER, FADER, SIGNATURE]] = 1
    shares[:, SUMMERY] = 3 * np.exp(np.cos((np.arange(MONTHS) - peak) * np.pi / 6))
    return shares


def plant(folder):
    """Paris and London are alike, but Paris is four months ahead on one style. Tokyo differs."""
    with new_world(folder) as world:
        paris, london, tokyo = usual_shares(1), usual_shares(1), usual_shares(2)
        paris[17:, RISER] = london[21:, RISER] = 8
        paris[:-1, FADER], paris[-1, FADER] = 6, 0
        london[:, FADER], tokyo[:, SIGNATURE] = 6, 6
        for city, shares in {"Paris": paris, "London": london, "Tokyo": tokyo}.items():
            world.street(city, shares)
        for (brand, lean), (at, season) in itertools.product(LEANS.items(), enumerate(SEASONS)):
            world.runway(brand, season, world.mixes(**{lean: 8, "sporty": at / 2}))


def control(folder):
    """Nothing differs but the volumes."""
    with new_world(folder, seed=1) as world:
        for city, outfits in {"Paris": 700, "London": 300, "Tokyo": 200}.items():
            world.street(city, usual_shares(1), outfits)
        for brand, season in itertools.product(LEANS, SEASONS):
            world.runway(brand, season, world.mixes())
