"""From events to the columns of `photo_rows`."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate, chain, islice, pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
import numpy as np

from stylestream.events import PERCEPTUAL_HASH_BYTES, City, Facts, SeenPhoto
from stylestream.store.codebooks import Live
from stylestream.vision.heads import STYLES, Heads, descriptors_from
from stylestream.windows import EPOCH

_OUR_CODEBOOK = 0
_STYLE_STEPS = 10_000

Columns = Sequence[Any]
_NO_DETAILS = (None, None, 0, "", "", "", "", None)
_NO_CONTENT: Columns = (0, 0, bytes(PERCEPTUAL_HASH_BYTES), 0, 0, {}, [], [], [], [], [], 0)


class Shelf(NamedTuple):
    """The part of the sort key that a newer offer of a photo can change."""

    city: str
    day: int  # since EPOCH


class Filing(NamedTuple):
    """One claim about where a photo belongs: from an offer, or, without details, as stored."""

    version: int
    shelf: Shelf
    facts_hash: int
    details: Columns = ()


def hash64(content: bytes, salt: bytes = b"") -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8, key=salt).digest())


def placed(city: City | None, taken_at: datetime | None) -> tuple[str, int, int | None, int | None]:
    """The shelf, then the time in UTC and by the local clock."""
    if not taken_at:
        return "", 0, None, None
    local = taken_at.astimezone(ZoneInfo(city.timezone) if city else UTC).replace(microsecond=0)
    shelf = (city.name, (local.date() - EPOCH).days) if city else ("", 0)
    return *shelf, int(local.timestamp()), int(local.replace(tzinfo=UTC).timestamp())


def photographer_hash(name: str, salt: bytes) -> int:
    return hash64(name.casefold().encode(), salt) if name else 0


def filing_of(facts: Facts, salt: bytes) -> Filing:
    city, day, *times = placed(facts.city, facts.taken_at)
    credit = photographer_hash(facts.photographer, salt), facts.source, facts.licence
    details = *times, *credit, facts.brand, facts.season, facts.sportive
    facts_hash = hash64(msgspec.msgpack.encode((city, day, details)))
    return Filing(facts.offered_at, Shelf(city, day), facts_hash, details)


def codes_of(photos: Sequence[Sequence[bytes]], live: Live) -> list[dict[int, list[int]]]:
    """From each photo's descriptors, its codewords in each live codebook."""
    descriptors = descriptors_from(list(chain.from_iterable(photos)))
    ends = list(accumulate(map(len, photos), initial=0))
    ids = {book.version: [one.id for one in book.nearest(descriptors)] for book in live.both}
    return [
        {book: words[start:end] for book, words in ids.items()} for start, end in pairwise(ends)
    ]


def contents_of(photos: Sequence[SeenPhoto], heads: Heads, live: Live) -> dict[str, Columns]:
    """By photo id, the columns that come from the pixels."""
    codes = codes_of([[one.descriptor for one in photo.sightings] for photo in photos], live)
    shares = np.array([sighting.styles for photo in photos for sighting in photo.sightings])
    styles = iter((shares * _STYLE_STEPS).round().astype(int).tolist())
    own_labels, five, coding = heads.own_labels.tolist(), len(STYLES), live.coding
    contents: dict[str, Columns] = {}
    for photo, codewords in zip(photos, codes, strict=True):
        its = list(islice(styles, len(photo.sightings)))
        contents[photo.facts.photo_id] = (
            *photo.original_wh,
            photo.perceptual_hash,
            photo.detected,
            coding if photo.sightings else 0,
            codewords,
            [sighting.person for sighting in photo.sightings],
            [sighting.box for sighting in photo.sightings],
            [sighting.descriptor for sighting in photo.sightings],
            [one[:five] for one in its],
            [dict(zip(own_labels, one[five:], strict=True)) for one in its] if own_labels else [],
            _OUR_CODEBOOK,
        )
    return contents


def photo_row(photo_id: str, filing: Filing, content: Columns) -> Columns:
    key = *filing.shelf, bytes.fromhex(photo_id)
    return *key, filing.version, False, filing.facts_hash, *filing.details, *content


def deleted_row(photo_id: str, shelf: Shelf, version: int) -> Columns:
    return *shelf, bytes.fromhex(photo_id), version, True, 0, *_NO_DETAILS, *_NO_CONTENT
