"""The admit stage, in two steps, so that a photo that is known already need not be decoded."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from stylestream.errors import Reason, UnusableError
from stylestream.events import City, Facts, Photo, Reject
from stylestream.images import shrink
from stylestream.ingest.appearance import is_greyscale, perceptual_hash
from stylestream.ingest.exif import Exif, read_exif
from stylestream.ingest.offers import Offer
from stylestream.places.atlas import Atlas
from stylestream.vision.pictures import to_jpeg


class Identified(NamedTuple):
    facts: Facts
    path: Path


def identify(offer: Offer, atlas: Atlas) -> Identified | Reject:
    """Gives the photo its id, city and time. Its position goes no further."""
    try:
        exif = read_exif(offer.path)
        city = None if offer.brand else _city(offer, exif, atlas)
        taken_at = offer.taken_at or exif.taken_at
        if city and not taken_at:
            raise UnusableError(Reason.NO_DATE, "no full, credible date is given, nor in the EXIF")
        facts = Facts(
            photo_id=_content_id(offer.path),
            source=offer.source,
            offered_at=offer.offered_at,
            city=city,
            taken_at=taken_at and with_zone(taken_at, city.timezone if city else "UTC"),
            photographer=offer.photographer or exif.photographer,
            licence=offer.licence,
            brand=offer.brand,
            season=offer.season,
            sportive=offer.sportive,
        )
    except UnusableError as error:
        return Reject.of(offer.source, offer.offered_at, error)
    return Identified(facts, offer.path)


def admit(identified: Identified) -> Photo | Reject:
    """Shrinks the photo and strips its metadata."""
    facts, path = identified
    try:
        image, original_wh = shrink(path)
    except UnusableError as error:
        return Reject.of(facts.source, facts.offered_at, error)
    return Photo(facts, to_jpeg(image), original_wh, perceptual_hash(image), is_greyscale(image))


def with_zone(moment: datetime, timezone: str) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone))


def _city(offer: Offer, exif: Exif, atlas: Atlas) -> City:
    if offer.city and not offer.position:
        return atlas.named(offer.city)
    if position := offer.position or exif.position:
        return atlas.at(position)
    raise UnusableError(Reason.NO_PLACE, "no valid position or city is given, nor in the EXIF")


def _content_id(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise UnusableError(Reason.UNREADABLE, str(error.strerror)) from error
