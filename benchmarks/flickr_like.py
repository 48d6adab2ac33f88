"""Synthetic photos for the real writer, with all that a photo from YFCC100M brings."""

import time
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

import numpy as np

from benchmarks.large_store import CITIES, END, FIRST_DAY, SPREAD
from stylestream.events import City, Facts, SeenPhoto, Sighting
from stylestream.store.origin import Origin

_A_PHOTO = 0.75  # sightings, as in the test photos
_A_SHOOT = 4  # photos


class FlickrLike:
    def __init__(self, origin: Origin, seed: int) -> None:
        self._origin, self._random = origin, np.random.default_rng(seed)

    def some(self, count: int) -> list[SeenPhoto]:
        """Of any city and day."""
        shoots = count // _A_SHOOT
        cities = self._random.integers(len(CITIES), size=shoots).tolist()
        days = self._random.integers((END - FIRST_DAY).days, size=shoots).tolist()
        people = self._random.poisson(_A_PHOTO, (shoots, _A_SHOOT)).tolist()
        return [
            photo
            for city, day, counts in zip(cities, days, people, strict=True)
            for photo in self.shoot(CITIES[city], FIRST_DAY + timedelta(day), counts)
        ]

    def shoot(self, city: City, day: date, people: Sequence[int]) -> list[SeenPhoto]:
        """A photo for each number of people."""
        random, photos = self._random, []
        user, first_id, farm = random.integers((10**8, 10**10, 10)).tolist()
        for count in people:
            later, seconds, server = random.integers((50_000, 43_200, 9000)).tolist()
            name = f"{server}/{first_id + later}_{random.bytes(5).hex()}"
            facts = Facts(
                photo_id=random.bytes(16).hex(),
                source=f"http://farm{farm}.staticflickr.com/{name}.jpg",
                offered_at=time.time_ns(),
                city=city,
                taken_at=datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(0, seconds),
                photographer=f"{user}@N00",
                licence="Attribution License",
                credit=f"user {user**2:x}",
                page=f"http://www.flickr.com/photos/{user}@N00/{first_id + later}/",
                feed="/data/yfcc100m_dataset",
            )
            size = 500, int(random.choice((281, 333, 375, 500)))
            sightings = list(map(self._sighting, range(count)))
            heads = self._origin.heads.fingerprint
            photos.append(SeenPhoto(facts, size, random.bytes(32), count, sightings, heads))
        return photos

    def _sighting(self, person: int) -> Sighting:
        random, centroids = self._random, self._origin.codebook.centroids
        point = centroids[random.integers(len(centroids))] + random.normal(0, SPREAD, 256)
        x0, y0, x1, y1 = random.integers(500, size=4).tolist()
        styles = random.dirichlet([1] * 5).tolist()
        return Sighting(person, (x0, y0, x1, y1), bytes(point.round().astype(np.int8)), styles, b"")
