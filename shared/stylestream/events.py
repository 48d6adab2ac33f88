"""What passes from stage to stage, in memory or on a topic."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from stylestream.errors import Reason, UnusableError

PERCEPTUAL_HASH_BYTES = 32


class City(Struct, frozen=True):
    name: str
    country: str
    latitude: float
    longitude: float
    timezone: str


class Facts(Struct, frozen=True, kw_only=True):
    """What is known of a photo but its pixels. It has a city and a time, or is from a runway."""

    photo_id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    source: str
    offered_at: int  # Unix nanoseconds; of two offers of one photo, the later one's facts hold
    city: City | None
    taken_at: Annotated[datetime, Meta(tz=True)] | None
    photographer: str = ""
    licence: str = ""
    brand: str = ""
    season: str = ""
    sportive: bool | None = None


class Photo(Struct, frozen=True):
    """An admitted photo: small, upright, in sRGB and without metadata."""

    facts: Facts
    jpeg: bytes
    original_wh: tuple[int, int]
    perceptual_hash: bytes
    greyscale: bool


class Sighting(Struct, frozen=True, array_like=True):
    person: int  # place among the photo's detected people, by falling score
    box: tuple[int, int, int, int]  # xyxy in the upright original
    descriptor: bytes
    styles: list[float]  # as `Heads.styles` gives them
    thumbnail: bytes


class SeenPhoto(Struct, frozen=True):
    facts: Facts
    original_wh: tuple[int, int]
    perceptual_hash: bytes
    detected: int
    sightings: list[Sighting]
    heads: str  # their fingerprint: descriptors of two models must not be mixed


class Reject(Struct, frozen=True):
    source: str
    offered_at: int
    reason: Reason
    detail: str

    @classmethod
    def of(cls, source: str, offered_at: int, error: UnusableError) -> "Reject":
        return cls(source, offered_at, error.reason, error.detail[:500])
