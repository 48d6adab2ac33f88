"""`flickr:CITY`, by `flickr.photos.search`, in the order of upload."""

import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from stylestream.errors import OutageError, Reason, UserError
from stylestream.events import MAX_TEXT, Reject
from stylestream.ingest.manners import Manners
from stylestream.ingest.offers import Offer, credit_for, stamp
from stylestream.ingest.sources.base import Context, Marks
from stylestream.ingest.sources.live import Box, LiveSource
from stylestream.ingest.times import parse_time
from stylestream.places.sphere import position_if_real

COARSEST_ACCURACY = 7  # of a position: 6 is a region, 11 a city, 16 a street
_LICENCES = {
    0: "All rights reserved",
    7: "No known copyright restrictions",
    8: "United States Government work",
    9: "CC0 1.0",
    10: "Public Domain Mark 1.0",
    **{at: f"CC {it} 2.0" for at, it in enumerate(("BY-NC-SA", "BY-NC", "BY-NC-ND"), 1)},
    **{at: f"CC {it} 2.0" for at, it in enumerate(("BY", "BY-SA", "BY-ND"), 4)},
    **{at: f"CC {it} 4.0" for at, it in enumerate(("BY", "BY-SA", "BY-ND"), 11)},
    **{at: f"CC {it} 4.0" for at, it in enumerate(("BY-NC", "BY-NC-SA", "BY-NC-ND"), 14)},
}
_ALLOWED = {"open": (4, 5, 7, 8, 9, 10, 11, 12), "cc": range(1, 17), "any": range(17)}
_PER_PAGE, _DISTINCT_RESULTS = 250, 4000
_MARGIN = 0.9  # the total is an estimate
_FLICKR_BEGAN = 1_072_915_200
_LATE_INDEXING_SECONDS = 86400  # so far back each later pass starts
# Owners often add a place or a licence weeks after the upload.
_LATE_TAGGING_SECONDS, _LOOK_BACK_EVERY_SECONDS = 90 * 86400, 86400
_SMALLEST_BOX_KM = 0.01
_PASSING_ERRORS = (0, 10, 105, 106, 201)
_MANNERS = Manners(at_once=1, seconds_apart=1.0)  # 3,600 calls an hour, for all cities together

