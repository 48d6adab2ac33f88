"""`commons:CITY`: Wikimedia Commons, box by box from the city's centre outwards."""

import logging
import re
from collections.abc import Iterator, Sequence
from datetime import datetime

import msgspec
from more_itertools import chunked
from msgspec import Struct

from stylestream.errors import OutageError, Reason, UserError
from stylestream.events import Reject
from stylestream.ingest.manners import Manners
from stylestream.ingest.offers import Offer, credit_for, stamp
from stylestream.ingest.sources.base import Context, Marks
from stylestream.ingest.sources.live import Box, LiveSource
from stylestream.ingest.times import parse_time
from stylestream.locations import is_web
from stylestream.places.sphere import Position

_MOST_RESULTS, _FILES_A_REQUEST, _WIDTH = 500, 50, 960
# GeoData refuses a box of over 400 km² or under 100 m².
_LARGEST_BOX_KM, _SMALLEST_BOX_KM = 18, 0.03
_PHOTO = re.compile(r"\.(jpe?g|png|webp|tiff?)$", re.IGNORECASE)
_METADATA = "DateTimeOriginal|Artist|Attribution|AttributionRequired|LicenseShortName"
_PASSING_ERRORS = ("maxlag", "ratelimited", "readonly", "internal_api_error", "cirrussearch")
_MANNERS = Manners(at_once=2, seconds_apart=0.31)  # 200 requests a minute, with the photos

log = logging.getLogger(__name__)


class _Found(Struct):
    pageid: int
    title: str
    lat: float
    lon: float


class _Value(Struct):
    value: object = ""


class _Info(Struct):
    url: str = ""
    thumburl: str = ""
    descriptionurl: str = ""
    user: str = ""
    extmetadata: dict[str, _Value] | list[None] = {}  # PHP writes an empty map as a list


class _File(Struct):
    pageid: int = 0
    imageinfo: list[_Info] = []


class _Query(Struct):
    geosearch: list[_Found] = []
    pages: list[_File] = []


class _Error(Struct):
    code: str
    info: str = ""

    def __post_init__(self) -> None:
        kind = OutageError if self.code.startswith(_PASSING_ERRORS) else UserError
        raise kind(f"Commons says: {self.info[:200]} ({self.code[:50]})")


class _Reply(Struct, rename={"more": "continue"}):
    query: _Query | None = None
    more: dict[str, str] = {}
    error: _Error | None = None  # with status 200


