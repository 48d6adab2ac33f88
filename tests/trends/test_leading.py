import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylestream.trends.leading import Series, discoveries, leads

MONTHS, STYLES = 48, 400


def observed(levels, random, size, peak=0):
    season = np.cos((np.arange(MONTHS)[:, None] - peak - np.arange(STYLES)) * np.pi / 6)
    shares = random.binomial(size, 0.01 * np.exp(levels + 0.7 * season).clip(0, 50)) / size
    return Series(np.arange(MONTHS), shares, np.full(MONTHS, float(size)))


def walks(random):
    return random.normal(0, 0.12, (MONTHS + 9, STYLES)).cumsum(axis=0)


@pytest.mark.parametrize("lag", [-5, 1, 3])
def test_a_lag_is_found_with_its_direction(lag):
    random = np.random.default_rng(0)
    shared = walks(random)
    first, second = (shared[start : start + MONTHS] for start in (max(lag, 0), max(-lag, 0)))
    found = leads(observed(first, random, 50_000), observed(second, random, 20_000), 12, 9)
    sure = discoveries(found.log_evidence)
    assert sure.mean() > 0.6
    assert (found.lag[sure] == lag).mean() > 0.95


@pytest.mark.parametrize("kind", ["still", "together", "unrelated"])
def test_neither_a_later_season_nor_more_noise_makes_a_follower(kind):
    random = np.random.default_rng(1)
    first = walks(random)[:MONTHS] * (kind != "still")
    second = walks(random)[:MONTHS] if kind == "unrelated" else first
    found = leads(observed(first, random, 50_000), observed(second, random, 2000, peak=2), 12, 9)
    assert not discoveries(found.log_evidence).any()


@given(st.lists(st.floats(-20, 20), min_size=1, max_size=30))
def test_each_discovery_has_the_evidence_that_their_number_asks_for(evidence):
    found = discoveries(np.array(evidence))
    needed = np.log(len(evidence) / 0.05 / max(found.sum(), 1))
    assert found.tolist() == [one >= needed for one in evidence]
