"""Forecasts from the store."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
from pandas import DataFrame

from stylestream.analysis.answers import THIN_OUTFITS, THIN_SIGHTINGS, TooLittleError, answer
from stylestream.analysis.counts import Counts, Streets, style_columns
from stylestream.analysis.histories import chosen_style, commonest, counts_of, finished_series
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.arrays import Floats
from stylestream.errors import UserError
from stylestream.trends import forecasting
from stylestream.windows import Period, Window

_TOP, _MOST_CITIES = 10, 16
_SETS, _SETS_FOR_ONE = 128, 32  # series choose among more of them when they can pool
_PAST_YEARS_SHOWN = 4


def forecast(store: Store, asked: Question) -> DataFrame:
    streets = Streets(store, asked)
    period = streets.period
    horizon = checked_horizon(asked.horizon, period)
    style = chosen_style(streets)
    counts = (
        counts_of(streets, style, period)
        if style
        else streets.by_window(streets.level_for(0), period)
    )
    series = finished_series(counts, forecasting.LEAST_POINTS, len(asked.city) or _MOST_CITIES)
    series = {
        city: one for city, one in series.items() if one.rows["total"].median() >= THIN_OUTFITS
    }
    if not series:  # of a few outfits, a share is mostly zero, and so would its forecast be
        least = f"{forecasting.LEAST_POINTS} finished {period}s of about {THIN_OUTFITS} outfits"
        raise TooLittleError(f"a forecast takes {least}{streets.where}{asked.when}")
    series = {
        city: one if style else commonest(one, asked.top or _TOP) for city, one in series.items()
    }
    tests = [
        frame for city, one in series.items() if (frame := _tested(city, one, horizon)) is not None
    ]
    errors = pd.concat(tests) if tests else None
    what = f"{style.name if style else 'the commonest styles'}{streets.where}"
    if asked.backtest:
        return backtest_answer(errors, f"Backtest of {what}", horizon, period)
    frame = pd.concat(
        _ahead(city, one, Window(period, one.rows["window_start"].iloc[-1]), horizon)
        for city, one in series.items()
    )
    past = pd.concat(_past(city, one, period) for city, one in series.items()).to_dict("records")
    notes = (
        "The interval should hold the share four times in five.",
        backtest_note(errors, horizon, period),
    )
    return answer(
        frame, f"Forecast of {what}, by {period}", *notes, past=past, codebook=streets.book
    )


def checked_horizon(horizon: int | None, period: Period) -> int:
    if (horizon or 0) > period.a_year + (period is Period.WEEK):
        raise UserError(f"a forecast reaches a year ahead: {period.a_year} {period}s")
    return horizon or period.a_year


def years_of(days: Sequence[date]) -> Floats:
    return np.array([day.toordinal() / 365.25 for day in days])


def backtest_answer(
    errors: DataFrame | None, title: str, horizon: int, period: Period
) -> DataFrame:
    if errors is None:
        raise TooLittleError(
            f"a backtest takes well over a year before the last {horizon} {period}s"
        )
    return answer(errors, title, backtest_note(errors, horizon, period))


def backtest_note(errors: DataFrame | None, horizon: int, period: Period) -> str:
    if errors is None or errors["error"].isna().all():
        return "There is too little history to test this forecast, or to know the seasons well."
    error, naive, coverage = errors[list(forecasting.Backtest._fields)].dropna().mean()
    return (
        f"Tested on the last {horizon} {period}s: a MASE of {error:.3f}, against {naive:.3f} for "
        f"repeating the year before. The 80% intervals held {coverage:.0%} of the values."
    )


def _inputs(counts: Counts) -> tuple[Floats, Floats, Floats]:
    sizes = counts.rows["all_voices"].to_numpy(float)
    return years_of(counts.rows["window_start"].tolist()), counts.shares, sizes


def _sets(counts: Counts) -> int:
    return _SETS if len(counts.styles) > 1 else _SETS_FOR_ONE


def _tested(city: str, counts: Counts, horizon: int) -> DataFrame | None:
    years, shares, sizes = _inputs(counts)
    test = forecasting.backtest(years, shares, horizon, sizes, _sets(counts))
    return (
        DataFrame({"city": city, **style_columns(counts.styles), **test._asdict()})
        if test
        else None
    )


def _ahead(city: str, counts: Counts, last: Window, horizon: int) -> DataFrame:
    starts = [(last := last.following).start for _ in range(horizon)]
    years, shares, sizes = _inputs(counts)
    median, low, high = forecasting.forecast(years, shares, years_of(starts), sizes, _sets(counts))
    frame = _long(city, counts, starts, share=median, low=low, high=high)
    return frame.assign(thin=np.median(sizes[-forecasting.LEAST_POINTS :]) < THIN_SIGHTINGS)


def _past(city: str, counts: Counts, period: Period) -> DataFrame:
    shown = slice(-_PAST_YEARS_SHOWN * period.a_year, None)
    return _long(
        city, counts, counts.rows["window_start"].tolist()[shown], share=counts.shares[shown]
    )


def _long(city: str, counts: Counts, starts: list[date], **matrices: Floats) -> DataFrame:
    styles = style_columns([one for one in counts.styles for _ in starts])
    columns = {name: matrix.T.ravel() for name, matrix in matrices.items()}
    return DataFrame(
        {"city": city, **styles, "window_start": starts * len(counts.styles), **columns}
    )
