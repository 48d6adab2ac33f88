"""Sportive outfits, hybrid styles and seasons on the runway."""

import numpy as np
import pandas as pd
from pandas import DataFrame

from stylestream.analysis.answers import THIN_OUTFITS, TooLittleError, answer, share_columns
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.analysis.wardrobes import Wardrobes, with_intervals
from stylestream.seasons import season_start


def sportive(store: Store, asked: Question) -> DataFrame:
    wardrobes = Wardrobes(store, asked)
    sums = wardrobes.sums
    brands = sums.groupby("who")
    frame = brands[["outfits", "sportive"]].sum().assign(seasons=brands["season"].nunique())
    with_some = sums[sums["sportive"] > 0].groupby("who")["season"].nunique()
    frame["sportive_seasons"] = with_some.reindex(frame.index, fill_value=0)
    frame = frame.assign(
        **share_columns(frame["sportive"], frame["outfits"]), thin=frame["outfits"] < THIN_OUTFITS
    )
    guessed = int(sums["outfits"].sum() - sums["told"].sum())
    rule = (
        f"The manifest does not say for {guessed} outfits: they are sportive from "
        f"a sporty probability of {wardrobes.threshold:g}."
    )
    ranked = frame.rename_axis("brand").reset_index().sort_values("share", ascending=False)
    return answer(ranked, f"The sportive share of {wardrobes.what}", rule * bool(guessed))


def dependency(store: Store, asked: Question) -> DataFrame:
    wardrobes = Wardrobes(store, asked, any_labels=True)
    pairs = pd.MultiIndex.from_product([wardrobes.labels] * 2, names=["first", "second"])
    counts = (
        wardrobes.sums.groupby(["first", "second"])["outfits"].sum().reindex(pairs, fill_value=0)
    )
    frame = counts.reset_index()
    frame["of"] = frame.groupby("first")["outfits"].transform("sum")
    frame = frame[(frame["first"] != frame["second"]) & (frame["of"] > 0)]
    frame = frame.assign(
        **share_columns(frame["outfits"], frame["of"]), thin=frame["of"] < THIN_OUTFITS
    )
    title = f"The second style, given the first, of {wardrobes.what}"
    return answer(frame, title, labels=wardrobes.labels)


def seasons(store: Store, asked: Question) -> DataFrame:
    wardrobes = Wardrobes(store, asked, any_labels=True)
    frame = _in_calendar_order(with_intervals(*wardrobes.means("season")))
    return answer(frame, f"The style mix of {wardrobes.what}, by season")


def clusters(store: Store, asked: Question) -> DataFrame:
    """Of the series of mean probabilities over the seasons."""
    from stylestream.trends import positioning

    wardrobes, of = Wardrobes(store, asked, any_labels=True), asked.of or "styles"
    means, variances = wardrobes.means(*(["who"] if of == "brands" else []), "season")
    frame = _in_calendar_order(with_intervals(means, variances))
    points = means[wardrobes.labels]
    if of == "brands":  # a season that a brand lacks is its own mean, and proves nothing
        points, variances = points.unstack(), variances.unstack().fillna(1)
        own = points.T.groupby(level=0).transform("mean").T
        points = points.fillna(own)
    elif of == "styles":
        points, variances = points.T, variances.T
    if frame["season"].nunique() < 2 or len(points) < 2:
        raise TooLittleError(f"this takes two seasons{' and two brands' * (of == 'brands')}")
    labels = positioning.clusters(points.to_numpy(), variances.to_numpy())
    member = of.removesuffix("s")
    frame = frame.rename(columns={"who": "brand"})
    frame.insert(
        0, "cluster", frame[member].map(dict(zip(points.index, labels.tolist(), strict=True)))
    )
    notes = [
        f"Cluster {one}: {', '.join(frame[member][frame['cluster'] == one].unique())}."
        for one in np.unique(labels)
    ]
    if len(notes) == 1:
        notes = [f"The {of} differ by no more than chance, so they are one cluster."]
    return answer(
        frame, f"{of.capitalize()} that move alike, in {wardrobes.what}", *notes, member=member
    )


def _in_calendar_order(frame: DataFrame) -> DataFrame:
    return frame.sort_values("season", key=lambda column: column.map(season_start), kind="stable")
