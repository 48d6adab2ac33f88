import csv
import io

import numpy as np
import pandas as pd
import pytest

from stylestream import analysis
from stylestream.errors import UserError
from tests.commands import records, stylestream


def test_real_series_are_forecast_in_their_shape_and_the_backtest_holds(data):
    path = data / "trends" / "weekly_fashion_series.csv"
    header, *rows = csv.reader(
        io.StringIO(stylestream("forecast", "--series", path, "--horizon", 52))
    )
    assert header == path.read_text().splitlines()[0].split(",")
    assert (len(rows), rows[0][0], rows[-1][0]) == (52, "2019-01-07", "2019-12-30")
    errors = pd.DataFrame(records("forecast", "--series", path, "--horizon", 52, "--backtest"))
    assert errors["error"].mean() <= 0.66
    assert errors["error_of_last_year"].mean() == pytest.approx(0.826, abs=0.001)
    assert 0.75 <= errors["coverage"].mean() <= 0.85


def monthly(line, header="Month,a,b c"):
    days = pd.date_range("2020-01-01", periods=36, freq="MS")
    values = 0.2 + 0.1 * np.cos(np.arange(36) * np.pi / 6)
    return "\n".join(
        [header, *(line(day, f"{one:.4f}") for day, one in zip(days, values, strict=True))]
    )


@pytest.mark.parametrize(
    "text",
    [
        monthly(lambda day, one: f"{day:%Y-%m-%d},{one},0"),
        monthly(lambda day, one: f"checked,{day:%Y-%m-%d},{one},0", "Remarks,Month,a,b c"),
        monthly(lambda day, one: f"{day:%Y-%m};{one.replace('.', ',')};0", "Shares\n\nMonth;a;b c"),
        monthly(
            lambda day, one: f"{day:%b %Y},{100 * float(one):.2f}%,{'' if day.month == 5 else 0}"
        ),
    ],
)
def test_a_table_means_the_same_however_it_is_written(tmp_path, text):
    (tmp_path / "s.csv").write_text(text)
    frame = analysis.forecast_table("s.csv", horizon=7, intervals=True)
    assert list(frame) == ["Month", "a", "b c", "a_low", "b c_low", "a_high", "b c_high"]
    assert f"{frame['Month'].iloc[-1]}" == "2023-07-01"
    assert frame["a"].iloc[[0, -1]].tolist() == pytest.approx([0.3, 0.1], abs=0.01)
    assert frame["b c"].max() < 1e-6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (monthly(lambda day, one: f"{day:%d/%m/%Y},{one},0"), "--date-order"),
        (monthly(lambda day, one: f'{day:%Y-%m},"1,200",0'), "thousands or decimals"),
        (monthly(lambda day, one: f"{day:%Y-%m},-1,0"), "line 2, a: '-1'"),
        (monthly(lambda day, one: f"{day:%Y},{one},0"), "comes twice"),
        (monthly(lambda day, one: f"{day:%Y-%m},{one},"), "'b c' needs 6 values"),
        ("date,a\n" + "".join(f"2024-03-{day:02},1\n" for day in range(1, 20)), "1 days apart"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        analysis.forecast_table("s.csv")
