import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stylestream.trends.crowds import steady


def ordinary(rate=1.0):
    return np.random.default_rng(0).poisson(rate, (30, 50)).astype(float)


def test_ordinary_days_keep_their_counts():
    counts, bursts = steady(ordinary())
    assert (counts, bursts) == (pytest.approx(ordinary().sum(axis=0), rel=0.1), [])


def test_two_shoots_of_one_outfit_count_for_nothing():
    daily = ordinary()
    daily[[3, 20], 7] += 40, 300
    counts, bursts = steady(daily)
    assert [burst[:2] for burst in bursts] == [(3, 7), (20, 7)]
    assert counts[7] == pytest.approx(ordinary()[:, 7].sum(), rel=0.2)


def test_a_crowd_in_many_outfits_cannot_carry_a_thin_month():
    daily = ordinary(0.1)
    daily[10, :10] += 30
    counts, _ = steady(daily)
    assert counts[:10].sum() / counts.sum() < 0.33


def test_five_frames_of_each_outfit_are_one_voice():
    assert steady(ordinary() * 5).counts.sum() == pytest.approx(ordinary().sum(), rel=0.25)


@given(arrays(int, st.tuples(st.integers(1, 9), st.integers(1, 5)), elements=st.integers(0, 500)))
def test_steadying_never_invents_voices(daily):
    daily[:, 0] += 1
    counts, _ = steady(daily.astype(float))
    assert ((counts >= 0) & (counts <= daily.sum(axis=0) + 1e-6)).all()
