"""Series over time, with their intervals as bands."""

from collections.abc import Sequence
from datetime import date

import pandas as pd
from pandas import DataFrame

from stylestream.analysis.charts.marks import (
    ACCENT,
    INK,
    WIDTH,
    Chart,
    amount,
    category,
    coloured,
    data,
    faceted,
    mark,
    percent,
    tooltip,
)

_TIME = {
    "field": "window_start",
    "type": "temporal",
    "title": None,
    "scale": {"type": "utc"},
    "axis": {
        "tickCount": 6,
        "grid": False,
        "format": "%b %Y",
        "labelOverlap": True,
        "labelSeparation": 12,
    },
}
_MOST_LINES, _MOST_PANELS = 10, 12
_FEW_POINTS = 30


def _seasons(frame: DataFrame) -> Chart:
    order = frame["season"].unique().tolist()
    return category(
        "season", axis={"labelAngle": -45, "labelOverlap": True}, scale={"domain": order}
    )


def _banded(frame: DataFrame, x: Chart, colour: Chart, title: str) -> Chart:
    few = frame[x["field"]].nunique() <= _FEW_POINTS
    said = (
        tooltip(colour["field"], x["field"]) if x is not _TIME else tooltip(colour["field"], "day")
    )
    rows = (
        frame.assign(day=frame["window_start"].map(lambda day: f"from {day}"))
        if x is _TIME
        else frame
    )
    layers = [
        mark(
            "area",
            {"y": percent("low", title), "y2": {"field": "high"}},
            opacity=_faint(frame[colour["field"]]),
            tooltip=False,
        ),
        mark("line", {"y": percent("share", title)}, strokeWidth=2),
        mark("circle", {"y": percent("share", title), **said}, size=40, opacity=float(few)),
    ]
    return {
        **data(rows),
        "width": WIDTH,
        "height": 280,
        "encoding": {"x": x, "color": colour},
        "layer": layers,
    }


def _faint(lines: "pd.Series[str]") -> float:
    """The more bands overlap, the fainter each is."""
    return float(max(0.22 / lines.nunique() ** 0.6, 0.05))


def _largest(frame: DataFrame, field: str, by: str, most: int) -> DataFrame:
    return frame[frame[field].isin(frame.groupby(field)[by].sum().nlargest(most).index)]


def mix(frame: DataFrame) -> Chart:
    rows = _largest(frame, "city", "sightings", _MOST_PANELS)
    return faceted(
        _banded(rows, _TIME, coloured("name", rows["name"]), "Mean probability"),
        "city",
        rows["city"],
    )


def history(frame: DataFrame) -> Chart:
    rows = _largest(frame, "city", "window_sightings", _MOST_LINES)
    return _banded(
        rows, _TIME, coloured("city", rows["city"]), "Share of outfits (band: 95% interval)"
    )


def search(frame: DataFrame) -> Chart:
    return history(DataFrame(frame.attrs["history"])) if frame.attrs["history"] else {}


def seasons(frame: DataFrame) -> Chart:
    return _banded(
        frame,
        _seasons(frame),
        coloured("style", frame["style"]),
        "Mean probability (band: 95% interval)",
    )


def clusters(frame: DataFrame) -> Chart:
    member = frame.attrs["member"]
    rows = frame.assign(group="Cluster " + frame["cluster"].astype(str))
    y, x = percent("share", "Mean probability"), _seasons(frame)
    if member == "style":
        chart = _banded(rows, x, coloured("style", rows["style"]), "Mean probability")
        return faceted(chart, "group", sorted(rows["group"]))
    encoding = {
        "x": x,
        "y": y,
        "color": coloured("group", rows["group"]),
        **tooltip(member, "season"),
    }
    marks = (
        mark("line", encoding | {"detail": {"field": "brand"}})
        if member == "brand"
        else mark("circle", encoding, size=70)
    )
    return faceted({**data(rows), **marks}, "style", rows["style"], own_scales=True)


