"""A manifest as a source: a table with a row for each photo."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path

from stylestream.errors import Reason, UnusableError, UserError
from stylestream.events import Reject
from stylestream.ingest.offers import Offer, source_name, stamp, url_name
from stylestream.ingest.rows import offer_of_cells, time_text
from stylestream.ingest.times import DateOrder, parse_time, possible_orders
from stylestream.places.listed import POSITION_COLUMNS
from stylestream.tables import Table, file_beside

_COLUMNS = POSITION_COLUMNS | {
    "path": ("file", "filename", "file_path", "image", "image_path", "photo", "source_file"),
    "url": ("image_url", "photo_url", "download_url"),
    "city": (),
    "taken_at": (
        *("created_time", "date_taken", "datetime_original", "taken", "captured_at"),
        *("datetime", "timestamp", "created_at"),
    ),
    "date": (),
    "time": (),
    "photographer": ("user", "user_id", "username", "owner", "author", "artist"),
    "licence": ("license",),
    "brand": (),
    "season": (),
    "sportive": (),
}


class Manifest:
    def __init__(self, path: Path, date_order: DateOrder | None) -> None:
        self._table = Table(path, _COLUMNS, needs_one_of=["path", "url"])
        self._given_order = date_order

    def __iter__(self) -> Iterator[Offer | Reject]:
        for line, cells, problem in self._table:
            source = f"{source_name(self._table.path)}:{line}"
            try:
                place, source = self._place(cells, problem)
                yield offer_of_cells(place, source, cells, self._read_time, stamp())
            except UnusableError as error:
                yield Reject.of(source, stamp(), error)

    def _place(self, cells: Mapping[str, str], problem: str) -> tuple[Path | str, str]:
        if not (written := cells.get("path") or cells.get("url")):
            raise UnusableError(Reason.BAD_ROW, problem or "the row has no path or url")
        if "path" not in cells or written.lower().startswith(("http://", "https://")):
            return written, url_name(written)
        path = file_beside(self._table.path, written)
        return path, source_name(path)

    def _read_time(self, text: str) -> datetime | None:
        if not possible_orders(text):
            return parse_time(text)
        return parse_time(text, self._given_order or self._order_shown)

    @cached_property
    def _order_shown(self) -> DateOrder:
        """One date with a number above 12 settles the whole file."""
        path, unclear = self._table.path, ""
        shown: dict[DateOrder, str] = {}
        for line, cells, _ in self._table:
            text = time_text(cells)
            match list(possible_orders(text) or ()):
                case [order]:
                    shown.setdefault(order, f"{text!r} on line {line}")
                case [_, _]:
                    unclear = unclear or f"line {line}: {text!r}"
        if len(shown) > 1:
            raise UserError(f"{path} has dates in both orders: {' and '.join(shown.values())}")
        if not shown:
            raise UserError(
                f"{path}, {unclear} could be day-first or month-first: "
                "add --date-order dmy or --date-order mdy"
            )
        return next(iter(shown))