class Commons(LiveSource):
    service = "Commons"
    pause_seconds = 3600

    def __init__(self, city: str, context: Context) -> None:
        super().__init__(city, context)
        if not context.settings.contact:
            raise UserError("Wikimedia asks who is downloading: add --contact YOUR_EMAIL_OR_URL")
        context.downloads.keep_to(_MANNERS, context.settings.commons_url)

    def offers(self, marks: Marks) -> Iterator[Offer | Reject]:
        """The search has no pages and no dates. A full box is split, and each pass sees all."""
        cursor = repr((self.whole_box, self.context.since))
        waiting = msgspec.json.decode(marks.cursor(cursor) or b"[]", type=list[Box])
        waiting = waiting or [self.whole_box]
        while waiting:
            box = waiting.pop()
            is_split = box.height_km > _LARGEST_BOX_KM
            if not is_split:
                found = self._search(box, marks)
                yield from self._offers_of(found, marks)
                is_split = len(found) >= _MOST_RESULTS and self._can_split(box)
            if is_split:
                waiting += (one for one in box.quarters() if self._touches(one))
                waiting.sort(key=lambda one: -self.km_from_centre(one.nearest_to(self.centre)))
            marks.move_cursor(cursor, msgspec.json.encode(waiting))

    def _touches(self, box: Box) -> bool:
        return self.is_inside(box.nearest_to(self.centre))

    def _can_split(self, box: Box) -> bool:
        if box.height_km <= _SMALLEST_BOX_KM:
            log.warning("Commons shows only %d of the files at one spot.", _MOST_RESULTS)
        return box.height_km > _SMALLEST_BOX_KM

    def _query(self, asked: dict[str, object], marks: Marks) -> Iterator[_Query]:
        query = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5} | asked
        more: dict[str, str] = {}
        for _ in range(_FILES_A_REQUEST):
            reply = self.ask(self.context.settings.commons_url, query | more, _Reply, marks)
            yield reply.query or _Query()
            if not (more := reply.more):
                return

    def _search(self, box: Box, marks: Marks) -> list[_Found]:
        corners = f"{box.north:.7f}|{box.west:.7f}|{box.south:.7f}|{box.east:.7f}"
        asked = {"list": "geosearch", "gsbbox": corners, "gsnamespace": 6, "gslimit": _MOST_RESULTS}
        return next(self._query(asked, marks)).geosearch

    def _offers_of(self, found: Sequence[_Found], marks: Marks) -> Iterator[Offer | Reject]:
        positions = {
            one.pageid: position
            for one in found
            if _PHOTO.search(one.title) and self.is_inside(position := Position(one.lat, one.lon))
        }
        due = (page for page in positions if marks.is_due(_source(page), positions[page]))
        for pages in chunked(due, _FILES_A_REQUEST):
            infos = self._infos(pages, marks)
            for page in pages:
                if item := self._offer(_source(page), positions[page], infos.get(page, _Info())):
                    yield marks.taken(item, positions[page])

    def _infos(self, pages: Sequence[int], marks: Marks) -> dict[int, _Info]:
        asked = {"prop": "imageinfo", "pageids": "|".join(map(str, pages)), "iiurlwidth": _WIDTH}
        asked |= {"iiprop": "url|user|extmetadata", "iiextmetadatafilter": _METADATA}
        infos: dict[int, _Info] = {}
        for query in self._query(asked, marks):
            infos = {one.pageid: one.imageinfo[0] for one in query.pages if one.imageinfo} | infos
            if len(infos) == len(pages):  # the rest would be a file's older versions
                break
        return infos

    def _offer(self, source: str, position: Position, info: _Info) -> Offer | Reject | None:
        metadata = info.extmetadata if isinstance(info.extmetadata, dict) else {}
        said = {name: _text(one.value) for name, one in metadata.items()}
        if not is_web(url := info.thumburl or info.url):
            return Reject(source, stamp(), Reason.GONE, "Commons gives no file")
        if not (taken_at := _capture_time(said.get("DateTimeOriginal", ""))):
            return Reject(source, stamp(), Reason.NO_DATE, "Commons gives no full date of capture")
        if self.context.since and taken_at.date() < self.context.since:
            return None
        self.context.downloads.keep_to(_MANNERS, url)
        artist, licence = said.get("Artist") or info.user[:500], said.get("LicenseShortName", "")
        credit = said.get("Attribution") or artist
        is_required = said.get("AttributionRequired") == "true"
        return Offer(
            url,
            source,
            position,
            taken_at=taken_at,
            photographer=artist,
            licence=licence,
            credit=credit if is_required else credit_for(licence, credit),
            page=info.descriptionurl[:2000] or source,
        )


def _source(page: int) -> str:
    return f"https://commons.wikimedia.org/?curid={page}"


def _text(html: object) -> str:
    from bs4 import BeautifulSoup  # slow to load

    soup = BeautifulSoup(f"<div>{str(html)[:20_000]}", "html.parser")
    for hidden in soup.find_all(style=re.compile(r"display:\s*none")):
        hidden.extract()
    return " ".join(soup.get_text().split())[:500]


def _capture_time(text: str) -> datetime | None:
    """It is free text. What is left after the usual wording must be a full date and no more."""
    return parse_time(re.sub(r"^Taken on |\(according to Exif data\)$", "", text, flags=re.I))