_Text = Annotated[str, Meta(max_length=MAX_TEXT // 4)]

log = logging.getLogger(__name__)


class _Photo(Struct):
    id: _Text | int
    owner: _Text
    license: int
    latitude: float = 0
    longitude: float = 0
    ownername: _Text | int = ""
    datetaken: str = ""
    datetakenunknown: int = 0
    datetakengranularity: int = 0
    url_l: str = ""
    url_c: str = ""
    url_z: str = ""
    url_m: str = ""
    url_o: str = ""


class _Page(Struct):
    pages: int = 0
    total: int | None = 0
    photo: list[_Photo] = []


class _Reply(Struct):
    stat: str
    photos: _Page | None = None
    code: int = 0
    message: str = ""

    def __post_init__(self) -> None:
        if self.stat != "ok":  # with status 200
            kind = OutageError if self.code in _PASSING_ERRORS else UserError
            raise kind(f"Flickr says: {self.message[:200]} (code {self.code})")


class _Slice(NamedTuple):
    first: int  # upload times, both included
    last: int
    box: Box


class Flickr(LiveSource):
    service = "Flickr"
    pause_seconds = 300

    def __init__(self, city: str, context: Context) -> None:
        super().__init__(city, context)
        if not context.settings.flickr_key:
            raise UserError("Flickr needs an API key: set STYLESTREAM_FLICKR_KEY")
        context.downloads.keep_to(_MANNERS, context.settings.flickr_url)
        self._allowed = _ALLOWED[context.settings.licences]

    def offers(self, marks: Marks) -> Iterator[Offer | Reject]:
        """A query shows only its first results, so it is halved until they are all of them."""
        cursor = repr((self.whole_box, self.context.since, self._allowed))
        reached, now = int(marks.cursor(cursor) or 0), int(time.time())
        looks_back = now - int(marks.cursor(f"back:{cursor}") or 0) >= _LOOK_BACK_EVERY_SECONDS
        overlap = _LATE_TAGGING_SECONDS if looks_back else _LATE_INDEXING_SECONDS
        first = max(_FLICKR_BEGAN, self._taken_since, reached - overlap)
        waiting = [_Slice(first, now + 1, self.whole_box)]
        while waiting:
            part = waiting.pop()
            page = self._search(part, 1, marks)
            if (page.total or 0) > _MARGIN * _DISTINCT_RESULTS and (parts := _split(part)):
                waiting += reversed(parts)
                continue
            yield from self._offers_on(page, marks)
            for number in range(2, min(page.pages, _DISTINCT_RESULTS // _PER_PAGE) + 1):
                yield from self._offers_on(self._search(part, number, marks), marks)
            reached = max(reached, waiting[-1].first if waiting else part.last)
            marks.move_cursor(cursor, b"%d" % reached)
        if looks_back:
            marks.move_cursor(f"back:{cursor}", b"%d" % now)

    @property
    def _taken_since(self) -> int:
        """A day early, since Flickr compares it with local times."""
        since = self.context.since
        return int(datetime(*since.timetuple()[:3], tzinfo=UTC).timestamp()) - 86400 if since else 0

    def _search(self, part: _Slice, page: int, marks: Marks) -> _Page:
        settings, (south, west, north, east) = self.context.settings, part.box
        query = {
            "method": "flickr.photos.search",
            "api_key": settings.flickr_key.get_secret_value(),
            "format": "json",
            "nojsoncallback": 1,
            "bbox": f"{west:.7f},{south:.7f},{east:.7f},{north:.7f}",
            "accuracy": COARSEST_ACCURACY,
            "min_upload_date": part.first,
            "max_upload_date": part.last,
            "media": "photos",
            "license": ",".join(map(str, self._allowed)),
            "sort": "date-posted-asc",
            "extras": "geo,date_taken,license,owner_name,url_l,url_c,url_z,url_m,url_o",
            "per_page": _PER_PAGE,
            "page": page,
        }
        query |= {"min_taken_date": f"{self.context.since} 00:00:00"} if self.context.since else {}
        return self.ask(settings.flickr_url, query, _Reply, marks).photos or _Page()

    def _offers_on(self, page: _Page, marks: Marks) -> Iterator[Offer | Reject]:
        for photo in page.photo:
            position = position_if_real(photo.latitude, photo.longitude)
            if photo.license not in self._allowed or (position and not self.is_inside(position)):
                continue
            source = f"https://www.flickr.com/photos/{photo.owner}/{photo.id}"
            url = photo.url_l or photo.url_c or photo.url_z or photo.url_m or photo.url_o
            vague = photo.datetakenunknown or photo.datetakengranularity
            taken_at, licence = (
                None if vague else parse_time(photo.datetaken),
                _LICENCES[photo.license],
            )
            version = position, taken_at, licence
            if position and taken_at and url:
                offer = Offer(
                    url,
                    source,
                    position,
                    taken_at=taken_at,
                    photographer=photo.owner,
                    licence=licence,
                    credit=credit_for(licence, str(photo.ownername)),
                    page=source,
                )
                yield from marks.if_due(offer, version)
            else:  # Flickr's sizes have no EXIF to fall back on
                reason = Reason.GONE if not url else Reason.NO_DATE if position else Reason.NO_PLACE
                reject = Reject(source, stamp(), reason, "Flickr gives none")
                yield from marks.if_due(reject, version)


def _split(part: _Slice) -> list[_Slice]:
    if part.last > part.first:
        middle = (part.first + part.last) // 2
        return [part._replace(last=middle), part._replace(first=middle + 1)]
    if part.box.height_km > _SMALLEST_BOX_KM:
        return [part._replace(box=box) for box in part.box.quarters()]
    log.warning("Flickr shows only %d of the photos of one place and second.", _DISTINCT_RESULTS)
    return []
