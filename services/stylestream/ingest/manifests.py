"""A manifest as a source: a table with a row for each photo."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from stylestream.errors import Reason, UnusableError
from stylestream.events import Reject
from stylestream.ingest.offers import Offer, source_name, stamp, url_name
from stylestream.ingest.rows import COLUMNS, offer_of_cells, time_text
from stylestream.ingest.times import DateOrder, TableTimes
from stylestream.tables import Table, file_beside


class Manifest:
    def __init__(self, path: Path, date_order: DateOrder | None) -> None:
        self._table = Table(path, COLUMNS, needs_one_of=["path", "url"])
        self._times = TableTimes(self._table, time_text, date_order)

    def __iter__(self) -> Iterator[Offer | Reject]:
        for line, cells, problem in self._table:
            source = f"{source_name(self._table.path)}:{line}"
            try:
                place, source = self._place(cells, problem)
                yield offer_of_cells(place, source, cells, self._times.read, stamp())
            except UnusableError as error:
                yield Reject.of(source, stamp(), error)

    def _place(self, cells: Mapping[str, str], problem: str) -> tuple[Path | str, str]:
        if not (written := cells.get("path") or cells.get("url")):
            raise UnusableError(Reason.BAD_ROW, problem or "the row has no path or url")
        if "path" not in cells or written.lower().startswith(("http://", "https://")):
            return written, url_name(written)
        path = file_beside(self._table.path, written)
        return path, source_name(path)
