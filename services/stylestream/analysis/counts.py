"""The street histograms that a question selects, as matrices."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pandas import DataFrame

from stylestream.analysis.answers import THIN_SIGHTINGS, TooLittleError, listed
from stylestream.analysis.question import FIRST_DAY, LAST_DAY, Question
from stylestream.analysis.store import Store
from stylestream.arrays import Floats
from stylestream.codebook.naming import style_word
from stylestream.errors import UnknownError
from stylestream.store.names import matching_name
from stylestream.windows import Period, Window

Level = Literal["codeword", "family"]
_SIGHTINGS_A_CODEWORD = 5  # with fewer, families say more


class Style(NamedTuple):
    level: Literal["codeword", "family", "label"]
    id: int | str
    name: str

    @property
    def key(self) -> str:
        """As the option `style` takes it."""
        return f"family:{self.id}" if self.level == "family" else str(self.id)


class Counts(NamedTuple):
    """`rows` has the city, window_start, provisional, total and all_voices of each matrix row.

    A voice is a photographer in a window, so that a shoot counts once. In a window whose
    photographers are few or unnamed, it is a sighting.
    """

    rows: DataFrame
    styles: list[Style]
    sightings: Floats
    voices: Floats

    @property
    def shares(self) -> Floats:
        return np.asarray(self.voices / self.rows["all_voices"].to_numpy()[:, None])


@dataclass
class Streets:
    store: Store
    asked: Question

    @cached_property
    def book(self) -> int:
        return self.store.codebook(self.asked)

    @cached_property
    def named_cities(self) -> list[str]:
        return self.store.cities(self.asked.city)

    @cached_property
    def codewords(self) -> DataFrame:
        query = "SELECT * FROM codewords WHERE codebook = {book:UInt32} ORDER BY codeword"
        return self.store.shared(
            ("codewords", self.book), lambda: self.store.sql(query, book=self.book)
        )

    @property
    def is_imported(self) -> bool:
        return bool(self.codewords["family"].isna().all())

    @property
    def where(self) -> str:
        return f" in {listed(self.named_cities)}" if self.named_cities else ""

    @cached_property
    def period(self) -> Period:
        """Unless it is asked for: the shortest from a month up whose windows are not thin."""
        if self.asked.period:
            return self.asked.period
        asked = self.selection()
        sizes = self.store.shared(("periods", asked), lambda: self.store.frame("periods", **asked))
        several = sizes[sizes["windows"] > 1]
        enough = several[several["usual"] >= THIN_SIGHTINGS / 2]["period"].tolist()
        periods = [one for one in Period if one in (enough or several["period"].tolist())]
        return periods[0 if enough else -1] if periods else Period.MONTH

    def level_for(self, sightings: float) -> Level:
        if self.is_imported:
            if self.asked.level == "family":
                raise UnknownError("an imported codebook has no families")
            return "codeword"
        thin = sightings < _SIGHTINGS_A_CODEWORD * len(self.codewords)
        return self.asked.level or ("family" if thin else "codeword")

    def styles(self, level: Level) -> list[Style]:
        return self.store.shared(("styles", self.book, level), lambda: self._styles(level))

    def _styles(self, level: Level) -> list[Style]:
        names = self.codewords[
            ["codeword", "name"] if level == "codeword" else ["family", "family_name"]
        ]
        pairs = names.dropna().drop_duplicates(level).sort_values(level).itertuples(index=False)
        return [Style(level, int(number), name) for number, name in pairs]

    def style_named(self, written: str, labels: Sequence[str]) -> Style:
        known = [Style("label", label, style_word(label)) for label in labels]
        known += self.styles("codeword") + self.styles("family")
        key = written.strip().lower().removeprefix("codeword:").replace("family ", "family:")
        by_key = next((one for one in known if one.key == key), None)
        name = None if by_key else matching_name(written, [one.name for one in known])
        if style := by_key or next((one for one in known if one.name == name), None):
            return style
        cure = "give a codeword, family:ID or a name from `stylestream analyze common`"
        raise UnknownError(f"there is no style {written!r}: {cure}")

    def selection(self, every_city: bool = False) -> dict[str, object]:
        cities = [] if every_city else self.named_cities
        return {
            "book": self.book,
            "cities": cities,
            "first": self.asked.first,
            "end": self.asked.end,
        }

    def by_window(
        self, level: Level, period: Period, only: Style | None = None, **instead: object
    ) -> Counts:
        """Each window that the dates touch, whole."""
        asked = self.selection() | {"period": period.value, "pooled": False} | instead
        return self._counts("counts", level, only, asked)

    def by_city(self, level: Level, every_city: bool = False, only: Style | None = None) -> Counts:
        first, end = self.asked.first, self.asked.end
        fitting = (one for one in (Period.MONTH, Period.WEEK) if _are_edges(one, first, end))
        period = next(fitting, None)
        asked = self.selection(every_city) | {"period": period and period.value, "pooled": True}
        return self._counts("counts" if period else "counts_by_day", level, only, asked)

    def _counts(
        self, query: str, level: Level, only: Style | None, asked: dict[str, object]
    ) -> Counts:
        key = query, level, only, asked
        return self.store.shared(key, lambda: self._read_counts(*key))

    def _read_counts(
        self, query: str, level: Level, only: Style | None, asked: dict[str, object]
    ) -> Counts:
        styles = [only] if only else self.styles(level)
        rows = self.store.frame(
            query, family=level == "family", only=only.id if only else -1, **asked
        )
        if rows.empty:
            raise TooLittleError(f"there are no outfits{self.where}{self.asked.when}")
        ids = np.array([one.id for one in styles])
        sightings, voices = np.zeros((2, len(rows), len(ids)))
        for row, (subjects, counts, heard) in enumerate(rows.pop("bins")):
            columns = np.searchsorted(ids, subjects)
            sightings[row, columns], voices[row, columns] = counts, heard
        return Counts(rows, styles, sightings, voices)


def _are_edges(period: Period, *days: date) -> bool:
    return all(day in (FIRST_DAY, LAST_DAY, Window.holding(day, period).start) for day in days)


def style_columns(styles: Sequence[Style]) -> dict[str, list[str]]:
    return {"style": [one.key for one in styles], "name": [one.name for one in styles]}
