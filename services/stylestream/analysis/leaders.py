"""Which city is ahead of which on a style."""

from itertools import combinations

import numpy as np
import pandas as pd
from pandas import DataFrame

from stylestream.analysis.answers import THIN_SIGHTINGS, TooLittleError, answer
from stylestream.analysis.counts import Counts, Streets, style_columns
from stylestream.analysis.histories import chosen_style, commonest, counts_of, finished_series
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.errors import UserError
from stylestream.trends import leading
from stylestream.windows import Period

_YEARS_USED, _LEAST_YEARS = 6, 2
_MOST_CITIES, _MOST_STYLES = 8, 2000
_LEAST_VOICES = 30  # of a style in each of two cities
_COLUMNS = ["style", "name", "leader", "follower", "lag", "shortest", "longest", "evidence", "thin"]


def leads(store: Store, asked: Question) -> DataFrame:
    streets, period = Streets(store, asked), asked.period or Period.MONTH
    if period not in (Period.MONTH, Period.QUARTER):
        raise UserError("leads are measured in months or quarters")
    style = chosen_style(streets)
    level = "codeword" if streets.is_imported else asked.level or "codeword"
    counts = (
        counts_of(streets, style, period)
        if style
        else commonest(streets.by_window(level, period), _MOST_STYLES)
    )
    least = _LEAST_YEARS * period.a_year
    cities = finished_series(counts, least, len(asked.city) or _MOST_CITIES)
    if len(cities) < 2:
        raise TooLittleError(
            f"telling a lead from a season takes two cities with {least} {period}s each"
        )
    tests = pd.concat(_tested(cities, pair, period) for pair in combinations(cities, 2))
    found = tests[leading.discoveries(tests["evidence"].to_numpy(float))]
    found = found.sort_values("evidence", ascending=False).assign(
        evidence=lambda it: it["evidence"] / np.log(10)
    )
    notes = (
        f"Lags are in {period}s, and evidence is in powers of ten. {len(tests)} pairs of series "
        f"were tested, and at most {leading.FALSE_DISCOVERIES:.0%} of the rows should be false."
        if len(found)
        else (
            f"No city leads beyond chance in {len(tests)} pairs of "
            "series, once seasons are removed."
        )
    )
    title = f"Who leads on {style.name if style else 'each style'}{asked.when}"
    return answer(found[_COLUMNS], title, notes, period=period.value, codebook=streets.book)


def _tested(cities: dict[str, Counts], pair: tuple[str, str], period: Period) -> DataFrame:
    both = [cities[city] for city in pair]
    columns = np.flatnonzero(np.minimum(*(one.voices.sum(axis=0) for one in both)) >= _LEAST_VOICES)
    if not len(columns):
        return DataFrame(columns=_COLUMNS)
    series = []
    for one in both:
        recent = slice(-_YEARS_USED * period.a_year, None)
        months = np.array([12 * day.year + day.month - 1 for day in one.rows["window_start"]])
        windows, sizes = months * period.a_year // 12, one.rows["all_voices"].to_numpy(float)
        series.append(leading.Series(windows[recent], one.shares[recent, columns], sizes[recent]))
    lag, shortest, longest, evidence = leading.leads(
        series[0], series[1], period.a_year, period.a_year * 3 // 4
    )
    first_leads = lag > 0
    frame = DataFrame(style_columns([both[0].styles[at] for at in columns]))
    return frame.assign(
        leader=np.where(first_leads, *pair),
        follower=np.where(first_leads, *pair[::-1]),
        lag=abs(lag),
        shortest=np.where(first_leads, shortest, -longest),
        longest=np.where(first_leads, longest, -shortest),
        evidence=evidence,
        thin=min(np.median(one.sizes) for one in series) < THIN_SIGHTINGS,
    )
