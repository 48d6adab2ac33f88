"""Walks through a city's windows, and says when each rise or fade began and ended."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy import special

from stylestream.arrays import Floats
from stylestream.trends.baseline import Baseline, Verdict
from stylestream.windows import Period, Window

Direction = Literal["rising", "fading"]

LEAST_VOICES = 20  # in a window that is judged, or counts as history
LEAST_HISTORY = 2  # windows
FEW_PHOTOGRAPHERS = 10  # in a feed with fewer, each photo is a voice
NOVEL_VOICES, NOVEL_DAYS = 10, 3
_LEAST_DAYS = 3  # of an unfinished window: before that, a crowd looks like a rise
_UNFINISHED_DOUBT = 0.05  # times the usual, since such a window is looked at again and again
_OVER_BELOW = 0.2
_MONTHS = {Period.WEEK: 7 / 30.4, Period.MONTH: 1, Period.QUARTER: 3, Period.YEAR: 12}


class Counted(NamedTuple):
    window: Window
    counts: Floats  # steadied voices, for each subject
    days: int  # that have photos
    unfinished: bool = False


@dataclass
class Change:
    subject: int
    direction: Direction
    window: Window  # in which it became clear
    probability: float
    expected: float
    share: float
    interval: tuple[float, float]  # 95%, of the share
    season_known: bool
    over_in: Window | None = None


class Watch:
    """A change is judged by its window and those before, and never by a later one."""

    def __init__(
        self,
        subjects: int,
        period: Period,
        confidence: float,
        least_factor: float,
        standing: Collection[tuple[int, str, Window]] = (),
    ) -> None:
        """What is `standing` was raised before, and is not held to an unfinished window's bar."""
        self._standing = standing
        self._baseline = Baseline(subjects, _MONTHS[period], least_factor)
        self._confidence = confidence
        self._at: Window | None = None
        self._history: list[date] = []
        self._open: dict[tuple[int, Direction], Change] = {}

    def follow(self, windows: Iterable[Counted]) -> list[Change]:
        return [change for counted in windows for change in self.take(counted)]

    def take(self, counted: Counted) -> list[Change]:
        """The changes that begin in this window. Earlier ones that end in it are marked."""
        if not counted.counts.any():
            return []
        begun = []
        if verdict := self._verdict(counted):
            for (subject, direction), change in list(self._open.items()):
                if not counted.unfinished and getattr(verdict, direction)[subject] < _OVER_BELOW:
                    change.over_in = counted.window
                    del self._open[subject, direction]
            begun = self._begun(counted, verdict)
            self._open |= {(change.subject, change.direction): change for change in begun}
        self._baseline.learn(counted.counts)
        if counted.counts.sum() >= LEAST_VOICES:
            self._history.append(counted.window.start)
        return begun

    def glance(self, counted: Counted) -> list[Change]:
        """What `take` would find, with nothing learned: for a window that is still filling."""
        verdict = self._verdict(counted)
        return self._begun(counted, verdict) if verdict else []

    def _verdict(self, counted: Counted) -> Verdict | None:
        while self._at != counted.window:
            self._at = self._at.following if self._at else counted.window
            middle = self._at.start + (self._at.end - self._at.start) / 2
            self._baseline.advance(middle.timetuple().tm_yday / 365.25)
        thin = counted.counts.sum() < LEAST_VOICES or len(self._history) < LEAST_HISTORY
        if thin or (counted.unfinished and counted.days < _LEAST_DAYS):
            return None
        return self._baseline.judge(counted.counts, self._knows_season_of(counted.window))

    def _knows_season_of(self, window: Window) -> bool:
        return (window.start - self._history[0]).days >= 364

    def _begun(self, counted: Counted, verdict: Verdict) -> list[Change]:
        doubt = (1 - self._confidence) * (_UNFINISHED_DOUBT if counted.unfinished else 1)
        total = counted.counts.sum()
        return [
            Change(
                subject,
                direction,
                counted.window,
                float(getattr(verdict, direction)[subject]),
                float(verdict.expected[subject]),
                float(counted.counts[subject] / total),
                interval(counted.counts[subject], total),
                season_known=self._knows_season_of(counted.window),
            )
            for direction in get_args(Direction)
            for subject in np.flatnonzero(getattr(verdict, direction) >= self._confidence).tolist()
            if (subject, direction) not in self._open
            if (counted.counts[subject] > verdict.expected[subject] * total)
            == (direction == "rising")
            if getattr(verdict, direction)[subject] >= 1 - doubt
            or (subject, direction, counted.window) in self._standing
        ]


def interval(count: float, total: float) -> tuple[float, float]:
    """Jeffreys' 95% interval of a share."""
    low, high = special.betaincinv(count + 0.5, total - count + 0.5, [0.025, 0.975])
    return float(min(low, count / total)), float(max(high, count / total))
