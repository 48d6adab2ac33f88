from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylestream.ingest.times import is_credible, parse_time

SPELLINGS = {
    "%Y-%m-%dT%H:%M:%S": None,
    "%Y:%m:%d %H:%M:%S": None,
    "%Y-%m-%d %H:%M:%S.0": None,
    "%Y/%m/%d %H:%M:%S": None,
    "%d %b %Y %H:%M:%S": None,
    "%B %d, %Y %I:%M:%S %p": None,
    "%d.%m.%Y %H:%M:%S": "dmy",
    "%m/%d/%Y %I:%M:%S %p": "mdy",
}


@given(st.datetimes(datetime(1990, 1, 1), datetime(2025, 1, 1)), st.sampled_from(list(SPELLINGS)))
def test_every_spelling_gives_the_same_local_time(moment, spelling):
    moment = moment.replace(microsecond=0)
    assert parse_time(moment.strftime(spelling), SPELLINGS[spelling]) == moment


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-05T12:00:00Z", "2024-03-05 12:00:00+00", "2024-03-05T21:00+09:00"),
        *(
            "1709640000",
            "1709640000000",
            "Tue Mar 05 2024 13:00:00 GMT+0100",
            "5 Mar 2024 7:00 EST",
        ),
    ],
)
def test_a_zone_is_honoured(text):
    assert parse_time(text) == datetime(2024, 3, 5, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "0",
            "2024",
            "March 2024",
            "12:30",
            "0000:00:00 00:00:00",
            "1970-01-01",
            "1980-01-01",
        ),
        *("4501-01-01", "2024-02-30", "03/04/2024", "2024-03-05 12:00 IST"),
        str(datetime.now() + timedelta(days=365))[:4] + "-12-31",
    ],
)
def test_no_date_is_invented(text):
    assert parse_time(text) is None


@given(st.text("0123456789-/:.,+ TZapmMarUTC", max_size=30))
def test_any_text_gives_a_credible_time_or_none(text):
    assert (moment := parse_time(text, "dmy")) is None or is_credible(moment)
