"""How a city's styles changed from one window to the next."""

from collections.abc import Iterator
from datetime import timedelta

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
from stylestream.analysis.counts import Level, Streets, Style, style_columns
from stylestream.analysis.outfits import typical_outfits
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.store.remembered import remembered
from stylestream.windows import Period, Window

_TOP = 5
_MOST_CITIES = 16
_KINDS = ["appearing", "steady", "disappearing"]


def changes(store: Store, asked: Question) -> DataFrame:
    """By the paper's fashion trend descriptor. Of the steady styles, the commonest."""
    streets, frames = Streets(store, asked), []
    for city, window, _ in _windows(streets):
        frame, styles = _compared(streets, city, window, "codeword")
        at = {
            "city": city,
            "period": window.period.value,
            "start": window.start,
            "book": streets.book,
        }
        kinds = store.frame("kinds", **at)
        frame.insert(2, "kind", frame["style"].map(dict(kinds.itertuples(index=False))))
        frame["rank"] = np.where(frame["kind"] == "steady", frame["share"], frame["delta"].abs())
        frame["kind"] = pd.Categorical(frame["kind"], _KINDS)
        ranked = frame.dropna(subset="kind").sort_values(["kind", "rank"], ascending=[True, False])
        chosen = ranked.groupby("kind", observed=True).head(asked.top or _TOP)
        frames.append(_illustrated(streets, chosen.drop(columns=["rank", "score"]), styles, window))
    threshold = remembered(store.database)["ftd_threshold"]
    rule = f"A style appears or disappears if its share moves by over {threshold:g}."
    title = f"Appearing, steady and disappearing styles{streets.where}"
    return _answer(pd.concat(frames).astype({"kind": str}), title, streets, rule)


def movers(store: Store, asked: Question) -> DataFrame:
    """By the evidence of a change, so that neither a shoot nor a common style's noise leads."""
    streets, frames = Streets(store, asked), []
    windows = _windows(streets)
    level = streets.level_for(max(size for _, _, size in windows))
    for city, window, _ in windows:
        frame, styles = _compared(streets, city, window, level)
        frame.insert(2, "kind", np.where(frame["score"] > 0, "rising", "fading"))
        agreeing = frame[frame["score"] * frame["delta"] > 0]
        ranked = agreeing.sort_values("score", key=abs, ascending=False)
        chosen = (
            ranked.groupby("kind")
            .head(asked.top or _TOP)
            .sort_values("kind", ascending=False, kind="stable")
        )
        frames.append(_illustrated(streets, chosen.drop(columns="score"), styles, window))
    caveat = "These compare two windows, so seasons are in them. Alerts leave the seasons out."
    return _answer(pd.concat(frames), f"Rising and fading styles{streets.where}", streets, caveat)


def _windows(streets: Streets) -> list[tuple[str, Window, int]]:
    """Each city's last window within the dates that has one before it, and the smaller's size."""
    chosen = streets.asked.chosen_window
    period = streets.asked.period or (chosen and chosen.period) or streets.period
    found = streets.store.frame("latest_windows", period=period.value, **streets.selection())
    if found.empty:
        raise TooLittleError(
            f"there are no outfits in two {period}s running{streets.where}{streets.asked.when}: "
            "choose another period, or add photos"
        )
    shown = found if streets.named_cities else found.head(_MOST_CITIES)
    return [
        (city, Window(period, start), size) for city, start, size in shown.itertuples(index=False)
    ]


def _compared(
    streets: Streets, city: str, window: Window, level: Level
) -> tuple[DataFrame, list[Style]]:
    span = {"cities": [city], "first": window.start - timedelta(1), "end": window.end}
    rows, styles, sightings, voices = streets.by_window(level, window.period, None, **span)
    if len(rows) < 2:
        raise TooLittleError(f"{city}'s windows changed just now: ask again")
    totals, all_voices = rows["total"].to_numpy(), rows["all_voices"].to_numpy()
    shares = share_columns(sightings[1], totals[1], voices[1])
    frame = DataFrame(
        {"city": city, "window_start": window.start, **style_columns(styles), **shares}
    )
    frame["previous_share"] = sightings[0] / totals[0]
    frame["delta"] = frame["share"] - frame["previous_share"]
    frame["sightings"] = sightings[1].astype(int)
    frame["score"] = difference_score(voices[1], all_voices[1], voices[0], all_voices[0])
    frame = frame[sightings.any(axis=0)].copy()
    frame["beyond_chance"] = beyond_chance(frame["score"])
    frame["thin"], frame["provisional"] = totals.min() < THIN_SIGHTINGS, rows["provisional"].iloc[1]
    frame["period"] = window.period.value
    return frame, styles


def _illustrated(
    streets: Streets, frame: DataFrame, styles: list[Style], window: Window
) -> DataFrame:
    """A style that is gone from its window is shown from the one before."""
    outfits: dict[int, list[str]] = {}
    for some, span in _by_presence(frame, window):
        chosen = [styles[at] for at in some.index]
        found = typical_outfits(
            streets, chosen, some["city"].unique().tolist(), span.start, span.end
        )
        outfits |= dict(zip(some.index, found, strict=True))
    return frame.assign(outfits=pd.Series(outfits, dtype=object))


def _by_presence(frame: DataFrame, window: Window) -> Iterator[tuple[DataFrame, Window]]:
    yield frame[frame["sightings"] > 0], window
    yield frame[frame["sightings"] == 0], window.previous


def _answer(frame: DataFrame, title: str, streets: Streets, note: str) -> DataFrame:
    windows = {
        Window(Period(kind), day)
        for day, kind in zip(frame["window_start"], frame["period"], strict=True)
    }
    when = (
        "".join(f", {one} against {one.previous}" for one in windows) if len(windows) == 1 else ""
    )
    unfinished = "A window that has not ended is provisional." * bool(frame["provisional"].any())
    return answer(frame, title + when, note, unfinished, codebook=streets.book)
