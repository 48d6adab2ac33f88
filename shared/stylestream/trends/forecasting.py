"""Forecasts shares with a Gaussian process: a drifting level, a damped trend and a yearly season.

No setting is chosen by hand for a series. Some hundred sets of settings are tried, and their
forecasts are averaged by how well each explains the series. All series share the sets, so one
factorisation serves them all, and they teach each other which sets and seasons are usual.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import ndtri
from scipy.stats import qmc

from stylestream.arrays import Floats, softmax
from stylestream.threads import one_thread

COVERAGE = 0.8
LEAST_POINTS = 6
_YEARS_USED = 6
_SETS = 512
_POWER, _OFFSET = 0.25, 0.1  # noise grows with a share: this transform evens it out
_ENOUGH_TO_POOL = 8  # series
_ROUNDS, _PRIOR_FLOOR = 9, 0.05


class _Settings(NamedTuple):
    """Variances are in units of the noise's, and lengths in years."""

    smooth_season: float
    smooth_width: float
    sharp_season: float
    sharp_width: float
    season_memory: float
    drift: float
    passing: float
    passing_length: float
    trend: float
    early_noise: float  # a feed is thin when it starts
    common_season: float


_LEAST = _Settings(0.02, 0.4, 0.01, 0.06, 10, 0.25, 0.03, 0.03, 0.05, 0.1, 0.03)
_MOST = _Settings(60, 2, 3, 0.3, 200, 50, 2, 0.25, 8, 12, 10)


class Forecast(NamedTuple):
    """A row for each time ahead, and a column for each series."""

    median: Floats
    low: Floats
    high: Floats


class _Fit(NamedTuple):
    mean: Floats
    variance: Floats
    seasons: Floats  # over the past and the future, each in units of its series' spread


def forecast(
    years: Floats, values: Floats, ahead: Floats, sizes: Floats | None = None, sets: int = _SETS
) -> Forecast:
    """`values` has a row for each of `years`. `sizes` are the samples behind them, if known."""
    recent = years > years[-1] - _YEARS_USED
    recent[-LEAST_POINTS:] = True
    years, values = years[recent], values[recent]
    times = np.concatenate([years, ahead]) - years[0]
    unit = values[years > years[-1] - 1].mean(axis=0)
    unit = np.maximum(unit, 0.1 * values.mean(axis=0))
    evened = (values / np.where(unit > 0, unit, 1) + _OFFSET) ** _POWER
    noise = np.ones(len(times))
    if sizes is not None:
        noise[: len(years)] = (np.median(sizes[-LEAST_POINTS:]) / sizes[recent]).clip(0.25)
    level = evened.mean(axis=0)
    with one_thread():
        fit = _fit(times, evened - level, noise, np.zeros((len(times),) * 2), sets)
        if values.shape[1] >= _ENOUGH_TO_POOL and fit.seasons.any():
            common = fit.seasons @ fit.seasons.T
            fit = _fit(times, evened - level, noise, common / common.diagonal().mean(), sets)
    reach = ndtri(0.5 + COVERAGE / 2) * np.sqrt(fit.variance.clip(0))
    ceiling = 1 if values.max() <= 1 else np.inf
    bounds = (
        ((level + fit.mean + one).clip(0) ** (1 / _POWER) - _OFFSET) for one in (0, -reach, reach)
    )
    return Forecast(*((one * unit).clip(0, ceiling) for one in bounds))


def _fit(times: Floats, values: Floats, noise: Floats, common: Floats, sets: int) -> _Fit:
    apart = np.abs(times[:, None] - times)
    in_the_year = 2 * np.sin(np.pi * apart) ** 2
    slow, bending = np.exp(-apart / 10), (1 + apart / 2) * np.exp(-apart / 2)
    draws = qmc.Sobol(len(_LEAST), seed=0).random(sets)
    past = len(values)
    likelihoods, means, squares, seasons, scales = [], [], [], [], []
    for one in map(_Settings._make, np.exp(qmc.scale(draws, np.log(_LEAST), np.log(_MOST)))):
        season = np.exp(-apart / one.season_memory) * (
            one.smooth_season * np.exp(-in_the_year / one.smooth_width**2)
            + one.sharp_season * np.exp(-in_the_year / one.sharp_width**2)
            + one.common_season * common
        )
        kernel = 100 + season + one.drift * slow + one.trend * bending
        kernel += one.passing * np.exp(-apart / one.passing_length)
        kernel += np.diag(noise * (1 + one.early_noise * np.exp(-times / 0.7)))
        root = cholesky(kernel[:past, :past], lower=True, check_finite=False)
        inverse = solve_triangular(root, np.eye(past), lower=True, check_finite=False)
        whitened, onward = inverse @ values, inverse @ kernel[:past, past:]
        scale = np.square(whitened).sum(axis=0).clip(1e-18) / (past - 1)
        likelihoods.append(-past / 2 * np.log(scale) - np.log(root.diagonal()).sum())
        unexplained = kernel.diagonal()[past:] - np.square(onward).sum(axis=0)
        means.append(mean := onward.T @ whitened)
        squares.append((mean**2 + unexplained[:, None] * scale * past / (past - 2)).astype("f4"))
        seasons.append((season[:, :past] @ (inverse.T @ whitened)).astype("f4"))
        scales.append(scale)

    weights = _weights(np.array(likelihoods))
    mean, square, season, scale = (
        np.einsum("ks,k...s->...s", weights, np.array(each))
        for each in (means, squares, seasons, scales)
    )
    season = season - np.mean(season, axis=0)
    return _Fit(mean, square - mean**2, season / np.sqrt(np.var(season, axis=0) + scale))


def _weights(log_likelihoods: Floats) -> Floats:
    """Of each set for each series. The sets that suit many series become likelier for all."""
    prior = np.ones((len(log_likelihoods), 1))
    for _ in range(_ROUNDS if log_likelihoods.shape[1] >= _ENOUGH_TO_POOL else 1):
        weights = softmax((log_likelihoods + np.log(prior)).T).T
        prior = weights.sum(axis=1, keepdims=True) + _PRIOR_FLOOR
    return weights


class Backtest(NamedTuple):
    """For each series. An error is a MASE: in units of the usual change from a year before."""

    error: Floats
    error_of_last_year: Floats
    coverage: Floats


def backtest(
    years: Floats, values: Floats, horizon: int, sizes: Floats | None = None, sets: int = _SETS
) -> Backtest | None:
    """Forecasts the last points from those before. None without well over a year before them."""
    known = len(years) - horizon
    year_before = np.abs(years[:, None] - 1 - years).argmin(axis=1)
    step = np.median(np.diff(years))
    paired = np.abs(years - 1 - years[year_before]) < step / 2
    tested = paired & (np.arange(len(years)) >= known) & (year_before < known)
    if known < LEAST_POINTS or paired[:known].sum() < 3 or not tested.any():
        return None
    changes = np.abs(values - values[year_before])
    usual = changes[:known][paired[:known]].mean(axis=0)
    usual = np.where(usual > 0, usual, np.nan)
    before = None if sizes is None else sizes[:known]
    median, low, high = forecast(years[:known], values[:known], years[known:], before, sets)
    actual = values[known:]
    return Backtest(
        np.abs(median - actual)[tested[known:]].mean(axis=0) / usual,
        changes[tested].mean(axis=0) / usual,
        ((low <= actual) & (actual <= high)).mean(axis=0),
    )
