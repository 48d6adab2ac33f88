"""The styles' probabilities of the outfits that a question selects, by brand or by city."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pandas import DataFrame
from scipy import special

from stylestream.analysis.answers import THIN_OUTFITS, TooLittleError, listed
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.errors import UserError
from stylestream.store.origin import stored_origin
from stylestream.vision.heads import STYLES

SPORTIVE_FROM = 0.2  # the sporty probability, where the manifest does not say: a fifth is no lean
# A label becomes a column, beside these.
_COLUMNS = {"who", "season", "first", "second", "type", "outfits", "sportive", "told", "sums"}
_COLUMNS |= {"brand", "city", "x", "y", "cluster", "thin", "below"}


@dataclass
class Wardrobes:
    store: Store
    asked: Question
    any_labels: bool = False  # the user's own, if the store's heads have them, in place of the five

    @cached_property
    def _own_labels(self) -> list[str]:
        def read() -> list[str]:
            origin = stored_origin(self.store.database, None)
            return origin.heads.own_labels.tolist() if origin else []

        return self.store.shared("own labels", read) if self.any_labels else []

    @cached_property
    def labels(self) -> list[str]:
        return [f"{one} (label)" if one in _COLUMNS else one for one in self._own_labels or STYLES]

    @property
    def _squares(self) -> list[str]:
        return [f"{label} squared" for label in self.labels]

    @cached_property
    def by(self) -> str:
        if self.asked.city and (self.asked.brand or self.asked.by == "brand"):
            raise UserError("runway photos have no city: choose cities or brands")
        if self.asked.brand and self.asked.by == "city":
            raise UserError("street photos have no brand: choose cities or brands")
        return self.asked.by or ("city" if self.asked.city else "brand")

    @property
    def threshold(self) -> float:
        return SPORTIVE_FROM if self.asked.threshold is None else self.asked.threshold

    @cached_property
    def selection(self) -> dict[str, Any]:
        asked, store = self.asked, self.store
        return {
            "streets": self.by == "city",
            "names": store.cities(asked.city) if self.by == "city" else store.brands(asked.brand),
            "seasons": store.seasons(asked),
            "first": asked.first,
            "end": asked.end,
            "sportive": asked.sportive,
            "threshold": self.threshold,
            "own": self._own_labels,
        }

    @property
    def what(self) -> str:
        """For a title."""
        kind = (
            f"{'sportive ' * self.asked.sportive}{'street' if self.by == 'city' else 'runway'} "
            "outfits"
        )
        names = self.selection["names"]
        return kind + (f" of {listed(names)}" if names else "") + self.asked.when

    def frame(self, query: str, **more: Any) -> DataFrame:
        if (frame := self.store.frame(query, **self.selection, **more)).empty:
            cure = "a manifest with the columns brand and season adds some" * (self.by == "brand")
            raise TooLittleError(f"there are no {self.what} with styles: {cure or 'add photos'}")
        return frame

    @cached_property
    def sums(self) -> DataFrame:
        """For each brand or city (`who`), season, first and second style, and type."""
        frame = self.frame("style_sums", labels=self.labels)
        sums = DataFrame(frame.pop("sums").tolist(), columns=[*self.labels, *self._squares])
        frame = frame.join(sums)
        # A brand that a manifest spells in two ways is one.
        frame["who"] = frame.groupby(frame["who"].str.casefold())["who"].transform("min")
        return frame

    def means(self, *keys: str) -> tuple[DataFrame, DataFrame]:
        """The mean of each style with the number of `outfits`, and those means' variances."""
        sums = self.sums.groupby(list(keys))[["outfits", *self.labels, *self._squares]].sum()
        count, plain = sums["outfits"].to_numpy()[:, None], sums[self.labels]
        squares = sums[self._squares]
        scatter = squares.to_numpy() - plain**2 / count
        # Three outfits' worth of the overall spread steadies that of a small group.
        overall = squares.sum().to_numpy() / count.sum() - (plain.sum() / count.sum()) ** 2
        variances = (scatter + 3 * overall).clip(lower=0) / (count + 2) / count
        return (plain / count).assign(outfits=sums["outfits"]), variances


def with_intervals(means: DataFrame, variances: DataFrame) -> DataFrame:
    """A row for each group and style."""
    share = means[variances.columns].rename_axis(columns="style").stack().rename("share")
    frame = share.reset_index().assign(
        outfits=means["outfits"].to_numpy().repeat(variances.shape[1])
    )
    reach = special.stdtrit(frame["outfits"] + 2, 0.975) * np.sqrt(variances.to_numpy().ravel())
    frame.insert(frame.shape[1] - 1, "low", (frame["share"] - reach).clip(lower=0))
    frame.insert(frame.shape[1] - 1, "high", (frame["share"] + reach).clip(upper=1))
    return frame.assign(thin=frame["outfits"] < THIN_OUTFITS)
