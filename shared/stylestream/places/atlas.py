"""The rule that gives a photo its city."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from stylestream.arrays import Floats, Ints
from stylestream.errors import Reason, UnusableError
from stylestream.events import City
from stylestream.places.geonames import Town, gazetteer, plain
from stylestream.places.listed import PAPER_CIRCLES, RADIUS_KM, Circle, read_circles
from stylestream.places.sphere import Position, distances_km, unit_vectors

_CENTRE_KM = 8  # within a city's centre, being nearer adds little to its pull
_SAME_PLACE_KM = 20
_UNLISTED_KM = 30
_CLEARLY_LARGER = 3


class _Circles:
    def __init__(self, circles: Sequence[Circle]) -> None:
        self.cities = [circle.city for circle in circles]
        self._radii_km = np.array([circle.radius_km for circle in circles])
        self._vectors = unit_vectors([(city.latitude, city.longitude) for city in self.cities])

    def around(self, point: Floats, within_km: float = np.inf) -> City | None:
        away_km = distances_km(self._vectors, point)
        inside = np.flatnonzero(away_km <= self._radii_km.clip(max=within_km))
        return self.cities[inside[away_km[inside].argmin()]] if len(inside) else None


class Atlas:
    """GeoNames is loaded only when a photo lies outside every listed city."""

    def __init__(self, own_cities: Path | None = None) -> None:
        own = read_circles(own_cities, _nearest_town) if own_cities else []
        replaced = {plain(circle.city.name) for circle in own}
        papers = [circle for circle in PAPER_CIRCLES if plain(circle.city.name) not in replaced]
        self.listed = [*own, *papers]
        self._lists = (_Circles(own), _Circles(papers))
        self._listed = {plain(city.name): city for one in self._lists for city in one.cities}

    def at(self, position: Position) -> City:
        (point,) = unit_vectors(position)
        if city := self._listed_around(point) or self._large_near(point) or self._town_near(point):
            return city
        raise UnusableError(Reason.NO_CITY, f"no town within {RADIUS_KM} km")

    def named(self, text: str) -> City:
        """From "Paris", "paris, france" or "Portland, ME". A borough gives its listed city."""
        if listed := self._listed.get(plain(text)):
            return listed
        name, *regions = text.split(",")
        towns = gazetteer().called(name, [region for region in regions if region.strip()])
        if not towns:
            raise UnusableError(Reason.NO_CITY, f"no city is called {text!r}")
        first, *rivals = (
            town for town in towns if town.population * _CLEARLY_LARGER >= towns[0].population
        )
        city = self._city_of(first)
        if other := next((town for town in rivals if self._city_of(town) != city), None):
            choices = " or ".join(repr(_full_name(town)) for town in (first, other))
            raise UnusableError(Reason.NO_CITY, f"{text!r} is ambiguous: write {choices}")
        return city

    def circle(self, text: str) -> Circle:
        """Where to look for a city's photos."""
        city = self.named(text)
        return next((one for one in self.listed if one.city == city), Circle(city, _UNLISTED_KM))

    def _listed_around(self, point: Floats, within_km: float = np.inf) -> City | None:
        return next(filter(None, (one.around(point, within_km) for one in self._lists)), None)

    @cached_property
    def _large(self) -> Ints:
        places = gazetteer()
        return np.array(
            [one for one in places.large_cities if not self._listed_around(places.vectors[one])]
        )

    def _large_near(self, point: Floats) -> City | None:
        """The large city with the most pull: its people over the square of the distance."""
        away_km = distances_km(gazetteer().vectors[self._large], point)
        pull = gazetteer().populations[self._large] / (away_km + _CENTRE_KM) ** 2
        pull *= away_km <= RADIUS_KM
        return self._as_city(gazetteer().towns[self._large[pull.argmax()]]) if pull.any() else None

    def _town_near(self, point: Floats) -> City | None:
        nearest = np.argmax(gazetteer().vectors @ point)
        close = distances_km(gazetteer().vectors[[nearest]], point)[0] <= RADIUS_KM
        return self._as_city(gazetteer().towns[nearest]) if close else None

    def _city_of(self, town: Town) -> City:
        (centre,) = unit_vectors((town.latitude, town.longitude))
        listed = self._listed_around(centre, _SAME_PLACE_KM)
        return listed if listed and listed.country == town.countrycode else self._as_city(town)

    def _as_city(self, town: Town) -> City:
        """Only the largest of its name, if no listed city has it, goes by the name alone."""
        namesakes = gazetteer().namesakes[town.name]
        if namesakes[0] is town and plain(town.name) not in self._listed:
            return town.as_city(town.name)
        return town.as_city(_full_name(town))


def _full_name(town: Town) -> str:
    namesakes = gazetteer().namesakes[town.name]
    largest_at_home = next(one for one in namesakes if one.countrycode == town.countrycode)
    state = [town.admin1code] if largest_at_home is not town or town.countrycode == "US" else []
    return ", ".join([town.name, *state, town.countrycode])


def _nearest_town(position: Position) -> City:
    town = gazetteer().towns[np.argmax(gazetteer().vectors @ unit_vectors(position)[0])]
    return town.as_city(town.name)
