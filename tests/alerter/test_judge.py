from datetime import UTC, datetime

import pytest

from stylestream.settings import Settings
from stylestream.store.schema import open_store
from tests.commands import records, start, stylestream
from tests.streams import JULY, RISER, Stream


def test_a_rise_fires_once_says_what_rose_and_resolves(database, origin):
    stream = Stream(database, origin)
    stream.rise()
    (alert,) = (one for one in stream.judge() if one.level == "codeword")
    assert alert.message.startswith(
        f"Paris, June 2024: {origin.codebook.codewords[RISER].name} rose"
    )
    assert f"seen by {alert.photographers} photographers" in alert.message
    assert "may be its season" in alert.message
    assert alert.expected_share < 0.05 < alert.share_low < alert.share < alert.share_high
    query = (
        "SELECT concat(photo_id, '/0') FROM sightings WHERE codeword = 7 AND toMonth(taken_at) = 6"
    )
    its_outfits = {name for (name,) in database.rows(query)}
    assert (len(alert.examples), alert.photographers) == (6, len(its_outfits))
    assert set(alert.examples) <= its_outfits
    assert stream.judge() == []
    assert stream.listed() == [("rising", RISER, 6, "firing")]

    for month in range(7, 11):
        stream.usual([month])
        stream.add(month, [RISER] * 45)
    assert stream.judge(JULY.replace(month=11)) == []
    assert stream.listed() == [("rising", RISER, 6, "resolved")]


@pytest.mark.parametrize("by", ["", "the only one"])
def test_a_feed_by_one_photographer_or_none_gets_alerts_but_not_for_a_shoot(stream, by):
    stream.rise(by=by)
    stream.add(6, [12] * 300, day=9, by=by)
    stream.judge()
    assert stream.listed() == [("rising", RISER, 6, "firing")]


def test_one_photographer_among_many_raises_nothing_even_over_days(stream):
    stream.usual(range(1, 7))
    for day in range(10, 16):
        stream.add(6, [RISER] * 50, day=day, by="a studio")
    assert stream.judge() == []


def test_a_marathon_is_an_event_and_no_alert(stream):
    stream.usual(range(1, 7))
    stream.add(6, [RISER] * 200, day=16)
    assert stream.judge() == []
    (event,) = records("alerts", "--kind", "event")
    assert "Paris, 2024-06-16" in event["message"]


def test_the_first_day_of_a_window_is_not_judged_and_later_ones_are(stream):
    stream.usual(range(1, 6))
    stream.add(6, [RISER] * 60 + [1, 2, 3], day=1)
    assert stream.judge(datetime(2024, 6, 2, tzinfo=UTC)) == []
    assert stream.judge(JULY) == []  # nor if it is years old, and the rest has yet to be imported
    for day in range(2, 12):
        stream.add(6, [RISER] * 5 + stream.random.integers(0, 30, 10).tolist(), day=day)
    stream.judge(datetime(2024, 6, 12, tzinfo=UTC))
    assert stream.listed() == [("rising", RISER, 6, "firing")]


def test_late_photos_retract(stream):
    stream.rise()
    stream.judge()
    for month in range(1, 6):
        stream.add(month, [RISER] * 45)
    assert stream.judge() == []
    assert stream.listed() == []
    assert stream.listed("findings") == [("rising", RISER, 6, "retracted")]


def test_a_fading_style_is_listed_apart(stream):
    stream.usual(range(1, 7))
    for month in range(1, 6):
        stream.add(month, [RISER] * 80)
    assert stream.judge() == []
    assert RISER in [row["codeword"] for row in records("alerts", "--kind", "fading")]


def test_too_little_data_is_said(stream):
    stream.usual([5, 6])
    stream.judge()
    assert "Too little data to judge Paris: it takes 3 months" in start("alerts").communicate()[1]


def test_weeks_by_setting(stream):
    for day in range(1, 29):
        stream.add(
            4, stream.random.integers(0, 30, 40).tolist() + [RISER] * 8 * (day >= 22), day=day
        )
    with open_store(Settings(alert_period="week")):
        (alert,) = (one for one in stream.judge() if one.level == "codeword")
    assert "the week from 2024-04-22" in stylestream("alerts", "show", alert.id)


def test_late_photos_in_a_large_window_wait_until_they_could_matter(stream):
    def voices_were_counted_anew(*late):
        counted = "SELECT toString(version) FROM voice_rows FINAL"
        before = stream.database.rows(counted)
        stream.add(1, late)
        stream.judge()
        return stream.database.rows(counted) != before

    assert voices_were_counted_anew(*[0, 1] * 1250, 2)
    assert not voices_were_counted_anew(0)
    assert not voices_were_counted_anew(1)
    assert voices_were_counted_anew(0)  # over a thousandth, with the two before
    assert voices_were_counted_anew(2)  # a rare codeword
    assert voices_were_counted_anew(3)  # a new one
