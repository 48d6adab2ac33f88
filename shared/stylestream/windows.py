"""Calendar windows: ISO weeks, months, quarters and years of a city's local days."""

from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo


class Period(StrEnum):
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    @property
    def a_year(self) -> int:
        return 52 if self is Period.WEEK else 12 // _MONTHS[self]

    @property
    def most_days(self) -> int:
        return 7 if self is Period.WEEK else 31 * _MONTHS[self]


EPOCH = date(1970, 1, 1)
_MONTHS = {Period.MONTH: 1, Period.QUARTER: 3, Period.YEAR: 12}


class Window(NamedTuple):
    period: Period
    start: date

    @classmethod
    def holding(cls, day: date, period: Period) -> "Window":
        if period is Period.WEEK:
            return cls(period, day - timedelta(days=day.weekday()))
        return cls(period, date(day.year, day.month - (day.month - 1) % _MONTHS[period], 1))

    @property
    def end(self) -> date:
        """The first day of the next window."""
        if self.period is Period.WEEK:
            return self.start + timedelta(days=7)
        years, month = divmod(self.start.month - 1 + _MONTHS[self.period], 12)
        return date(self.start.year + years, month + 1, 1)

    @property
    def following(self) -> "Window":
        return Window(self.period, self.end)

    @property
    def previous(self) -> "Window":
        return Window.holding(self.start - timedelta(days=1), self.period)

    def __str__(self) -> str:
        """As the analyses take it: 2024, 2024-Q1, 2024-03 or 2024-W11."""
        if self.period is Period.QUARTER:
            return f"{self.start.year}-Q{(self.start.month + 2) // 3}"
        forms = {Period.WEEK: "%G-W%V", Period.MONTH: "%Y-%m", Period.YEAR: "%Y"}
        return self.start.strftime(forms[self.period])

    def is_recent(self, today: date) -> bool:
        """Whether this is the current window, or the one before."""
        return today < self.following.end

    def ends_at(self, timezone: str) -> datetime:
        return datetime.combine(self.end, time(), ZoneInfo(timezone))
