"""The admit stage, in two steps, so that a photo that is known already need not be decoded."""

import hashlib
from collections.abc import Generator, Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from PIL import Image

from stylestream.errors import Reason, UnusableError
from stylestream.events import MAX_JPEG_BYTES, City, Facts, Photo, Reject
from stylestream.images import File, reading, shrink
from stylestream.ingest.appearance import is_greyscale, perceptual_hash
from stylestream.ingest.downloads import download
from stylestream.ingest.exif import Exif, read_exif
from stylestream.ingest.offers import Offer
from stylestream.places.atlas import Atlas
from stylestream.settings import Settings
from stylestream.threads import cores, in_order
from stylestream.vision.pictures import to_jpeg


class Identified(NamedTuple):
    facts: Facts
    file: File


class Admission:
    def __init__(self, settings: Settings) -> None:
        self._atlas = Atlas(settings.cities)
        self._private_networks = settings.private_networks

    def identify_all(
        self, offers: Iterable[Offer | Reject]
    ) -> Generator[Identified | Reject, None, None]:
        return in_order(self.identify, offers, cores())

    def identify(self, offer: Offer | Reject) -> Identified | Reject:
        """Gives the photo its id, city and time. Its position goes no further."""
        if isinstance(offer, Reject):
            return offer
        try:
            place = offer.place
            file = place if isinstance(place, Path) else download(place, self._private_networks)
            return Identified(self._facts(offer, file), file)
        except UnusableError as error:
            return Reject.of(offer.source, offer.offered_at, error)

    def _facts(self, offer: Offer, file: File) -> Facts:
        exif = read_exif(file)
        city = None if offer.brand else _city(offer, exif, self._atlas)
        taken_at = offer.taken_at or exif.taken_at
        if city and not taken_at:
            raise UnusableError(Reason.NO_DATE, "no full, credible date is given, nor in the EXIF")
        return Facts(
            photo_id=_content_id(file),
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


def admit(identified: Identified) -> Photo | Reject:
    """Shrinks the photo and strips its metadata."""
    facts, file = identified
    try:
        image, original_wh = shrink(file)
    except UnusableError as error:
        return Reject.of(facts.source, facts.offered_at, error)
    return Photo(facts, fitted(image), original_wh, perceptual_hash(image), is_greyscale(image))


def fitted(image: Image.Image) -> bytes:
    """Small enough for a Kafka message. Only noise needs less than the first quality."""
    jpegs = (to_jpeg(image, quality) for quality in (90, 70, 40, 10))
    return next(jpeg for jpeg in jpegs if len(jpeg) <= MAX_JPEG_BYTES)


def with_zone(moment: datetime, timezone: str) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone))


def _city(offer: Offer, exif: Exif, atlas: Atlas) -> City:
    if offer.city and not offer.position:
        return atlas.named(offer.city)
    if position := offer.position or exif.position:
        return atlas.at(position)
    raise UnusableError(Reason.NO_PLACE, "no valid position or city is given, nor in the EXIF")


def _content_id(file: File) -> str:
    with reading(file) as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]
