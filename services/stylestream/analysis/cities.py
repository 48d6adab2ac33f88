"""Cities compared by their whole histograms."""

import numpy as np
import pandas as pd
from pandas import DataFrame

from stylestream.analysis.answers import (
    THIN_SIGHTINGS,
    TooLittleError,
    answer,
    beyond_chance,
    difference_score,
    share_columns,
)
from stylestream.analysis.counts import Counts, Streets, style_columns
from stylestream.analysis.outfits import typical_outfits
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store

_PAPERS_THRESHOLD = 0.2
_MOST_CITIES = 40
_LEAST_SIGHTINGS = 10
_LEAST_LIFT = 1.25
_TOP = 5


def similarity(store: Store, asked: Question) -> DataFrame:
    """The correlation of two cities' codeword vectors. For one city, with each other one."""
    streets = Streets(store, asked)
    alone = streets.named_cities if len(streets.named_cities) == 1 else []
    counts = streets.by_city("codeword", every_city=bool(alone))
    rows = counts.rows[(counts.rows["total"] >= _LEAST_SIGHTINGS) & (counts.shares.std(axis=1) > 0)]
    rows = rows.sort_values("total", ascending=False)
    rows = rows[(np.arange(len(rows)) < _MOST_CITIES) | rows["city"].isin(streets.named_cities)]
    if len(rows) < 2 or not set(alone) <= set(rows["city"]):
        raise TooLittleError(
            f"comparing takes two cities with {_LEAST_SIGHTINGS} outfits each{asked.when}"
        )
    cities, totals = rows["city"].to_numpy(), rows["total"].to_numpy()
    correlations = np.corrcoef(counts.shares[rows.index])
    one, other = np.triu_indices(len(rows), 1)
    if alone:
        other = np.flatnonzero(cities != alone[0])
        one = np.flatnonzero(cities == alone[0]).repeat(len(other))
    threshold = _PAPERS_THRESHOLD if asked.threshold is None else asked.threshold
    frame = DataFrame(
        {"city": cities[one], "other": cities[other], "similarity": correlations[one, other]}
    )
    frame["linked"] = frame["similarity"] >= threshold
    frame["thin"] = np.minimum(totals[one], totals[other]) < max(THIN_SIGHTINGS, len(counts.styles))
    title = f"Cities that dress like {alone[0]}" if alone else "Which cities dress alike"
    notes = [f"Cities are linked at a correlation of {threshold:g} or more."] * (not alone)
    notes += ["No two are that alike."] * (not alone and not frame["linked"].any())
    notes += ["Few outfits make cities look less alike than they are."] * bool(frame["thin"].any())
    ranked = frame.sort_values("similarity", ascending=False)
    return answer(ranked, title + asked.when, *notes, _left_out(len(counts.rows) - len(rows)))


def distinctive(store: Store, asked: Question) -> DataFrame:
    """The styles that are surely commoner in a city than in all others together."""
    streets = Streets(store, asked)
    counts = streets.by_city("codeword", every_city=True)
    rows = counts.rows.sort_values("total", ascending=False)
    named = streets.named_cities
    rows = rows[rows["city"].isin(named)] if named else rows.head(_MOST_CITIES)
    if len(counts.rows) < 2 or rows.empty:
        where = f"{streets.where} and in another city" if named else " in two cities"
        raise TooLittleError(f"this takes outfits{where}{asked.when}")
    if streets.level_for(rows["total"].median()) == "family":
        counts = streets.by_city("family", every_city=True)
    frames = []
    for city in rows["city"]:
        frame = _against_the_rest(counts, city).head(asked.top or _TOP)
        styles = [counts.styles[at] for at in frame.index]
        outfits = typical_outfits(streets, styles, [city], asked.first, asked.end)
        frames.append(frame.assign(outfits=pd.Series(outfits, frame.index, object)))
    frame = pd.concat(frames)
    nothing = "No style stands out beyond chance. More photos may change that." * frame.empty
    whom = named[0] if len(named) == 1 else "each city"
    return answer(frame, f"What sets {whom} apart{asked.when}", nothing, codebook=streets.book)


def common(store: Store, asked: Question) -> DataFrame:
    streets = Streets(store, asked)
    counts = streets.by_city("codeword")
    total = counts.rows["total"].sum()
    if streets.level_for(total) == "family":
        counts = streets.by_city("family")
    sightings = counts.sightings.sum(axis=0)
    frame = DataFrame(
        style_columns(counts.styles) | share_columns(sightings, total, counts.voices.sum(axis=0))
    )
    frame["sightings"], frame["thin"] = sightings.astype(int), total < THIN_SIGHTINGS
    frame = frame[sightings > 0].nlargest(asked.top or 24, "share")
    styles = [counts.styles[at] for at in frame.index]
    frame["outfits"] = typical_outfits(
        streets, styles, streets.named_cities, asked.first, asked.end
    )
    return answer(frame, f"The commonest styles{streets.where}{asked.when}", codebook=streets.book)


def _against_the_rest(counts: Counts, city: str) -> DataFrame:
    here = (counts.rows["city"] == city).to_numpy()
    (sightings, other_sightings), (voices, other_voices) = (
        (matrix[here].sum(axis=0), matrix[~here].sum(axis=0))
        for matrix in (counts.sightings, counts.voices)
    )
    shares = share_columns(sightings, sightings.sum(), voices)
    frame = DataFrame({"city": city, **style_columns(counts.styles), **shares})
    frame["share_elsewhere"] = other_sightings / other_sightings.sum()
    # Half a voice keeps a style that nobody else wears from being infinitely common.
    frame["lift"] = voices / voices.sum() / (other_voices.clip(0.5) / other_voices.sum())
    frame["sightings"], frame["thin"] = sightings.astype(int), sightings.sum() < THIN_SIGHTINGS
    scores = difference_score(voices, voices.sum(), other_voices, other_voices.sum())
    apart = beyond_chance(scores) & (frame["lift"] >= _LEAST_LIFT)
    return frame[apart].iloc[np.argsort(-scores[apart], kind="stable")]


def _left_out(count: int) -> str:
    return f"{count} smaller cities are left out." if count else ""
