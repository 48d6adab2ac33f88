import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylestream.trends.forecasting import forecast


@settings(max_examples=25)
@given(st.lists(st.sampled_from([0, 1e-9, 0.01, 0.3, 1]), min_size=6, max_size=30))
def test_a_forecast_is_a_share_within_its_interval(values):
    years = np.arange(len(values) + 3) / 12
    median, low, high = forecast(years[:-3], np.array(values, float)[:, None], years[-3:], sets=16)
    assert ((low >= 0) & (low <= median) & (median <= high) & (high <= 1)).all()


def test_noise_gives_a_flat_forecast_whose_intervals_hold_four_in_five():
    years, values = np.arange(60) / 12, np.random.default_rng(0).binomial(500, 0.1, (60, 200)) / 500
    median, low, high = forecast(years[:48], values[:48], years[48:], sets=128)
    assert np.abs(median - 0.1).mean() < 0.006
    assert ((low <= values[48:]) & (values[48:] <= high)).mean() == pytest.approx(0.82, abs=0.06)
