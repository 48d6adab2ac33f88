"""A manifest as a source: a table with a row for each photo."""

import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urljoin

from more_itertools import mark_ends

from stylestream.errors import Reason, UnusableError
from stylestream.events import Reject
from stylestream.ingest.offers import InBucket, Offer, source_name, stamp
from stylestream.ingest.rows import COLUMNS, offer_of_cells, time_text
from stylestream.ingest.sources.base import Marks, Source
from stylestream.ingest.sources.files import QUIET_SECONDS, is_complete, quiet_for, version_of
from stylestream.ingest.times import DateOrder, TableTimes
from stylestream.locations import Location, is_web, location_of
from stylestream.tables import Row, Table, file_beside

# Other schemes of fsspec name a host or a local file, and no guard would see them.
_BUCKETS = ("s3://", "gs://", "gcs://", "az://", "abfs://")


class Manifest(Source):
    def __init__(self, location: Location, date_order: DateOrder | None) -> None:
        self.name, self._location, self._date_order = source_name(location), location, date_order
        self.pause_seconds = 1 if isinstance(location, Path) else 30

    def outline(self) -> Iterator[object]:
        return self.offers(Marks())

    def offers(self, marks: Marks) -> Iterator[Offer | Reject]:
        table = manifest_table(self._location)
        rows = ManifestRows(table, self.name, self._location, self._date_order)
        for _, is_last, row in mark_ends(table):
            if not (is_last and marks.following and self._is_being_written()):
                yield from rows.offers(row, marks, marks.following)

    def _is_being_written(self) -> bool:
        return isinstance(self._location, Path) and quiet_for(self._location) < QUIET_SECONDS


def manifest_table(location: Location, title: str = "") -> Table:
    return Table(location, COLUMNS, needs_one_of=["path", "url"], title=title)


class ManifestRows:
    """Their paths are relative to `beside`."""

    def __init__(self, table: Table, name: str, beside: Location, order: DateOrder | None) -> None:
        self._name, self._beside = name, beside
        self._times = TableTimes(table, time_text, order)

    def offers(self, row: Row, marks: Marks, comes_again: bool) -> Iterator[Offer | Reject]:
        source = f"{self._name}:{row.line}"
        version: object = row.cells, row.problem
        try:
            place = self._place(row.cells, row.problem)
            source = source_name(place.url if isinstance(place, InBucket) else place)
            file = place if isinstance(place, Path) else None
            version = row.cells, row.problem, file and version_of(file)
            if marks.is_due(source, version, local=bool(file)) and (
                not (file and comes_again) or is_complete(file)
            ):
                offer = offer_of_cells(place, source, row.cells, self._times.read, stamp())
                yield marks.taken(offer, version)
        except UnusableError as error:
            yield from marks.if_due(Reject.of(source, stamp(), error), version)

    def _place(self, cells: Mapping[str, str], problem: str) -> Path | InBucket | str:
        if not (written := cells.get("path") or cells.get("url")):
            raise UnusableError(Reason.BAD_ROW, problem or "the row has no path or url")
        if written.startswith(_BUCKETS) and "::" not in written:
            return InBucket(written)
        if "path" not in cells or isinstance(location_of(written.lstrip("~")), str):
            return written
        if isinstance(self._beside, Path):
            return file_beside(self._beside, written)
        relative = written.replace("\\", "/")
        if is_web(self._beside):
            return urljoin(self._beside, relative)
        if "::" in relative:  # fsspec would chain another file system
            raise UnusableError(Reason.FORBIDDEN_URL, "a path must not hold '::'")
        scheme, _, folder = posixpath.dirname(self._beside).partition("://")
        return InBucket(f"{scheme}://{posixpath.normpath(f'{folder}/{relative}')}")
