"""A table of sightings that were coded elsewhere, as a source."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stylestream.errors import Reason, UnusableError, UserError
from stylestream.events import DESCRIPTOR_SIZE, MAX_TEXT, City, CodedSighting, Reject
from stylestream.ingest.admit import with_zone
from stylestream.ingest.offers import source_name, stamp
from stylestream.ingest.rows import COLUMNS, runway_of, time_text
from stylestream.ingest.times import DateOrder, TableTimes
from stylestream.places.atlas import Atlas
from stylestream.tables import Table, number
from stylestream.vision.heads import DESCRIPTOR_STEPS, STYLES

_COLUMNS = {
    "photo_id": ("id", "photo", "image_id"),
    "person": (),
    "codeword": ("cluster", "code"),
    "descriptor": (),
    **dict.fromkeys(STYLES, ()),
    **{name: COLUMNS[name] for name in ("city", "taken_at", "date", "time", "photographer")},
    **{name: COLUMNS[name] for name in ("brand", "season")},
}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'\s]\d{3})+")


class _Problem(NamedTuple):
    reason: Reason
    detail: str


class CodedTable:
    def __init__(self, path: Path, atlas: Atlas, date_order: DateOrder | None) -> None:
        if not path.is_file():
            raise UserError(f"{path} is no file")
        self.name = source_name(path)
        self._table = Table(path, _COLUMNS, needs_one_of=["codeword", "descriptor"])
        self._atlas = atlas
        self._times = TableTimes(self._table, time_text, date_order)
        self._city = lru_cache(2**14)(self._city_named)
        self._when = lru_cache(2**16)(self._place_and_time)

    def __iter__(self) -> Iterator[CodedSighting | Reject]:
        for line, cells, problem in self._table:
            try:
                if problem or "photo_id" not in cells:
                    raise UnusableError(Reason.BAD_ROW, problem or "the row has no photo_id")
                yield self._sighting(cells)
            except UnusableError as error:
                yield Reject.of(f"{self.name}:{line}", stamp(), error, self.name)

    def _sighting(self, cells: Mapping[str, str]) -> CodedSighting:
        if max(len(cells["photo_id"]), len(cells.get("brand", ""))) > MAX_TEXT:
            raise UnusableError(Reason.BAD_ROW, f"a value has over {MAX_TEXT} characters")
        brand, season = runway_of(cells)
        city, taken_at = self._when("" if brand else cells.get("city", ""), time_text(cells))
        if not brand and not city:
            raise UnusableError(Reason.NO_PLACE, "the row has no city")
        if city and not taken_at:
            raise UnusableError(Reason.NO_DATE, "no full, credible date is given")
        has_descriptor = bool(cells.get("descriptor", "").strip("[]()0.,; "))  # not [], nor zeros
        return CodedSighting(
            cells["photo_id"],
            city,
            taken_at,
            cells.get("photographer", ""),
            brand,
            season,
            _whole(cells, "person", 2**16) if "person" in cells else None,
            0 if has_descriptor else _whole(cells, "codeword", 2**32),
            _descriptor(cells["descriptor"]) if has_descriptor else b"",
            _styles(cells) if not cells.keys().isdisjoint(STYLES) else (),
        )

    def _place_and_time(self, name: str, time: str) -> tuple[City | None, datetime | None]:
        city = self._city(name) if name else None
        if isinstance(city, _Problem):
            raise UnusableError(*city)
        taken_at = self._times.read(time)
        return city, taken_at and with_zone(taken_at, city.timezone if city else "UTC")

    def _city_named(self, name: str) -> City | _Problem:
        try:
            return self._atlas.named(name)
        except UnusableError as error:
            return _Problem(error.reason, f"{error.detail}; --cities can list it")


def _whole(cells: Mapping[str, str], name: str, limit: int) -> int:
    text = cells.get(name, "").removesuffix(".0")  # a data frame's gaps make floats of integers
    if not text.isdigit() and _THOUSANDS.fullmatch(text) and not text.endswith("000"):  # or 1.000
        text = re.sub(r"\D", "", text)
    if not (text.isascii() and text.isdigit() and len(text) < 11 and int(text) < limit):
        raise UnusableError(Reason.BAD_ROW, f"{name} is {text!r}, not a whole number below {limit}")
    return int(text)


def _styles(cells: Mapping[str, str]) -> tuple[float, ...]:
    try:
        shares = tuple(number(cells[style]) for style in STYLES)
        if all(0 <= share <= 1 for share in shares):
            return shares
    except (KeyError, ValueError):
        pass
    raise UnusableError(Reason.BAD_ROW, f"{', '.join(STYLES)} must each be from 0 to 1")


def _descriptor(text: str) -> bytes:
    try:
        values = np.array(re.split(r"[\s,;]+", text.strip("[]() ")), float)
        if len(values) == DESCRIPTOR_SIZE and (abs(values) < 1.001).all():
            return bytes((values * DESCRIPTOR_STEPS).round().astype(np.int8))
    except ValueError:
        pass
    raise UnusableError(Reason.BAD_ROW, f"a descriptor is {DESCRIPTOR_SIZE} numbers from -1 to 1")
