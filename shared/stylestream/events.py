"""What passes from stage to stage, in memory or on a topic.

The bounds are checked when a message is decoded, so that nothing from a topic can jam the store.
"""

from datetime import UTC, datetime
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from stylestream.errors import Reason, UnusableError

PERCEPTUAL_HASH_BYTES, FINE_HASH_BYTES = 32, 8
DESCRIPTOR_SIZE = 256
MAX_JPEG_BYTES = 850_000
MAX_TEXT = 4096  # characters
MAX_CITY_NAME = 100
PUSH = "push"  # the feed of pushed photos, and the source of those that come without a URL
_FIRST, _LAST = datetime(1900, 1, 5, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)

_Text = Annotated[str, Meta(max_length=MAX_TEXT)]
_Count = Annotated[int, Meta(ge=0, lt=2**16)]
_Pixel = Annotated[int, Meta(ge=0, lt=2**31)]
_Nanoseconds = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_PerceptualHash = Annotated[
    bytes, Meta(min_length=PERCEPTUAL_HASH_BYTES, max_length=PERCEPTUAL_HASH_BYTES)
]
_FineHash = Annotated[bytes, Meta(min_length=FINE_HASH_BYTES, max_length=FINE_HASH_BYTES)]


class City(Struct, frozen=True, gc=False):
    name: Annotated[str, Meta(min_length=1, max_length=MAX_CITY_NAME)]
    country: _Text
    latitude: Annotated[float, Meta(ge=-90, le=90)]
    longitude: Annotated[float, Meta(ge=-180, le=180)]
    timezone: _Text

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (KeyError, OSError):
            raise ValueError("unknown time zone") from None


class Facts(Struct, frozen=True, gc=False, kw_only=True):
    """What is known of a photo but its pixels. It has a city and a time, or is from a runway."""

    photo_id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    source: _Text
    offered_at: _Nanoseconds  # since 1970; of two offers of one photo, the later one's facts hold
    city: City | None
    taken_at: Annotated[datetime, Meta(tz=True)] | None
    photographer: _Text = ""
    licence: _Text = ""
    credit: _Text = ""  # the one place where a name is kept, since a licence asks for it
    page: _Text = ""
    feed: _Text = ""  # the source that the user named, such as the photo's folder
    brand: _Text = ""
    season: _Text = ""
    sportive: bool | None = None
    fine_hash: _FineHash = bytes(FINE_HASH_BYTES)  # zeros until the photo is admitted

    def __post_init__(self) -> None:
        if not (self.taken_at if self.city else self.brand):
            raise ValueError("a photo needs a city and a time, or a brand")
        if self.taken_at and not _FIRST < self.taken_at < _LAST:
            raise ValueError("the time is outside the years that the store holds")


class Photo(Struct, frozen=True):
    """An admitted photo: small, upright, in sRGB and without metadata."""

    facts: Facts
    jpeg: bytes
    original_wh: tuple[_Pixel, _Pixel]
    perceptual_hash: _PerceptualHash
    greyscale: bool


class Sighting(Struct, frozen=True, gc=False, array_like=True):
    person: _Count  # place among the photo's detected people, by falling score
    box: tuple[_Pixel, _Pixel, _Pixel, _Pixel]  # xyxy in the upright original
    descriptor: Annotated[bytes, Meta(min_length=DESCRIPTOR_SIZE, max_length=DESCRIPTOR_SIZE)]
    styles: list[Annotated[float, Meta(ge=0, le=1)]]  # as `Heads.styles` gives them
    thumbnail: bytes


class SeenPhoto(Struct, frozen=True, gc=False):
    facts: Facts
    original_wh: tuple[_Pixel, _Pixel]
    perceptual_hash: _PerceptualHash
    detected: _Count
    sightings: list[Sighting]
    heads: _Text  # their fingerprint: descriptors of two models must not be mixed


class CodedSighting(NamedTuple):
    """A row of an import. It has a descriptor, or else a codeword of another codebook."""

    own_id: str  # of its photo
    city: City | None
    taken_at: datetime | None
    photographer: str
    brand: str
    season: str
    person: int | None
    codeword: int
    descriptor: bytes
    styles: tuple[float, ...]


class Reject(Struct, frozen=True, omit_defaults=True):
    source: _Text
    offered_at: _Nanoseconds
    reason: Reason
    detail: _Text
    feed: _Text = ""
    # Of a photo that lacks only its place or date: the store may have it from another offer.
    photo_id: Annotated[str, Meta(pattern=r"\A([0-9a-f]{32})?\Z")] = ""

    @classmethod
    def of(cls, source: str, offered_at: int, error: UnusableError, feed: str = "") -> "Reject":
        return cls(source[:MAX_TEXT], offered_at, error.reason, error.detail[:500], feed)


class Duplicate(Struct, frozen=True):
    """An offer without a place or a date, of a photo that the store has with both."""

    source: str
    offered_at: int


# Facts alone stand for a photo that the store has already: its pixels were not looked at again.
Outcome = SeenPhoto | Facts | Reject
End = Facts | Duplicate | Reject
