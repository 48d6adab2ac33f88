"""Whether one city's shares follow another's, and by how many windows.

Each city has its own season, which explains nothing about the other, and its own random walk. What
they may share, at a lag, is a random walk or one lasting step. The evidence is the likelihood of a
lag against the best account without one. That is an e-value, so the e-BH rule bounds the false
discoveries however the tests depend on each other.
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
_OWN = (0, 0.2, 2)
_ALONE = (0, 0.1, 0.6, 4, 25, 150)
_ANY_SEASON = 1e4
_STEP_VARIANCE, _STEP_LENGTHS = 50, (1, 3, 8)
_HEIGHTS = ((1, 1), (1, 0.4), (0.4, 1), (1, 0), (0, 1))  # of a step in both cities at once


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


class _Fit(NamedTuple):
    root: Floats
    whitened: Floats
    squares: Floats
    likelihood: Floats


def leads(first: Series, second: Series, a_year: int, longest_lag: int) -> Leads:
    lags = np.delete(np.arange(-longest_lag, longest_lag + 1), longest_lag)
    by_lag, without = np.zeros((len(lags), first.shares.shape[1])), np.zeros(first.shares.shape[1])
    # A logarithm's noise falls with the count, so styles go together by their cities' ratio.
    ratios = np.log((second.shares.mean(axis=0) + 1e-9) / (first.shares.mean(axis=0) + 1e-9))
    kinds = (ratios / np.log(3)).round().clip(-3, 3)
    for kind in np.unique(kinds):
        pair = _Pair(first, second, kinds == kind, 3.0**kind, a_year)
        by_lag[:, kinds == kind], without[kinds == kind] = pair.accounts(lags.tolist())
    evidence = logsumexp(by_lag, axis=0) - np.log(len(lags)) - without
    below = softmax(by_lag.T).cumsum(axis=1)
    ends = (lags[(below < share).sum(axis=1)] for share in (0.05, 0.95))
    return Leads(lags[by_lag.argmax(axis=0)], next(ends), next(ends), evidence)


class _Pair:
    """Two cities' series end to end, in logarithms, since a season multiplies a share."""

    def __init__(
        self, first: Series, second: Series, styles: Flags, ratio: float, a_year: int
    ) -> None:
        self._windows = np.concatenate([first.windows, second.windows])
        self._is_second = np.arange(len(self._windows)) >= len(first.windows)
        logs = [
            np.log(one.shares[:, styles] + 0.5 / np.median(one.sizes)) for one in (first, second)
        ]
        self._values = np.concatenate([one - one.mean(axis=0) for one in logs])
        self._same_city = self._is_second[:, None] == self._is_second
        seasons = self._windows % a_year + a_year * self._is_second
        counts = np.concatenate([first.sizes, second.sizes * ratio])
        noise = np.diag(np.exp(np.log(counts).mean()) / counts)
        self._base = noise + _ANY_SEASON * (seasons[:, None] == seasons)
        self._free = len(seasons) - len(set(seasons.tolist()))

    def accounts(self, lags: list[int]) -> tuple[Floats, Floats]:
        """Log-likelihoods: the mean for each lag, and the best without one."""
        own, is_second = self._walk(0) * self._same_city, self._is_second[:, None]
        fits = [self._fit(size * own) for size in _OWN]

        def walking(lag: int) -> Floats:
            shared = self._walk(lag)
            return np.array(
                [self._fit(a * shared + b * own).likelihood for a, b in product(_SHARED, _OWN)]
            )

        def stepping(steps: Floats) -> Floats:
            return np.vstack([self._with_step(fit, steps) for fit in fits])

        def mean(likelihoods: Floats) -> Floats:
            best = likelihoods.max(axis=0)
            return np.asarray(best + np.log(np.exp(likelihoods - best).mean(axis=0)))

        by_lag = [
            np.logaddexp(mean(walking(lag)), mean(stepping(self._steps(lag)))) for lag in lags
        ]
        unrelated = [
            self._fit(own * np.where(is_second, b, a)).likelihood
            for a, b in product(_ALONE, _ALONE)
        ]
        at_once = [stepping(self._steps(0) * np.where(is_second, b, a)) for a, b in _HEIGHTS]
        return np.array(by_lag) - np.log(2), np.vstack([unrelated, walking(0), *at_once]).max(
            axis=0
        )

    def _walk(self, lag: int) -> Floats:
        times = self._windows - lag * self._is_second
        return np.asarray(np.minimum.outer(times, times) - times.min())

    def _steps(self, lag: int) -> Floats:
        """A column for each time at which a lasting change may start, and each speed."""
        starts = np.arange(self._windows.min(), self._windows.max())
        since = (self._windows - lag * self._is_second)[:, None] - starts
        return np.hstack([(since / length).clip(0, 1) for length in _STEP_LENGTHS])

    def _fit(self, kernel: Floats) -> _Fit:
        root = cholesky(self._base + kernel, lower=True, check_finite=False)
        whitened = solve_triangular(root, self._values, lower=True, check_finite=False)
        squares = np.square(whitened).sum(axis=0) + 1e-12
        likelihood = -self._free / 2 * np.log(squares) - np.log(root.diagonal()).sum()
        return _Fit(root, whitened, squares, likelihood)

    def _with_step(self, fit: _Fit, steps: Floats) -> Floats:
        """For each step, of any height and sign."""
        whitened = solve_triangular(fit.root, steps, lower=True, check_finite=False)
        weights = np.square(whitened).sum(axis=0)[:, None] + 1 / _STEP_VARIANCE
        explained = np.square(whitened.T @ fit.whitened) / weights / fit.squares
        gain = -self._free / 2 * np.log1p(-explained) - np.log(weights * _STEP_VARIANCE) / 2
        return np.asarray(fit.likelihood + gain)


def discoveries(log_evidence: Floats) -> Flags:
    ranked = np.sort(log_evidence)[::-1]
    needed = np.log(len(ranked) / FALSE_DISCOVERIES / np.arange(1, len(ranked) + 1))
    return np.asarray(log_evidence >= ranked[ranked >= needed].min(initial=np.inf))
