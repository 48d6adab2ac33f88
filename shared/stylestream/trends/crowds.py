"""From a window's voices, day by day, to counts that no single day can carry."""

from typing import NamedTuple

import numpy as np
from scipy import special

from stylestream.arrays import Floats

_CHANCE = 1e-5  # of a day's count, at the rate of the other days, below which it is a burst
_SUSPECT_DAYS = 0.12  # this share of the days, the fullest, is left out of the first estimate
_HEAVIEST_DAY = 3  # times the median day


class Burst(NamedTuple):
    day: int
    subject: int
    voices: float
    expected: float


class Steadied(NamedTuple):
    counts: Floats  # about as certain as Poisson counts of this size
    bursts: list[Burst]


def steady(daily: Floats) -> Steadied:
    """`daily` is (days, subjects), and has no empty day. A shoot or a crowd is a burst."""
    days = len(daily)
    if days < 2:
        return Steadied(daily.sum(axis=0), [])
    totals = daily.sum(axis=1, keepdims=True)
    # What else a day shows tells how much was photographed. The subject itself must not.
    exposure = totals - daily + np.median(daily, axis=0) + 1
    ranks = np.argsort(np.argsort(-daily / exposure, axis=0, kind="stable"), axis=0)
    burst = ranks < np.ceil(days * _SUSPECT_DAYS)
    for _ in range(2):
        seen, watched = (np.sum(one, axis=0, where=~burst) for one in (daily, exposure))
        chance = special.betainc(daily.clip(1e-9), seen + 1, exposure / (exposure + watched))
        burst &= chance < _CHANCE
    expected = exposure * seen / watched
    calm = np.where(burst, expected, daily)

    totals = calm.sum(axis=1, keepdims=True).clip(1e-9)
    weights = (_HEAVIEST_DAY * max(float(np.median(totals)), 1) / totals).clip(max=1)
    bursts = [
        Burst(day, subject, float(daily[day, subject]), float(expected[day, subject]))
        for day, subject in np.argwhere(burst).tolist()
    ]
    return Steadied((calm * weights).sum(axis=0) / _clumping(calm), bursts)


def _clumping(daily: Floats) -> float:
    """How many photos make one independent sighting: Pearson's dispersion between the days."""
    counts = daily.sum(axis=0)
    present = daily[:, counts >= 1]
    expected = np.outer(present.sum(axis=1), counts[counts >= 1]) / max(present.sum(), 1)
    freedom = max((len(daily) - 1) * (present.shape[1] - 1), 1)
    return max(float((np.square(present - expected) / expected.clip(1e-9)).sum()) / freedom, 1)
