"""All that one city's windows show under one codebook. It reads and writes nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from stylestream.alerter.voices import Level, Voices
from stylestream.alerts import Alert, Kind
from stylestream.arrays import Floats
from stylestream.codebook.codewords import Codebook, Codeword
from stylestream.codebook.naming import style_word
from stylestream.trends import changes
from stylestream.trends.changes import Change, Counted, Watch, interval
from stylestream.windows import Window

_LEAST_CROWD = 10  # voices
_ARRIVED = 0.7
_NAMED_FOR_IT = 3  # a codeword with a style in its name is the better example of it


@dataclass
class Findings:
    city: str
    codebook: Codebook
    style_names: Sequence[str]
    windows: dict[Window, dict[int, Voices]]  # in order
    today: date  # in the city

    def all(self, confidence: float, least_rise: float, standing: Collection[Alert]) -> list[Alert]:
        found = [*self._novel(), *self._events()]
        for level in Level:
            names = self._names[level]
            counted = [one for window in self.windows if (one := self._counted(window, level))]
            if len(names) > 1 and len(counted) > changes.LEAST_HISTORY:
                index = {subject: at for at, subject in enumerate(names)}
                held = {
                    (index.get(one.subject, -1), one.kind, one.window)
                    for one in standing
                    if one.level == level.name.lower()
                }
                watch = Watch(len(names), counted[0].window.period, confidence, least_rise, held)
                found += [self._of_change(level, one, counted[-1]) for one in watch.follow(counted)]
        return found

    def shortfall(self) -> str:
        """Why the latest window cannot be judged; empty if it can."""
        enough = [one for one in self.windows if self._counted(one, Level.CODEWORD)]
        needed, last = changes.LEAST_HISTORY + 1, next(reversed(self.windows))
        if len(enough) < needed:
            return (
                f"it takes {needed} {last.period}s with {changes.LEAST_VOICES} voices each, "
                f"and there are {len(enough)}"
            )
        if last not in enough:
            return f"the {last.period} from {last.start} has under {changes.LEAST_VOICES} voices"
        return ""

    @cached_property
    def _codewords(self) -> dict[int, Codeword]:
        return {codeword.id: codeword for codeword in self.codebook.codewords}

    @cached_property
    def _names(self) -> dict[Level, dict[int, str]]:
        codewords = self.codebook.codewords
        return {
            Level.CODEWORD: {one.id: one.name for one in codewords},
            Level.FAMILY: {
                one.family: one.family_name for one in codewords if one.family is not None
            },
            Level.STYLE: dict(enumerate(map(style_word, self.style_names))),
        }

    def _counts(self, window: Window, level: Level) -> Floats:
        voices = self.windows[window].get(level)
        counts = dict(zip(voices.subjects, voices.steadied, strict=True)) if voices else {}
        return np.array([counts.get(subject, 0.0) for subject in self._names[level]])

    @cached_property
    def _still_arriving(self) -> Window | None:
        """The last window, if it has far fewer days than the one before, as in a backfill."""
        days = {w: of[Level.CODEWORD].all_days for w, of in self.windows.items() if of}
        if len(days) < 2:
            return None
        *_, before, last = days
        return last if days[last] < _ARRIVED * days[before] else None

    def _counted(self, window: Window, level: Level) -> Counted | None:
        voices = self.windows[window].get(level)
        if not voices or sum(voices.steadied) < changes.LEAST_VOICES:
            return None
        unfinished = self.today < window.end or window == self._still_arriving
        return Counted(window, self._counts(window, level), voices.all_days, unfinished)

    def _alert(
        self, kind: Kind, window: Window, codeword: Codeword, over: bool, **figures: Any
    ) -> Alert:
        about: dict[str, Any] = {
            "level": "codeword",
            "subject": codeword.id,
            "name": codeword.name,
        } | figures
        voices = self.windows[window][Level[about["level"].upper()]]
        named = dict(zip(voices.subjects, voices.photographers, strict=True))
        return Alert(
            city=self.city,
            period=window.period,
            window_start=window.start,
            kind=kind,
            state="resolved" if over else "firing",
            codebook=self.codebook.version,
            codeword=codeword.id,
            family=codeword.family,
            photographers=named.get(about["subject"], 0),
            **about,
        )

    def _of_change(self, level: Level, change: Change, last: Counted) -> Alert:
        subject, name = list(self._names[level].items())[change.subject]
        return self._alert(
            change.direction,
            change.window,
            self._mover(level, subject, change),
            over=bool(change.over_in) or not last.window.is_recent(self.today),
            level=level.name.lower(),
            subject=subject,
            name=name,
            expected_share=change.expected,
            share=change.share,
            share_low=change.interval[0],
            share_high=change.interval[1],
            probability=change.probability,
            season_known=change.season_known,
        )

    def _mover(self, level: Level, subject: int, change: Change) -> Codeword:
        """A style's examples come from a codeword: no street photo is picked by its own score."""
        if level is Level.CODEWORD:
            return self._codewords[subject]
        past = [one for one in self.windows if one.start < change.window.start][-3:]
        before = sum(self._counts(one, Level.CODEWORD) for one in past) + np.zeros(1)
        now = self._counts(change.window, Level.CODEWORD)
        moved = now / now.sum() - before / max(before.sum(), 1)
        moved *= 1 if change.direction == "rising" else -1
        word, codewords = self._names[level][subject], self.codebook.codewords
        if level is Level.FAMILY:
            moved += [2 * (one.family == subject) for one in codewords]
        else:
            moved *= [_NAMED_FOR_IT if word in one.name else 1 for one in codewords]
        return codewords[int(moved.argmax())]

    def _novel(self) -> Iterator[Alert]:
        """In the window by which enough of the city's voices, on enough days, have shown it."""
        for codeword in (one for one in self.codebook.codewords if one.found_at):
            heard = days = 0
            for window, levels in self.windows.items():
                if (voices := levels.get(Level.CODEWORD)) and codeword.id in voices.subjects:
                    at, total = voices.subjects.index(codeword.id), sum(voices.voices)
                    heard, days = heard + voices.voices[at], days + voices.days[at]
                    if heard >= changes.NOVEL_VOICES and days >= changes.NOVEL_DAYS:
                        over = not window.is_recent(self.today)
                        shares = _shares(voices.voices[at], total, 0)
                        yield self._alert("novel", window, codeword, over, **shares)
                        break

    def _events(self) -> Iterator[Alert]:
        for window, levels in self.windows.items():
            voices = levels.get(Level.CODEWORD)
            largest = sorted(voices.bursts, key=lambda one: one.voices) if voices else []
            for day, subject, count, expected in {one.subject: one for one in largest}.values():
                if voices and count >= _LEAST_CROWD and subject in self._codewords:
                    codeword, when = self._codewords[subject], window.start + timedelta(day)
                    message = (
                        f"{self.city}, {when}: {count:.0f} voices showed {codeword.name} in one "
                        f"day, against {expected:.0f} expected. A crowd or a shoot is no trend."
                    )
                    shares = _shares(count, sum(voices.voices), expected)
                    yield self._alert("event", window, codeword, True, message=message, **shares)


def _shares(count: float, total: float, expected: float) -> dict[str, float]:
    low, high = interval(count, total)
    names = "expected_share", "share", "share_low", "share_high"
    return dict(zip(names, (expected / total, count / total, low, high), strict=True))
