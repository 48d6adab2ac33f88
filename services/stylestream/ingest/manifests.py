"""A manifest as a source: a table with a row for each photo."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path

from stylestream.errors import Reason, UnusableError, UserError
from stylestream.events import Reject
from stylestream.ingest.offers import Offer, source_name, stamp
from stylestream.ingest.times import DateOrder, parse_time, possible_orders
from stylestream.places.listed import POSITION_COLUMNS
from stylestream.places.sphere import Position, position_if_real
from stylestream.seasons import season_named
from stylestream.tables import Row, Table, file_beside, number

MAX_CELL = 4096  # characters
_COLUMNS = POSITION_COLUMNS | {
    "path": ("file", "filename", "file_path", "image", "image_path", "photo", "source_file"),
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
_ANSWERS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "x"), True)
_ANSWERS |= dict.fromkeys(("0", "0.0", "false", "no", "n"), False)
_ANGLE = re.compile(
    r"([\d.,]+) ?(?:°|deg)?(?: ?([\d.,]+) ?['\u2032])?(?: ?([\d.,]+) ?[\"\u2033])? ?(\w)"
)


class Manifest:
    def __init__(self, path: Path, date_order: DateOrder | None) -> None:
        self._table = Table(path, _COLUMNS, needs_one_of=["path"])
        self._given_order = date_order

    def __iter__(self) -> Iterator[Offer | Reject]:
        for row in self._table:
            path = file_beside(self._table.path, row.cells["path"]) if "path" in row.cells else None
            source = source_name(path) if path else f"{source_name(self._table.path)}:{row.line}"
            try:
                if not path:
                    raise UnusableError(Reason.BAD_ROW, row.problem or "the row has no path")
                yield self._offer(path, source, row)
            except UnusableError as error:
                yield Reject.of(source[:MAX_CELL], stamp(), error)

    def _offer(self, path: Path, source: str, row: Row) -> Offer:
        cells = row.cells
        if max(map(len, cells.values())) > MAX_CELL:
            raise UnusableError(Reason.BAD_ROW, f"a cell has over {MAX_CELL} characters")
        brand, season = _runway(cells)
        return Offer(
            path,
            source,
            position=_position(cells),
            city=cells.get("city", ""),
            taken_at=self._taken_at(cells),
            photographer=cells.get("photographer", ""),
            licence=cells.get("licence", ""),
            brand=brand,
            season=season,
            sportive=_sportive(cells) if brand else None,
        )

    def _taken_at(self, cells: Mapping[str, str]) -> datetime | None:
        text = _time_text(cells)
        if not possible_orders(text):
            return parse_time(text)
        return parse_time(text, self._given_order or self._order_shown)

    @cached_property
    def _order_shown(self) -> DateOrder:
        """One date with a number above 12 settles the whole file."""
        path, unclear = self._table.path, ""
        shown: dict[DateOrder, str] = {}
        for line, cells, _ in self._table:
            text = _time_text(cells)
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


def _time_text(cells: Mapping[str, str]) -> str:
    return cells.get("taken_at") or " ".join(cells[one] for one in ("date", "time") if one in cells)


def _position(cells: Mapping[str, str]) -> Position | None:
    if "latitude" not in cells or "longitude" not in cells:
        return None
    try:
        return position_if_real(
            _degrees(cells["latitude"], "NS"), _degrees(cells["longitude"], "EW")
        )
    except ValueError:
        written = f"{cells['latitude']!r}, {cells['longitude']!r}"
        raise UnusableError(Reason.BAD_ROW, f"{written} is not a position") from None


def _degrees(text: str, hemispheres: str) -> float:
    """From -33.86, 33.86 S or 33° 51' 36" S."""
    angle = _ANGLE.fullmatch(text)
    if not angle or angle[4].upper() not in hemispheres:
        return number(text.removesuffix("°"))
    size = sum(number(part or "0") / 60.0**place for place, part in enumerate(angle.groups()[:3]))
    return size if angle[4].upper() == hemispheres[0] else -size


def _runway(cells: Mapping[str, str]) -> tuple[str, str]:
    if "brand" not in cells or "season" not in cells:
        return "", ""
    if not (season := season_named(cells["season"])):
        raise UnusableError(Reason.BAD_ROW, f"{cells['season']!r} is not a season such as 2020 FW")
    return cells["brand"], season


def _sportive(cells: Mapping[str, str]) -> bool | None:
    if (answer := cells.get("sportive", "").casefold()) and answer not in _ANSWERS:
        raise UnusableError(Reason.BAD_ROW, f"sportive is {answer!r}, not yes or no")
    return _ANSWERS.get(answer)
