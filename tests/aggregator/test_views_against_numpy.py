"""The views, against a computation that shares no code with them."""

from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylestream.aggregator.rollup import roll_up
from stylestream.aggregator.writer import Writer
from tests.made_up import CITIES, facts, seen, styles_of

CODEWORDS = 4
PERIODS = ("week", "month", "quarter", "year")
# Around New Year, a change of clocks and the Unix epoch, where windows and zones part ways.
ANCHORS = [datetime(*day, tzinfo=UTC) for day in ((2021, 1, 1), (2021, 4, 1), (1970, 1, 5))]
moments = st.builds(
    lambda anchor, days, hours: anchor + timedelta(days=days, hours=hours),
    st.sampled_from(ANCHORS),
    st.sampled_from([0, 0, 3, -4, -7, 31, -40]),
    st.integers(-14, 14),
)
offers = st.tuples(
    st.integers(0, 24),
    st.sampled_from(["Tokyo", "San Francisco"]),
    moments,
    st.sampled_from(["", "ann", "bo", "cy"]),
)


def codewords_in(photo):
    return np.random.default_rng(photo).integers(CODEWORDS, size=photo % 4).tolist()


def start_of(day, period):
    if period == "week":
        return date.fromisocalendar(*day.isocalendar()[:2], 1)
    months = {"month": 1, "quarter": 3, "year": 12}[period]
    return np.datetime64(day, "M").astype(f"datetime64[{months}M]").astype("datetime64[D]").item()


def expected_views(history):
    counts, voices = defaultdict(lambda: np.zeros(CODEWORDS, int)), defaultdict(set)
    last_named = {photo: photographer for photo, *_, photographer in history if photographer}
    for photo, city, moment, _ in {offer[0]: offer for offer in history}.values():
        day = moment.astimezone(ZoneInfo(CITIES[city].timezone)).date()
        for period in PERIODS:
            for codeword in codewords_in(photo):
                counts[city, period, start_of(day, period)][codeword] += 1
                voices[city, period, start_of(day, period), codeword].add(last_named.get(photo))
    histograms, ftd, mix = {}, {}, {}
    for (city, period, start), now in counts.items():
        mix[city, period, start] = (
            now.sum(),
            *(now @ np.array([styles_of(word) for word in range(CODEWORDS)]) / now.sum()),
        )
        before = counts.get((city, period, start_of(start - timedelta(days=1), period)))
        for word in range(CODEWORDS):
            key, share = (city, period, start, word), Fraction(now[word], now.sum())
            if share:
                histograms[key] = (now[word], len(voices[key]), float(share))
            if before is not None and (share or before[word]):
                delta = share - (previous := Fraction(before[word], before.sum()))
                kind = "steady" if abs(delta) <= Fraction(1, 100) else "appearing"
                kind = "disappearing" if delta < -Fraction(1, 100) else kind
                ftd[key] = (*map(float, (share, previous, delta)), kind, now.sum(), before.sum())
    return histograms, ftd, mix


def view(database, key_size, query):
    rows = database.rows(query)
    by_key = {tuple(row[:key_size]): pytest.approx(tuple(row[key_size:])) for row in rows}
    assert len(by_key) == len(rows)
    return by_key


def test_views_equal_numpy_for_shuffled_repeated_and_late_input(database, origin, store_settings):
    @settings(max_examples=6 if store_settings.clickhouse_url else 30)
    @given(st.lists(offers, min_size=8, max_size=60), st.randoms(use_true_random=True))
    def check(history, random):
        for table in ("photo", "copy", "window", "rolled_day"):
            database.run(f"TRUNCATE TABLE {table}_rows")
        events = [
            seen(origin, facts(photo, order, city, moment, photographer=who), codewords_in(photo))
            for order, (photo, city, moment, who) in enumerate(history, 1)
        ]
        events += random.choices(events, k=len(events) // 2)
        random.shuffle(events)
        while events:
            size = random.randint(1, 25)
            Writer(database, origin).write(events[:size])
            del events[:size]
            if random.random() < 0.5:
                roll_up(database)
            if random.random() < 0.2:
                database.run("OPTIMIZE TABLE photo_rows FINAL")
        roll_up(database)

        histograms, ftd, mix = expected_views(history)
        window = "city, period, window_start"
        assert histograms == view(
            database,
            4,
            f"SELECT {window}, codeword, sightings, photographers, share FROM histograms",
        )
        assert ftd == view(
            database,
            4,
            f"SELECT {window}, codeword, share, previous_share, delta, kind, "
            "window_sightings, previous_window_sightings FROM ftd",
        )
        assert mix == view(
            database,
            3,
            f"SELECT {window}, sightings, street, retro, sexy, modern, sporty FROM style_mix",
        )
        latest = {f"{photo:032x}": (city, len(codewords_in(photo))) for photo, city, *_ in history}
        stored = database.rows("SELECT photo_id, city, people FROM photos")
        assert sorted(stored) == sorted((photo, *rest) for photo, rest in latest.items())
        assert database.rows("SELECT count() FROM sightings") == [
            (sum(people for _, people in latest.values()),)
        ]

    check()
