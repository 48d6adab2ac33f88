"""From events to the columns of `photo_rows`."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, date
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
import numpy as np

from stylestream.events import PERCEPTUAL_HASH_BYTES, Facts, SeenPhoto
from stylestream.store.origin import Origin
from stylestream.vision.heads import STYLES, descriptors_from

EPOCH = date(1970, 1, 1)
_STYLE_STEPS = 10_000

Columns = Sequence[Any]
_NO_DETAILS = (None, None, 0, "", "", "", "", None)
_NO_CONTENT: Columns = (0, 0, bytes(PERCEPTUAL_HASH_BYTES), 0, 0, [], [], [], [], [], [], [])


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


def filing_of(facts: Facts, salt: bytes) -> Filing:
    shelf, taken_at, local_time = Shelf("", 0), None, None
    if local := facts.taken_at:
        local = local.astimezone(ZoneInfo(facts.city.timezone) if facts.city else UTC)
        if facts.city:
            shelf = Shelf(facts.city.name, (local.date() - EPOCH).days)
        local = local.replace(microsecond=0)
        taken_at, local_time = int(local.timestamp()), int(local.replace(tzinfo=UTC).timestamp())
    name = facts.photographer.casefold().encode()
    photographer = hash64(name, salt) if name else 0
    details = taken_at, local_time, photographer, facts.source, facts.licence
    runway = facts.brand, facts.season, facts.sportive
    facts_hash = hash64(msgspec.msgpack.encode((shelf, details, runway)))
    return Filing(facts.offered_at, shelf, facts_hash, (*details, *runway))


def contents_of(photos: Sequence[SeenPhoto], origin: Origin) -> dict[str, Columns]:
    """By photo id, the columns that come from the pixels. This is where codewords are assigned."""
    sightings = [sighting for photo in photos for sighting in photo.sightings]
    descriptors = descriptors_from([sighting.descriptor for sighting in sightings])
    styles = (np.array([sighting.styles for sighting in sightings]) * _STYLE_STEPS).round()
    coded = zip(origin.codebook.nearest(descriptors), styles.astype(int).tolist(), strict=True)
    own_labels, five = origin.heads.own_labels.tolist(), len(STYLES)
    contents: dict[str, Columns] = {}
    for photo in photos:
        its = list(islice(coded, len(photo.sightings)))
        contents[photo.facts.photo_id] = (
            *photo.original_wh,
            photo.perceptual_hash,
            photo.detected,
            origin.codebook.version,
            [sighting.person for sighting in photo.sightings],
            [sighting.box for sighting in photo.sightings],
            [codeword.id for codeword, _ in its],
            [codeword.family for codeword, _ in its],
            [sighting.descriptor for sighting in photo.sightings],
            [shares[:five] for _, shares in its],
            [dict(zip(own_labels, shares[five:], strict=True)) for _, shares in its],
        )
    return contents


def photo_row(photo_id: str, filing: Filing, content: Columns) -> Columns:
    key = *filing.shelf, bytes.fromhex(photo_id)
    return *key, filing.version, False, filing.facts_hash, *filing.details, *content


def deleted_row(photo_id: str, shelf: Shelf, version: int) -> Columns:
    return *shelf, bytes.fromhex(photo_id), version, True, 0, *_NO_DETAILS, *_NO_CONTENT
