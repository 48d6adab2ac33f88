"""The messages on the topics. docs/events.md describes them for other producers."""

import codecs
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from stylestream.errors import Reason, UnusableError
from stylestream.events import Photo, Reject, SeenPhoto
from stylestream.kafka.broker import Topic

MAX_BYTES = 960_000  # with its key and headers, within the 1 MB that brokers and clients allow
_TOPIC, _ORIGINAL, _OFFERED_AT, _MENDS = "topic", "original", "offered-at", "mends"

Event = TypeVar("Event")


class Outgoing(NamedTuple):
    topic: Topic
    value: bytes
    key: bytes | None = None
    headers: Mapping[str, bytes] = {}


class Incoming(NamedTuple):
    topic: Topic
    value: bytes
    headers: Mapping[str, bytes | None]
    timestamp_ms: int
    offset: int

    @property
    def offered_at(self) -> int:
        """Kafka's time, and the offset to order messages within a millisecond. A replayed
        message keeps its first, so that it cannot undo a later offer.
        """
        first = self.headers.get(_OFFERED_AT) or b""
        if first.isdigit() and len(first) <= 19:
            return min(int(first), 2**63 - 1)
        return min(max(self.timestamp_ms, 0) * 10**6 + self.offset % 10**6, 2**63 - 1)

    @property
    def source(self) -> str:
        """For a message that names none. It is the same wherever the message comes again."""
        return f"kafka:{self.topic}:{hashlib.sha256(self.value).hexdigest()[:16]}"

    @property
    def mends(self) -> str:
        """Of a replayed message, the source of the reject that ends if it is understood now."""
        return (self.headers.get(_MENDS) or b"").decode(errors="replace")


class PhotoLink(Struct, kw_only=True):
    """The JSON form of a photo. Its fields mean what a manifest's columns mean."""

    version: Literal[1]
    url: str
    latitude: float | str | None = None
    longitude: float | str | None = None
    city: str | None = None
    taken_at: str | int | float | None = None
    photographer: str | int | None = None
    licence: str | None = None
    credit: str | None = None
    page: str | None = None
    brand: str | None = None
    season: str | None = None
    sportive: bool | None = None


class _PhotoMessage(Struct):
    version: Literal[1]
    photo: Photo


class _SightingsMessage(Struct):
    version: Literal[1]
    photos: list[SeenPhoto]


def photo_message(photo: Photo) -> Outgoing:
    value = msgspec.msgpack.encode(_PhotoMessage(1, photo))
    return Outgoing("photos", value, photo.facts.photo_id.encode())


def sightings_messages(photos: Sequence[SeenPhoto]) -> Iterator[Outgoing]:
    value = msgspec.msgpack.encode(_SightingsMessage(1, list(photos)))
    if len(value) > MAX_BYTES and len(photos) > 1:
        yield from sightings_messages(photos[: len(photos) // 2])
        yield from sightings_messages(photos[len(photos) // 2 :])
    elif len(value) > MAX_BYTES:
        raise UnusableError(Reason.TOO_LARGE, "the photo's sightings do not fit in a message")
    elif photos:
        yield Outgoing("sightings", value)


def reject_message(reject: Reject, cause: Incoming | None = None) -> Outgoing:
    """The message that caused the reject travels with it, if it fits, so it can be replayed."""
    value, headers = msgspec.json.encode(reject), {}
    if cause and len(value) + len(cause.value) <= MAX_BYTES:
        headers = {_TOPIC: cause.topic.encode(), _ORIGINAL: cause.value}
    return Outgoing("rejects", value, headers=headers)


def replay_of(message: Incoming) -> Outgoing | None:
    """From a message of the rejects topic, the one that caused it."""
    origins: dict[bytes | None, Topic] = {b"photos": "photos", b"sightings": "sightings"}
    topic, original = origins.get(message.headers.get(_TOPIC)), message.headers.get(_ORIGINAL)
    if not topic or not original:
        return None
    reject = read_reject(message)
    # A reject that names a photo ends when that photo is stored.
    mends = reject.source if reject.source.startswith("kafka:") else ""
    return Outgoing(topic, original, headers=_replay_headers(reject.offered_at, mends))


def mended_message(replayed: Incoming) -> Outgoing:
    """Tells the store that a message of the photos topic has been understood after all."""
    headers = _replay_headers(replayed.offered_at, replayed.mends)
    return Outgoing("sightings", msgspec.msgpack.encode(_SightingsMessage(1, [])), headers=headers)


def _replay_headers(offered_at: int, mends: str) -> dict[str, bytes]:
    return {_OFFERED_AT: b"%d" % offered_at, _MENDS: mends.encode()}


def read_photo(message: Incoming) -> Photo | PhotoLink:
    text = message.value.removeprefix(codecs.BOM_UTF8)
    if text[:64].lstrip().startswith(b"{"):
        return _read(msgspec.json.Decoder(PhotoLink), text)
    return _read(_PHOTOS, message.value).photo


def read_sightings(message: Incoming) -> list[SeenPhoto]:
    return _read(_SIGHTINGS, message.value).photos


def read_reject(message: Incoming) -> Reject:
    return _read(msgspec.json.Decoder(Reject), message.value)


_PHOTOS = msgspec.msgpack.Decoder(_PhotoMessage)
_SIGHTINGS = msgspec.msgpack.Decoder(_SightingsMessage)


def _read(
    decoder: msgspec.json.Decoder[Event] | msgspec.msgpack.Decoder[Event], value: bytes
) -> Event:
    if len(value) > MAX_BYTES:
        raise UnusableError(Reason.TOO_LARGE, f"the message has over {MAX_BYTES:,} bytes")
    try:
        return decoder.decode(value)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise UnusableError(Reason.BAD_MESSAGE, str(error)) from None
