"""What the sources that ask a service about a city have in common."""

import math
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

import msgspec

from stylestream.errors import OutageError, Reason, UnusableError, UserError
from stylestream.ingest.sources.base import Context, Marks, Source
from stylestream.places.sphere import Position, distances_km, unit_vectors

Reply = TypeVar("Reply")

_KM_A_DEGREE = 111.2
_TRIES = 6
_FIRST_BACKOFF_SECONDS = 1.0
_MAX_REPLY_BYTES = 2**25


class Box(NamedTuple):
    south: float
    west: float
    north: float
    east: float

    @property
    def height_km(self) -> float:
        return (self.north - self.south) * _KM_A_DEGREE

    def nearest_to(self, point: Position) -> Position:
        latitude = min(max(point.latitude, self.south), self.north)
        return Position(latitude, min(max(point.longitude, self.west), self.east))

    def quarters(self) -> list["Box"]:
        south, west, north, east = self
        across, down = round((south + north) / 2, 7), round((west + east) / 2, 7)
        halves = ((south, across), (across, north)), ((west, down), (down, east))
        return [Box(s, w, n, e) for s, n in halves[0] for w, e in halves[1]]


class LiveSource(Source):
    names_places = True
    service: str

    def __init__(self, city: str, context: Context) -> None:
        self.context, circle = context, context.atlas.circle(city)
        self.name = f"{self.service.lower()}:{circle.city.name}"
        self.centre = Position(circle.city.latitude, circle.city.longitude)
        self._radius_km = circle.radius_km

    @property
    def whole_box(self) -> Box:
        (latitude, longitude), up = self.centre, self._radius_km / _KM_A_DEGREE
        across = up / math.cos(math.radians(min(abs(latitude) + up, 89)))
        south, north = max(latitude - up, -90), min(latitude + up, 90)
        west, east = max(longitude - across, -180), min(longitude + across, 180)
        return Box(*(round(edge, 7) for edge in (south, west, north, east)))

    def km_from_centre(self, position: Position) -> float:
        return float(distances_km(unit_vectors(position), unit_vectors(self.centre)[0])[0])

    def is_inside(self, position: Position) -> bool:
        return self.km_from_centre(position) <= self._radius_km

    def ask(self, url: str, query: dict[str, object], form: type[Reply], marks: Marks) -> Reply:
        """A reply raises OutageError, as it is decoded, if it says to try again later."""
        for tried in range(_TRIES):
            marks.wait(tried and _FIRST_BACKOFF_SECONDS * 2 ** (tried - 1))
            content = self._get(f"{url}?{urlencode(query)}")
            try:
                return msgspec.json.decode(content, type=form, strict=False)
            except (OutageError, msgspec.DecodeError, RecursionError) as error:
                failure = error
        raise OutageError(f"{self.service} gives no usable reply: {failure}")

    def _get(self, url: str) -> bytes:
        try:
            with self.context.downloads.fetch(url) as reply:
                return reply.read(_MAX_REPLY_BYTES)
        except UnusableError as error:
            kind = OutageError if error.reason == Reason.DOWNLOAD_FAILED else UserError
            raise kind(f"{self.service} does not answer: {error.detail}") from None
