"""What each subject's own past predicts, and how likely it is to have just left that course.

A subject's log share is a wandering level, plus a yearly season, plus noise, seen through Poisson
counts. Nobody knows beforehand how strong those are, so a Kalman filter runs for each of several
temperaments. Each is weighed by how well it has predicted that subject, and all the others. Every
filter also follows the rival stories that the level jumped in one of the last few windows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from stylestream.arrays import Floats, softmax

# Standard deviations of the log share: of each yearly harmonic, and the prior weight of that shape.
_SEASONS = (
    ((), 0.3),
    ((0.25,), 0.2),
    ((0.6,), 0.25),
    ((0.4, 0.25, 0.2, 0.15, 0.1, 0.1), 0.25),
)
# Of a month's drift, of one window's noise, and the prior weight of that pair.
_DRIFTS, _NOISES, _UNREST_WEIGHTS = np.array(
    [(0.03, 0.02, 0.4), (0.08, 0.05, 0.3), (0.2, 0.2, 0.3)]
).T[..., None]
_FIRST_LEVEL = 1.5
_JUMP, _JUMP_GROWTH = 0.9, 0.3  # in its first window, and in each later one
_MOMENTUM = 0.7  # of a jump's first step, that follows in the second
# Among all subjects together, which allows for the number of tests. The rate is then learned.
_JUMPS_A_MONTH = 1.0
_MOST_JUMPS = 0.01  # a month, for one subject
_MOST_EXCESS = 20
_FIRST_YEAR_ODDS = 90  # a style that rises for the first time is news, even if it may return
_PRIOR_SUBJECTS = 2  # the prior weights count as much as this many subjects
_STORIES = 4  # no jump, and a jump in this window, the one before or the one before that
_JUMP_AT, _LEVEL_AT = 0, 1
_ALL = (0, 1, 2)  # the axes of season, story and unrest


class Verdict(NamedTuple):
    """For each subject."""

    rising: Floats  # the probability that the share has jumped up by the least factor or more
    fading: Floats
    expected: Floats  # if it has jumped, the share that it would have had without


@dataclass
class _Filters:
    """One shape of season. The leading axes are story, unrest and subject."""

    means: Floats
    covariances: Floats

    @classmethod
    def starting(cls, harmonics: tuple[float, ...], subjects: int) -> "_Filters":
        spreads = np.array([0, _FIRST_LEVEL, *np.repeat(harmonics, 2)])
        means = np.zeros((_STORIES, len(_DRIFTS), subjects, len(spreads)))
        means[..., _LEVEL_AT] = -np.log(subjects) - 0.5
        return cls(means, np.tile(np.diag(spreads**2), (*means.shape[:3], 1, 1)))

    def reading(self, year: float) -> Floats:
        """What the state is multiplied with to give the log share."""
        angles = 2 * np.pi * year * np.arange(1, self.means.shape[-1] // 2)
        return np.concatenate([[1, 1], np.column_stack([np.cos(angles), np.sin(angles)]).ravel()])

    def age(self, oldest_share: Floats, months: float) -> None:
        """The oldest jump becomes part of the level, and a new one branches off."""
        means, covariances = self.means, self.covariances
        old_mean, old = means[-1], covariances[-1]
        for values in (old_mean, old, old.swapaxes(-1, -2)):
            values[..., _LEVEL_AT] += values[..., _JUMP_AT]
            values[..., _JUMP_AT] = 0
        share, apart = oldest_share[..., None], old_mean - means[0]
        between = ((1 - share) * apart)[..., None] * apart[..., None, :]
        covariances[0] += share[..., None] * (old - covariances[0] + between)
        means[0] += share * apart
        for story in range(_STORIES - 1, 0, -1):
            means[story], covariances[story] = means[story - 1], covariances[story - 1]
        covariances[..., _LEVEL_AT, _LEVEL_AT] += _DRIFTS**2 * months
        covariances[1, ..., _JUMP_AT, _JUMP_AT] = _JUMP**2
        for values in (means[2], covariances[2], covariances[2].swapaxes(-1, -2)):
            values[..., _JUMP_AT] *= 1 + _MOMENTUM
        covariances[2:, ..., _JUMP_AT, _JUMP_AT] += _JUMP_GROWTH**2 * months


class _Update(NamedTuple):
    log_likelihood: Floats
    shift: Floats  # of the log share's mean, over its variance
    shrink: Floats  # of its variance, over the square of it


def _observe(mean: Floats, variance: Floats, counts: Floats, total: float) -> _Update:
    """Laplace's approximation of a Poisson count whose log rate is normal."""
    log_total = np.log(total)
    pull = special.wrightomega(np.log(variance) + log_total + mean + variance * counts)
    moved, rate = variance * counts - pull, pull / variance
    likelihood = counts * (mean + moved) - rate - moved**2 / (2 * variance) - np.log1p(pull) / 2
    skew = rate * (variance / (1 + pull)) ** 2 / 2  # the mean lies below the mode
    return _Update(likelihood, (moved - skew) / variance, rate / (1 + pull))