def forecast(frame: DataFrame) -> Chart:
    if "error" in frame:
        return _backtest(frame)
    ahead = DataFrame(frame.attrs.get("ahead", frame)).assign(part="forecast")
    rows = pd.concat([DataFrame(frame.attrs["past"]).assign(part="past"), ahead])
    rows = rows[rows["name"].isin(rows["name"].unique()[:_MOST_PANELS])]
    title = "Share" if rows["name"].nunique() > 1 else "Share of outfits (band: 80% interval)"
    dashes = category(
        "part", scale={"domain": ["past", "forecast"], "range": [[1, 0], [5, 3]]}, legend=None
    )
    y = percent if rows["share"].max() <= 1 else amount
    layers = [
        mark(
            "area",
            {"y": y("low", title), "y2": {"field": "high"}},
            opacity=_faint(rows["city"]),
            tooltip=False,
        )
        | {"transform": [{"filter": "datum.part == 'forecast'"}]},
        mark(
            "line",
            {
                "y": y("share", title),
                "strokeDash": dashes,
                **tooltip("city", "part", shares=["share"]),
            },
            strokeWidth=1.6,
        ),
    ]
    colour = coloured("city", rows["city"]) if rows["city"].any() else {"value": ACCENT}
    chart = {
        **data(rows),
        "width": WIDTH,
        "height": 280,
        "encoding": {"x": _TIME, "color": colour},
        "layer": layers,
    }
    return faceted(chart, "name", rows["name"], own_scales=True)


def _backtest(frame: DataFrame) -> Chart:
    most = float(frame[["error", "error_of_last_year"]].fillna(0).max(axis=None)) * 1.05
    scale = {"scale": {"domain": [0, most], "nice": False}}
    axes = {
        "x": amount("error_of_last_year", "MASE of repeating the year before", **scale),
        "y": amount("error", "MASE of the forecast (below the line is better)", **scale),
    }
    even = [{"error": one, "error_of_last_year": one} for one in (0, most)]
    layers = [
        data(even) | mark("line", color=INK, strokeWidth=1),
        data(frame) | mark("circle", tooltip("name", shares=["coverage"]), color=ACCENT, size=45),
    ]
    return {"width": 400, "height": 400, "encoding": axes, "layer": layers}


def throughput(frame: DataFrame) -> Chart:
    rows = frame.melt("time", ["photos", "rejects"], "outcome", "count")
    rows["start"] = pd.to_datetime(rows.pop("time")).dt.as_unit("ms").astype("int64")
    rows.loc[len(rows)] = "photos", 0, rows["start"].max() - 1_800_000  # half an hour at least
    rows["end"] = rows["start"] + 55_000
    time = {
        "field": "start",
        "type": "temporal",
        "title": None,
        "axis": {"format": "%H:%M", "grid": False},
    }
    colour = category(
        "outcome", scale={"domain": ["photos", "rejects"], "range": [ACCENT, "#d1603d"]}
    )
    stacked = {"stack": "count", "groupby": ["start"], "as": ["low", "high"]}
    encoding = {"x": time, "x2": {"field": "end"}, "color": colour}
    encoding |= {
        "y": amount("low", "A minute"),
        "y2": {"field": "high"},
        **tooltip("outcome", "count", shares=[]),
    }
    return {
        **data(rows),
        "transform": [stacked],
        "width": WIDTH,
        "height": 220,
        **mark("rect", encoding),
    }


def sparkline(points: Sequence[tuple[date, float]], marked: date) -> Chart:
    rows = [{"window_start": day, "share": share, "marked": day == marked} for day, share in points]
    green, axes = "#2a9d78", {"x": _TIME | {"axis": None}, "y": amount("share", axis=None)}
    said = {
        "tooltip": [
            {
                "field": "window_start",
                "type": "temporal",
                "timeUnit": "utcyearmonthdate",
                "title": "from",
            },
            {"field": "share", "format": ".2%"},
        ]
    }
    layers = [
        mark("area", said, color=green, opacity=0.14),
        mark("line", said, color=green, strokeWidth=1.8),
        mark("circle", said, color=green, size=50, opacity=1)
        | {"transform": [{"filter": "datum.marked"}]},
    ]
    return {**data(rows), "width": 260, "height": 44, "encoding": axes, "layer": layers}
