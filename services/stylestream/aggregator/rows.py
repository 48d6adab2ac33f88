"""From events to the columns of `photo_rows`."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import accumulate, pairwise, starmap
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from stylestream.events import PERCEPTUAL_HASH_BYTES, City, Facts, Reject, SeenPhoto
from stylestream.store.codebooks import Live
from stylestream.vision.heads import STYLES, Heads, descriptors_from

_OUR_CODEBOOK = 0
_DAY = 86400
_encode = msgspec.msgpack.Encoder().encode
_STYLE_STEPS = 10_000

Columns = Sequence[Any]
_NO_DETAILS = (None, None, 0, "", "", "", "", "", "", "", None)
SOURCE, ATTRIBUTION = 3, (2, 5, 6, 7)  # among the details: photographer, licence, credit, page
_NO_CONTENT: Columns = (0, 0, bytes(PERCEPTUAL_HASH_BYTES), 0, 0, {}, [], [], [], [], [], 0)


class Shelf(Struct, frozen=True, gc=False):
    """The part of the sort key that a newer offer of a photo can change."""

    city: str
    day: int  # since EPOCH


class Filing(Struct, frozen=True, gc=False):
    """One claim about where a photo belongs: from an offer, or, without details, as stored."""

    version: int
    shelf: Shelf
    facts_hash: int
    details: Columns = ()
    said_at: tuple[int, ...] = ()  # as the column


def hash64(content: bytes, salt: bytes = b"") -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8, key=salt).digest())


def placed(city: City | None, taken_at: datetime | None) -> tuple[str, int, int | None, int | None]:
    """The shelf, then the time in UTC and by the local clock."""
    if not taken_at:
        return "", 0, None, None
    seconds = math.floor(taken_at.timestamp())
    if not city:
        return "", 0, seconds, seconds
    offset = taken_at.astimezone(ZoneInfo(city.timezone)).utcoffset() or timedelta()
    local = seconds + offset.days * _DAY + offset.seconds
    return city.name, local // _DAY, seconds, local


@lru_cache(2**18)
def photographer_hash(name: str, salt: bytes) -> int:
    return hash64(name.casefold().encode(), salt) if name else 0


def filing_of(facts: Facts, salt: bytes) -> Filing:
    city, day, *times = placed(facts.city, facts.taken_at)
    whence = photographer_hash(facts.photographer, salt), facts.source, facts.feed
    details = (
        *times,
        *whence,
        facts.licence,
        facts.credit,
        facts.page,
        facts.brand,
        facts.season,
        facts.sportive,
    )
    shelf = Shelf(city, day)
    return Filing(facts.offered_at, shelf, hash_of_facts(shelf, details), details)


def hash_of_facts(shelf: Shelf, details: Columns) -> int:
    return xxh3_64_intdigest(_encode((shelf.city, shelf.day, details)))


def spans_of(sizes: Iterable[int]) -> list[slice]:
    return list(starmap(slice, pairwise(accumulate(sizes, initial=0))))


def codes_of(
    descriptors: Sequence[bytes], photos: Sequence[slice], live: Live
) -> list[dict[int, list[int]]]:
    """For each photo's span of the descriptors, its codewords in each live codebook."""
    codes: list[dict[int, list[int]]] = [{} for _ in photos]
    for codebook in live.both:
        ids = [one.id for one in codebook.nearest(descriptors_from(descriptors))]
        for its, span in zip(codes, photos, strict=True):
            its[codebook.version] = ids[span]
    return codes


def contents_of(photos: Sequence[SeenPhoto], heads: Heads, live: Live) -> dict[str, Columns]:
    """By photo id, the columns that come from the pixels."""
    sightings = [sighting for photo in photos for sighting in photo.sightings]
    persons, boxes = [one.person for one in sightings], [one.box for one in sightings]
    descriptors = [one.descriptor for one in sightings]
    own_labels, five, coding = heads.own_labels.tolist(), len(STYLES), live.coding
    shares = np.reshape([one.styles for one in sightings], (-1, five + len(own_labels)))
    steps = (shares * _STYLE_STEPS).round().astype(int)
    fives = steps[:, :five].tolist()
    owns = [dict(zip(own_labels, one, strict=True)) for one in steps[:, five:].tolist() if one]
    spans = spans_of(len(photo.sightings) for photo in photos)
    return {
        photo.facts.photo_id: (
            *photo.original_wh,
            photo.perceptual_hash,
            photo.detected,
            coding if photo.sightings else 0,
            codes,
            persons[span],
            boxes[span],
            descriptors[span],
            fives[span],
            owns[span],
            _OUR_CODEBOOK,
        )
        for photo, span, codes in zip(
            photos, spans, codes_of(descriptors, spans, live), strict=True
        )
    }


def photo_row(photo_id: str, filing: Filing, content: Columns) -> Columns:
    key = filing.shelf.city, filing.shelf.day, bytes.fromhex(photo_id)
    return *key, filing.version, False, filing.facts_hash, *filing.details, *content, filing.said_at


def deleted_row(photo_id: str, shelf: Shelf, version: int) -> Columns:
    key = shelf.city, shelf.day, bytes.fromhex(photo_id)
    return *key, version, True, 0, *_NO_DETAILS, *_NO_CONTENT, ()


def reject_row(reject: Reject) -> Columns:
    key = hash64(reject.source.encode()), reject.offered_at
    return *key, reject.source, reject.reason, reject.detail, reject.feed, reject.photo_id


def cure_row(source_hash: int, version: int) -> Columns:
    return source_hash, version, "", "", "", "", ""
