from datetime import UTC, date, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from stylestream.windows import Period, Window

KEYS = {
    Period.WEEK: lambda day: day.isocalendar()[:2],
    Period.MONTH: lambda day: (day.year, day.month),
    Period.QUARTER: lambda day: (day.year, (day.month + 2) // 3),
    Period.YEAR: lambda day: day.year,
}


@given(st.dates(date(1900, 1, 8), date(2100, 1, 1)), st.sampled_from(Period))
def test_a_window_is_exactly_the_days_of_its_calendar_unit(day, period):
    window, key, one = Window.holding(day, period), KEYS[period], timedelta(days=1)
    assert key(window.start) == key(day) == key(window.end - one)
    assert key(window.start - one) != key(day) != key(window.end)


def test_a_window_ends_at_the_citys_midnight():
    march = Window.holding(date(2024, 3, 9), Period.MONTH)
    assert march.ends_at("Asia/Tokyo") == datetime(2024, 3, 31, 15, tzinfo=UTC)