class Baseline:
    """Takes the windows in order: `advance`, `judge` as often as wanted, then `learn`."""

    def __init__(self, subjects: int, months_a_window: float, least_factor: float) -> None:
        self._months = months_a_window
        self._least_jump = np.log(least_factor)
        self._hazard = min(_JUMPS_A_MONTH / subjects, _MOST_JUMPS) * months_a_window
        self._filters = [_Filters.starting(harmonics, subjects) for harmonics, _ in _SEASONS]
        self._prior = np.array([weight for _, weight in _SEASONS])[:, None, None, None]
        self._prior = self._prior * _UNREST_WEIGHTS
        self._temperaments = self._prior
        self._evidence = np.full((len(_SEASONS), _STORIES, len(_DRIFTS), subjects), -1e3)
        self._evidence[:, 0] = 0

    def advance(self, year: float) -> None:
        """To the next window, whose middle is at this fraction of a year."""
        evidence = self._evidence
        joined = np.logaddexp(evidence[:, 0], evidence[:, -1])
        for filters, share in zip(self._filters, np.exp(evidence[:, -1] - joined), strict=True):
            filters.age(share, self._months)
        evidence[:, 2:] = evidence[:, 1:-1].copy()
        evidence[:, 0], evidence[:, 1] = joined, joined + np.log(self._hazard)

        readings = [(one, one.reading(year)) for one in self._filters]
        self._gains = [one.covariances @ reading for one, reading in readings]
        self._mean = np.stack([one.means @ reading for one, reading in readings])
        spread = [gain @ reading for gain, (_, reading) in zip(self._gains, readings, strict=True)]
        self._variance = np.stack(spread) + _NOISES**2

    def judge(self, counts: Floats, seasons_known: bool) -> Verdict:
        """By the window's counts so far. It changes nothing.

        Until a year has passed, a rise may always be a season. It then counts if it is no mere
        noise or drift, unless a season explains it far better.
        """
        update = _observe(self._mean, self._variance, counts, counts.sum())
        scores = self._evidence + update.log_likelihood + np.log(self._temperaments)
        scores[:, 1:] += np.log(self._excess_of_jumps(_weights(scores)))
        gain = np.stack([one[..., _JUMP_AT] for one in self._gains])
        before = np.stack([one.means[..., _JUMP_AT] for one in self._filters])
        variance = np.stack([one.covariances[..., _JUMP_AT, _JUMP_AT] for one in self._filters])
        jump = before + gain * update.shift
        spread = np.sqrt((variance - gain**2 * update.shrink).clip(1e-12))
        weights, plain = _weights(scores), _weights(scores[:1])

        def probability(sign: int) -> Floats:
            large = special.ndtr((sign * jump - self._least_jump) / spread)
            found = (weights * large).sum(axis=_ALL)
            if not seasons_known:
                lenient = found * _FIRST_YEAR_ODDS / (1 + found * (_FIRST_YEAR_ODDS - 1))
                found = np.minimum(lenient, (plain * large[:1]).sum(axis=_ALL))
            return np.asarray(found)

        without_jump = self._mean + self._variance * update.shift - jump
        jumped = _weights(scores[:, 1:])
        expected = np.exp((jumped * without_jump[:, 1:]).sum(axis=_ALL).clip(max=0))
        return Verdict(probability(1), probability(-1), expected)

    def _excess_of_jumps(self, weights: Floats) -> float:
        """Where many subjects jump just now, each single jump is the more credible."""
        jumped, excess = weights[:, 1:].sum(axis=_ALL), 1.0
        usual = self._hazard * (_STORIES - 1) * len(jumped)
        for _ in range(20):
            found = (excess * jumped / (1 + (excess - 1) * jumped)).sum()
            excess = min((found + 1) / (usual + 1), _MOST_EXCESS)
        return excess

    def learn(self, counts: Floats) -> None:
        update = _observe(self._mean, self._variance, counts, counts.sum())
        for filters, gain, shift, shrink in zip(
            self._filters, self._gains, update.shift, update.shrink, strict=True
        ):
            filters.means += gain * shift[..., None]
            filters.covariances -= (gain * shrink[..., None])[..., None] * gain[..., None, :]
        self._evidence += update.log_likelihood
        self._evidence -= self._evidence.max(axis=_ALL)
        likelihoods = np.exp(self._evidence).sum(axis=1, keepdims=True)
        for _ in range(10):  # expectation maximisation, of how common each temperament is
            shares = likelihoods * self._temperaments
            subjects = (shares / shares.sum(axis=_ALL)).sum(axis=-1, keepdims=True)
            self._temperaments = subjects + _PRIOR_SUBJECTS * self._prior


def _weights(scores: Floats) -> Floats:
    return softmax(scores.reshape(-1, scores.shape[-1]).T).T.reshape(scores.shape)
