"""Whether one city's shares follow another's, and by how many windows.

Each city has its own season, which explains nothing about the other. What is left is a shared
random walk, which one city may show later, and a walk of each city's own. The evidence is the
likelihood of a lag against the best account without one. That is an e-value, so the e-BH rule
(Wang and Ramdas, 2022) bounds the false discoveries however the tests depend on each other.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import logsumexp

from stylestream.arrays import Flags, Floats, Ints, softmax

FALSE_DISCOVERIES = 0.05
# A walk's variance in a step, in units of the sampling noise's.
_SHARED = (0.1, 0.6, 4, 25, 150)
_OWN = (0, 0.05, 0.4, 3)
_ALONE = (0, 0.1, 0.6, 4, 25, 150)
_ANY_SEASON = 1e4


class Series(NamedTuple):
    windows: Ints  # their numbers, with gaps where there was no data
    shares: Floats  # a row for each window, and a column for each style
    sizes: Floats


class Leads(NamedTuple):
    """For each style. A lag is positive if the first city leads."""

    lag: Ints
    shortest: Ints  # the lag is between these with a probability of 90%
    longest: Ints
    log_evidence: Floats


def leads(first: Series, second: Series, a_year: int, longest_lag: int) -> Leads:
    windows = np.concatenate([first.windows, second.windows])
    is_second = np.arange(len(windows)) >= len(first.windows)
    sizes, shares = (np.concatenate([one[at] for one in (first, second)]) for at in (2, 1))
    values = np.arcsin(np.sqrt(shares))  # its noise depends on the sample's size alone
    values = values - values.mean(axis=0)
    same_city, in_the_year = is_second[:, None] == is_second, windows % a_year
    base = np.diag(np.median(sizes) / sizes)
    base += _ANY_SEASON * (same_city & (in_the_year[:, None] == in_the_year))

    def walk(lag: int) -> Floats:
        times = windows - lag * is_second
        return np.asarray(np.minimum.outer(times, times) - times.min())

    def likelihood(kernel: Floats) -> Floats:
        root = cholesky(base + kernel, lower=True, check_finite=False)
        whitened = solve_triangular(root, values, lower=True, check_finite=False)
        free = len(values) - len(set(zip(is_second.tolist(), in_the_year.tolist(), strict=True)))
        spread = np.log(np.square(whitened).sum(axis=0) + 1e-12)
        return np.asarray(-free / 2 * spread - np.log(root.diagonal()).sum())

    own = walk(0) * same_city

    def at_lag(lag: int) -> Floats:
        shared = walk(lag)
        return np.array([likelihood(a * shared + b * own) for a, b in product(_SHARED, _OWN)])

    unrelated = [likelihood(own * np.where(is_second, b, a)) for a, b in product(_ALONE, _ALONE)]
    without = np.vstack([unrelated, at_lag(0)]).max(axis=0)
    lags = np.delete(np.arange(-longest_lag, longest_lag + 1), longest_lag)
    by_lag = np.array([logsumexp(at_lag(lag), axis=0) for lag in lags.tolist()])
    evidence = logsumexp(by_lag, axis=0) - np.log(len(lags) * len(_SHARED) * len(_OWN)) - without
    below = softmax(by_lag.T).cumsum(axis=1)
    ends = (lags[(below < share).sum(axis=1)] for share in (0.05, 0.95))
    return Leads(lags[by_lag.argmax(axis=0)], next(ends), next(ends), evidence)


def discoveries(log_evidence: Floats) -> Flags:
    ranked = np.sort(log_evidence)[::-1]
    needed = np.log(len(ranked) / FALSE_DISCOVERIES / np.arange(1, len(ranked) + 1))
    return np.asarray(log_evidence >= ranked[ranked >= needed].min(initial=np.inf))
