"""The admit stage, in two steps, so that a photo that is known already need not be decoded."""

import hashlib
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from threading import Event
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from msgspec import structs
from PIL import Image

from stylestream.errors import Reason, StoppedError, UnusableError
from stylestream.events import MAX_JPEG_BYTES, City, Facts, Photo, Reject
from stylestream.images import File, reading, shrink
from stylestream.ingest.appearance import fine_hash, is_greyscale, perceptual_hash
from stylestream.ingest.downloads import Downloads
from stylestream.ingest.exif import read_exif
from stylestream.ingest.offers import InBucket, Offer, credit_for
from stylestream.ingest.said import Said
from stylestream.places.atlas import Atlas
from stylestream.settings import Settings
from stylestream.threads import cores, in_order
from stylestream.vision.pictures import to_jpeg

Passing = TypeVar("Passing", bound=Photo | Facts | Reject)

_PATIENCE_SECONDS = 900
# Old data sets hold Flickr's "photo unavailable" picture in place of deleted photos.
_STAND_IN_BYTES, _STAND_IN_MD5 = 2051, "880a7a58e05d3e83797f27573bb6d35c"


class Identified(NamedTuple):
    facts: Facts
    file: File


class Admission:
    """With `stop`, a busy server is waited for long. Without, somebody is waiting for us."""

    def __init__(self, settings: Settings, stop: Event | None = None) -> None:
        self.atlas = Atlas(settings.cities)
        self.downloads = (
            Downloads(settings, stop, _PATIENCE_SECONDS) if stop else Downloads(settings)
        )
        self._downloads_at_once = settings.downloads
        self._long_side = settings.looking.long_side

    def identify_all(
        self, offers: Iterable[Offer | Passing]
    ) -> Generator[Identified | Reject | Passing, None, None]:
        fetched: Generator[Offer | Reject | Passing, None, None]
        fetched = in_order(self._fetch, offers, self._downloads_at_once)
        with suppress(StoppedError), closing(fetched):
            yield from in_order(self.identify, fetched, cores())

    def identify(self, offer: Offer | Passing) -> Identified | Reject | Passing:
        """Gives the photo its id, city and time. Its position goes no further."""
        if not isinstance(offer, Offer):
            return offer
        photo_id = ""
        try:
            file = self._file(offer)
            said, photo_id = offer.sidecars.or_else(read_exif(file)), content_id(file)
            return Identified(self._facts(offer, said, photo_id), file)
        except UnusableError as error:
            reject = Reject.of(offer.source, offer.offered_at, error, offer.feed)
            lacks_facts = error.reason in (Reason.NO_PLACE, Reason.NO_DATE)
            return structs.replace(reject, photo_id=photo_id) if lacks_facts else reject

    def admit(self, item: Identified | Passing) -> Photo | Reject | Passing:
        """Shrinks the photo and strips its metadata."""
        if not isinstance(item, Identified):
            return item
        facts, file = item
        try:
            image, original_wh = shrink(file, self._long_side)
        except UnusableError as error:
            return Reject.of(facts.source, facts.offered_at, error, facts.feed)
        facts = structs.replace(facts, fine_hash=fine_hash(image))
        return Photo(facts, fitted(image), original_wh, perceptual_hash(image), is_greyscale(image))

    def _fetch(self, offer: Offer | Passing) -> Offer | Reject | Passing:
        if not isinstance(offer, Offer):
            return offer
        try:
            return replace(offer, place=self._file(offer))
        except UnusableError as error:
            return Reject.of(offer.source, offer.offered_at, error, offer.feed)

    def _file(self, offer: Offer) -> File:
        place = offer.place
        return self.downloads.fetch(place) if isinstance(place, str | InBucket) else place

    def _facts(self, offer: Offer, said: Said, photo_id: str) -> Facts:
        city = None if offer.brand else _city(offer, said, self.atlas)
        taken_at = offer.taken_at or said.taken_at
        if city and not taken_at:
            raise UnusableError(Reason.NO_DATE, "no full, credible date is given, nor in the EXIF")
        photographer = offer.photographer or said.photographer
        return Facts(
            photo_id=photo_id,
            source=offer.source,
            offered_at=offer.offered_at,
            city=city,
            taken_at=taken_at and with_zone(taken_at, city.timezone if city else "UTC"),
            photographer=photographer,
            licence=offer.licence,
            credit=offer.credit or credit_for(offer.licence, photographer),
            page=offer.page,
            feed=offer.feed,
            brand=offer.brand,
            season=offer.season,
            sportive=offer.sportive,
        )


def fitted(image: Image.Image) -> bytes:
    """Small enough for a Kafka message. Only noise needs less than the first quality."""
    jpegs = (to_jpeg(image, quality) for quality in (90, 70, 40, 10))
    return next(jpeg for jpeg in jpegs if len(jpeg) <= MAX_JPEG_BYTES)


def with_zone(moment: datetime, timezone: str) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone))


def content_id(file: File) -> str:
    with reading(file) as content:
        start = content.read(_STAND_IN_BYTES + 1)
        if hashlib.md5(start, usedforsecurity=False).hexdigest() == _STAND_IN_MD5:
            raise UnusableError(Reason.GONE, "this is Flickr's picture for an unavailable photo")
        digest = hashlib.sha256(start)
        while chunk := content.read(2**20):
            digest.update(chunk)
    return digest.hexdigest()[:32]


def _city(offer: Offer, said: Said, atlas: Atlas) -> City:
    if offer.city and not offer.position:
        return atlas.named(offer.city)
    if position := offer.position or said.position:
        return atlas.at(position)
    if said.city and offer.city_if_none:
        with suppress(UnusableError):
            return atlas.named(said.city)
    if name := offer.city_if_none or said.city:
        return atlas.named(name)
    raise UnusableError(Reason.NO_PLACE, "no valid position or city is given, nor in the EXIF")
