"""Capture times as people and cameras write them. Nothing is guessed or filled in."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Literal

from dateutil import parser, tz

from stylestream.errors import Reason, UnusableError, UserError
from stylestream.tables import Table

DateOrder = Literal["dmy", "mdy"]

_LONGEST = 80
_EXIF_DATE = re.compile(r"^(\d{4}):(\d\d):(\d\d)")
_YEAR_LAST = re.compile(r"(?:[^\W\d]+\W+)?(\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(?:\d{4}|\d\d)(?!\d)")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)", re.IGNORECASE)  # dateutil flips its sign
_UNIX = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{12,13})")
_SPREADSHEET_DAYS = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")
_TWO_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))
_UNSET_CLOCKS = frozenset(
    date.fromisoformat(day)
    for day in ("1900-01-01", "1904-01-01", "1969-12-31", "1970-01-01", "1980-01-01")
)
# Abbreviations that mean one thing. CST, IST and BST each stand for several zones.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "JST": 9, "KST": 9, "HKT": 8}
_ZONE_HOURS |= {"SGT": 8, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}


def possible_orders(text: str) -> set[DateOrder] | None:
    """The ways to read a date such as 03/04/2024, or None if the order makes no difference."""
    if not (found := _YEAR_LAST.match(text)):
        return None
    first, second = int(found[1]), int(found[3])
    if first == second or min(first, second) > 12 or not first or not second:
        return None
    return {"dmy"} if first > 12 else {"mdy"} if second > 12 else {"dmy", "mdy"}


def parse_time(text: str, order: DateOrder | None = None) -> datetime | None:
    """None for what is no full date, or is what a clock shows when it was never set."""
    with suppress(ValueError, OverflowError):
        if len(text) <= _LONGEST and is_credible(moment := _parse(text.strip(), order)):
            return moment
    return None


def lone_time(text: str, order: DateOrder | None = None) -> datetime | None:
    """Of a push or an event, where no other row can show the order of day and month."""
    orders = possible_orders(text) or set()
    if len(orders) > 1 and not order:
        cause = f"{text!r} could be day-first or month-first: write it as 2024-03-15"
        raise UnusableError(Reason.BAD_ROW, cause)
    return parse_time(text, order or next(iter(orders), None))


def is_credible(moment: datetime) -> bool:
    moment.utcoffset()  # raises ValueError for an offset of a day or more
    latest = datetime.now(UTC).date() + timedelta(days=1)  # it is tomorrow somewhere
    return date(1900, 1, 7) < moment.date() <= latest and moment.date() not in _UNSET_CLOCKS


def _parse(text: str, order: DateOrder | None) -> datetime:
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(float(unix[1]) if unix[1] else int(unix[2]) / 1000, UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        return datetime(1899, 12, 30) + timedelta(seconds=seconds)
    text = _NAMED_OFFSET.sub("", _EXIF_DATE.sub(r"\1-\2-\3", text))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    orders = possible_orders(text)
    if orders and order not in orders:
        raise ValueError("the date does not fit the order of day and month")
    day_first = bool(orders) and order == "dmy"
    first, second = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in _TWO_DEFAULTS
    )
    if first != second:
        raise ValueError("the year, the month or the day is missing")
    return first


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        if name not in _ZONE_HOURS:
            raise ValueError("the zone's name is unknown or ambiguous")
        offset = _ZONE_HOURS[name] * 3600
    return None if offset is None else tz.tzoffset(None, offset)


class TableTimes:
    """Reads a table's times, in the order of day and month that is given or that it shows."""

    def __init__(
        self, table: Table, time_text: Callable[[Mapping[str, str]], str], order: DateOrder | None
    ) -> None:
        self._table, self._time_text, self._given_order = table, time_text, order

    def read(self, text: str) -> datetime | None:
        if not possible_orders(text):
            return parse_time(text)
        return parse_time(text, self._given_order or self._order_shown)

    @cached_property
    def _order_shown(self) -> DateOrder:
        """One date with a number above 12 settles the whole file."""
        path, unclear = self._table, ""
        shown: dict[DateOrder, str] = {}
        for line, cells, _ in self._table:
            text = self._time_text(cells)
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
