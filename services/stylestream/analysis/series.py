"""Forecasts from a table with a date column and a column for each series."""

import re
from datetime import date
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from pandas import DataFrame

from stylestream.analysis.answers import answer
from stylestream.analysis.outlook import backtest_answer, backtest_note, checked_horizon, years_of
from stylestream.analysis.question import span_of
from stylestream.errors import UserError
from stylestream.ingest.times import DateOrder, TableTimes
from stylestream.tables import Table, number
from stylestream.trends import forecasting
from stylestream.windows import Period

MAX_SERIES, MAX_ROWS = 2000, 10_000
_DATE = "date"
_DATES = (
    "week",
    "month",
    "quarter",
    "year",
    "day",
    "ds",
    "window_start",
    "period",
    "time",
    "timestamp",
    "datetime",
)
_STEPS = {
    Period.WEEK: {"weeks": 1},
    Period.MONTH: {"months": 1},
    Period.QUARTER: {"months": 3},
    Period.YEAR: {"years": 1},
}
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")
_SETS, _FEWEST_SETS = 512, 32
_DRAWN = 12


def forecast_table(
    path: Path | str,
    horizon: int | None = None,
    intervals: bool = False,
    backtest: bool = False,
    date_order: DateOrder | None = None,
) -> DataFrame:
    """In the table's shape. `intervals` adds NAME_low and NAME_high for each series."""
    table = read_series(Path(path), date_order)
    days, period = list(table.index), _period_of(list(table.index), path)
    horizon = checked_horizon(horizon, period)
    ahead = _days_after(days, period, horizon)
    # A gap is bridged. Series that start or end at other times are forecast apart.
    bridged = table.set_axis(years_of(days)).interpolate("index", limit_area="inside")
    groups = bridged.T.groupby(
        [bridged.apply(pd.Series.first_valid_index), bridged.apply(pd.Series.last_valid_index)]
    )
    parts, tests = [], []
    for _, group in groups:
        known = group.T.dropna()
        share = max(_SETS * known.shape[1] // table.shape[1], _FEWEST_SETS)
        sets, years, values = (
            1 << (share - 1).bit_length(),
            known.index.to_numpy(),
            known.to_numpy(),
        )
        if test := forecasting.backtest(years, values, horizon, sets=sets):
            tests.append(DataFrame({"name": known.columns, **test._asdict()}))
        if not backtest:
            bounds = forecasting.forecast(years, values, years_of(ahead), sets=sets)
            parts.append([DataFrame(one, columns=known.columns) for one in bounds])
    errors = pd.concat(tests) if tests else None
    if backtest:
        frame = backtest_answer(errors, f"Backtest of {Path(path).name}", horizon, period)
    else:
        median, low, high = (
            pd.concat(each, axis=1)[table.columns] for each in zip(*parts, strict=True)
        )
        more = [low.add_suffix("_low"), high.add_suffix("_high")] if intervals else []
        wide = pd.concat([DataFrame({table.index.name: ahead}), median, *more], axis=1)
        drawn = {
            "past": _long(days, share=table),
            "ahead": _long(ahead, share=median, low=low, high=high),
        }
        frame = answer(
            wide, f"Forecast of {Path(path).name}", backtest_note(errors, horizon, period), **drawn
        )
    frame.attrs["analysis"] = "forecast"
    return frame


def read_series(path: Path, date_order: DateOrder | None) -> DataFrame:
    source = Table(path, {_DATE: _DATES}, needs_one_of=[_DATE], others_too=True)
    times = TableTimes(source, lambda cells: cells.get(_DATE, ""), date_order)
    rows: dict[date, tuple[int, dict[str, str]]] = {}
    for line, cells, problem in source:
        if problem or not (day := _day(cells.pop(_DATE, ""), times)):
            raise UserError(
                f"{path}, line {line}: {problem or 'the date is missing, or is no past date'}"
            )
        if day in rows:
            raise UserError(f"{path}, line {line}: {day} comes twice. Give each series a column")
        if len(rows) == MAX_ROWS or len(cells) > MAX_SERIES:
            raise UserError(f"{path} has over {MAX_ROWS:,} rows or {MAX_SERIES:,} series")
        rows[day] = line, cells
    remarks = _columns_of_words([cells for _, cells in rows.values()])
    rows = {
        day: (line, {name: cells[name] for name in cells if name not in remarks})
        for day, (line, cells) in rows.items()
    }
    commas = [text for _, cells in rows.values() for text in cells.values() if "," in text]
    unclear = all(_THOUSANDS_OR_DECIMALS.fullmatch(text) for text in commas)
    values = {
        day: {
            name: _value(text, unclear, f"{path}, line {line}, {name}")
            for name, text in cells.items()
        }
        for day, (line, cells) in rows.items()
        if cells
    }
    date_column, *names = (one for one in source.column_names() if one not in remarks)
    table = DataFrame.from_dict(values, orient="index").sort_index().rename_axis(date_column)
    table = table.reindex(columns=names or table.columns)
    if table.empty or (counts := table.count()).min() < forecasting.LEAST_POINTS:
        which = "a series" if table.empty else repr(counts.idxmin())
        raise UserError(f"{path}: {which} needs {forecasting.LEAST_POINTS} values for a forecast")
    return table


def _columns_of_words(rows: list[dict[str, str]]) -> set[str]:
    """Such as remarks. A column with any digit in it is a series, and must be all numbers."""
    cells = [(name, any(map(str.isdigit, text))) for row in rows for name, text in row.items()]
    return {name for name, _ in cells} - {name for name, has_digits in cells if has_digits}


def _day(text: str, times: TableTimes) -> date | None:
    if re.fullmatch(r"\d{4}([-/]\d\d?|\W?[QW]\d\d?)?", text, re.IGNORECASE):
        return span_of(text)[0]
    moment = times.read(f"1 {text}" if re.fullmatch(r"[A-Za-z]+\W+\d{4}", text) else text)
    return moment.date() if moment else None


def _value(text: str, commas_are_unclear: bool, where: str) -> float:
    if commas_are_unclear and "," in text:
        raise UserError(f"{where}: the comma in {text!r} could mark thousands or decimals")
    try:
        if (
            0
            <= (value := number(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
            < 1e30
        ):
            return value
    except ValueError:
        pass
    raise UserError(f"{where}: {text!r} is not a number of zero or more")


def _period_of(days: list[date], path: Path | str) -> Period:
    usual = float(np.median([(later - earlier).days for earlier, later in pairwise(days)]))
    for period in Period:
        if abs(usual * period.a_year / 365.25 - 1) < 0.1:
            return period
    raise UserError(
        f"{path}'s rows are {usual:g} days apart: give weeks, months, quarters or years"
    )


def _days_after(days: list[date], period: Period, horizon: int) -> list[date]:
    last = pd.Timestamp(days[-1])
    ends = period is not Period.WEEK and all(pd.Timestamp(day).is_month_end for day in days)
    later = (
        last + pd.DateOffset(**{unit: size * at for unit, size in _STEPS[period].items()})
        for at in range(1, horizon + 1)
    )
    return [(day + pd.offsets.MonthEnd(0) if ends else day).date() for day in later]


def _long(days: list[date], **tables: DataFrame) -> list[dict[str, object]]:
    """The first few series, for the chart."""
    return [
        {"city": "", "name": name, "window_start": day}
        | {key: table[name].iloc[row] for key, table in tables.items()}
        for name in tables["share"].columns[:_DRAWN]
        for row, day in enumerate(days)
    ]
