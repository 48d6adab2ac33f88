from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stylestream.trends.changes import Counted, Watch, interval
from stylestream.windows import Period, Window


def changes_in(counts, period=Period.MONTH):
    windows = [Window.holding(date(2020, 1, 6), period)]
    while len(windows) < len(counts):
        windows.append(windows[-1].following)
    counted = (Counted(*pair, days=7) for pair in zip(windows, counts * 1.0, strict=True))
    found = Watch(counts.shape[1], period, 0.7, 1.5).follow(counted)
    return [(one.subject, one.direction, windows.index(one.window)) for one in found], found


def drawn(rates, seed=0):
    return np.random.default_rng(seed).poisson(rates)


@pytest.mark.parametrize("period", [Period.MONTH, Period.WEEK])
def test_a_rise_and_a_fade_fire_once_and_end(period):
    rates = np.full((36, 60), 40.0)
    rates[20:, 5] *= 4
    rates[25:, 9] /= 6
    summary, (rise, _) = changes_in(drawn(rates), period)
    assert summary == [(5, "rising", 20), (9, "fading", 25)]
    assert rise.expected == pytest.approx(1 / 60, rel=0.2)
    assert rise.interval[0] < 4 / 63 < rise.interval[1]
    assert rise.over_in


def test_a_season_that_came_before_is_no_rise_but_the_same_out_of_season_is():
    rates = np.full((48, 60), 60.0)
    rates[:, :12] *= np.exp(np.cos(2 * np.pi * (np.arange(48)[:, None] - np.arange(12)) / 12))
    rates[11::12, 20:26] *= 3  # every December
    rates[41:, 20] *= 3
    summary, found = changes_in(drawn(rates))
    assert [one for one in summary if one[2] >= 24] == [(20, "rising", 41)]
    assert all(one.season_known == (one.window.start.year > 2020) for one in found)


def test_more_photos_and_slow_drift_are_no_rise():
    rates = np.full((40, 60), 30.0) * np.exp(
        np.linspace(0, 1, 40)[:, None] * np.linspace(-1, 1, 60)
    )
    rates[30:] *= 20
    assert changes_in(drawn(rates))[0] == []


def test_three_months_are_enough_and_two_are_not():
    counts = drawn(np.full((3, 40), 10.0))
    counts[2, 3] = 60
    assert changes_in(counts)[0] == [(3, "rising", 2)]
    assert changes_in(counts[1:])[0] == []


@settings(max_examples=25)
@given(arrays(int, (8, 4), elements=st.sampled_from([0, 1, 30, 1000, 10**7])), st.integers(1, 7))
def test_a_later_window_never_changes_what_was_found(counts, known):
    whole, found = changes_in(counts)
    assert changes_in(counts[:known])[0] == [one for one in whole if one[2] < known]
    assert all(0 <= one.expected <= 1 and one.probability <= 1 + 1e-9 for one in found)
    assert all((one.share > one.expected) == (one.direction == "rising") for one in found)


@given(st.integers(0, 1000), st.integers(1, 1000))
def test_an_interval_holds_its_share(count, others):
    low, high = interval(count, count + others)
    assert 0 <= low <= count / (count + others) <= high <= 1
