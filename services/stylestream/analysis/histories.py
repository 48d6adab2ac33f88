"""Shares over time."""

import numpy as np
import pandas as pd
from pandas import DataFrame

from stylestream.analysis.answers import (
    THIN_OUTFITS,
    THIN_SIGHTINGS,
    TooLittleError,
    answer,
    share_columns,
)
from stylestream.analysis.counts import Counts, Streets, Style
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.codebook.naming import style_word
from stylestream.errors import UserError
from stylestream.windows import Period


def mix(store: Store, asked: Question) -> DataFrame:
    streets = Streets(store, asked)
    frame = _label_shares(streets, streets.period)
    frame = frame.assign(**share_columns(frame["share"] * frame["outfits"], frame["outfits"]))
    frame["thin"] = frame["outfits"] < THIN_OUTFITS
    frame.insert(3, "name", frame["style"].map(style_word))
    columns = ["city", "window_start", "style", "name", "share", "low", "high", "outfits"]
    shown = frame[[*columns, "thin", "provisional"]].rename(columns={"outfits": "sightings"})
    return answer(shown, f"The style mix{streets.where}, by {streets.period}{asked.when}")


def history(store: Store, asked: Question) -> DataFrame:
    if asked.photo:
        from stylestream.analysis.lookalikes import look_in

        look = look_in(store, asked)
        asked = asked.model_copy(
            update={"style": str(look.codeword), "codebook": str(look.codebook)}
        )
    streets = Streets(store, asked)
    if not (style := chosen_style(streets)):
        raise UserError("name a style, or give a photo: `stylestream analyze common` lists styles")
    rows, _, sightings, voices = counts_of(streets, style, streets.period)
    frame = rows[["city", "window_start"]].assign(style=style.key, name=style.name)
    frame = frame.assign(**share_columns(sightings[:, 0], rows["total"], voices[:, 0]))
    frame["sightings"], frame["window_sightings"] = (
        sightings[:, 0].round().astype(int),
        rows["total"],
    )
    frame["thin"], frame["provisional"] = rows["total"] < THIN_SIGHTINGS, rows["provisional"]
    title = f"The share of {style.name}{streets.where}, by {streets.period}{asked.when}"
    return answer(frame, title, codebook=streets.book, period=streets.period.value)


def chosen_style(streets: Streets) -> Style | None:
    if not streets.asked.style:
        return None
    query = "SELECT mapKeys(styles) FROM style_mix WHERE period = 'year' LIMIT 1"
    labels = streets.store.shared("labels", lambda: streets.store.database.rows(query))
    return streets.style_named(streets.asked.style, labels[0][0] if labels else [])


def counts_of(streets: Streets, style: Style, period: Period) -> Counts:
    """A label's sightings are the sum of its probabilities."""
    if style.level != "label":
        return streets.by_window(style.level, period, style)
    frame = _label_shares(streets, period)
    frame = frame[frame["style"] == style.id].reset_index(drop=True)
    sightings = (frame["share"] * frame["outfits"]).to_numpy()[:, None]
    rows = frame[["city", "window_start", "provisional"]].assign(
        total=frame["outfits"], all_voices=frame["outfits"]
    )
    return Counts(rows, [style], sightings, sightings)


def _label_shares(streets: Streets, period: Period) -> DataFrame:
    frame = streets.store.frame("label_shares", period=period.value, **streets.selection())
    if frame.empty:
        where = streets.where + streets.asked.when
        cure = "`run` gives photos theirs, and `import` reads a column for each"
        raise TooLittleError(f"no outfit{where} has the five styles: {cure}")
    return frame


def finished_series(counts: Counts, least: int, most_cities: int) -> dict[str, Counts]:
    """The ended windows of the largest cities that have enough of them."""
    rows = counts.rows[~counts.rows["provisional"].astype(bool)]
    sizes = rows.groupby("city")["total"].agg(["size", "sum"])
    series = {}
    for city in sizes[sizes["size"] >= least].nlargest(most_cities, "sum").index:
        own: pd.Index[int] = rows.index[rows["city"] == city]
        series[city] = Counts(
            rows.loc[own], counts.styles, counts.sightings[own], counts.voices[own]
        )
    return series


def commonest(counts: Counts, most: int) -> Counts:
    columns = np.argsort(-counts.voices.sum(axis=0), kind="stable")[:most]
    columns = columns[counts.voices[:, columns].any(axis=0)]
    styles = [counts.styles[at] for at in columns]
    return Counts(counts.rows, styles, counts.sightings[:, columns], counts.voices[:, columns])
