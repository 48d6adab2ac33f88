"""What the charts are made of."""

import math
from collections.abc import Sequence
from datetime import date
from typing import Any

from pandas import DataFrame

Chart = dict[str, Any]

WIDTH = 640
INK, MUTED, ACCENT = "#6b7280", "#9ca3af", "#2f6fb0"  # each is legible on white and on black
STYLE_COLOURS = {
    "street": "#2f6fb0",
    "retro": "#d98a1f",
    "sexy": "#c2477f",
    "modern": "#7a7f8a",
    "sporty": "#2a9d78",
}
CONFIG: Chart = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "labelLimit": 280,
        "gridOpacity": 0.5,
        "domain": False,
    },
    "legend": {
        "orient": "bottom",
        "symbolOpacity": 1,
        "labelFontSize": 12,
        "titleFontWeight": "normal",
        "labelLimit": 220,
        "columns": 5,
    },
    "header": {"labelFontSize": 12, "labelFontWeight": "bold", "labelLimit": 280, "title": None},
    "title": {"anchor": "start", "fontSize": 16, "subtitleFontSize": 12, "offset": 14},
    "mark": {"tooltip": True},
}


def records(frame: DataFrame | Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Fit for JSON."""

    def plain(value: Any) -> Any:
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else None
        return value.isoformat() if isinstance(value, date) else value

    rows = frame.to_dict("records") if isinstance(frame, DataFrame) else frame
    return [{name: plain(value) for name, value in row.items()} for row in rows]


def data(frame: DataFrame | Sequence[dict[str, Any]]) -> Chart:
    return {"data": {"values": records(frame)}}


def mark(kind: str, encoding: Chart | None = None, **look: Any) -> Chart:
    return {"mark": {"type": kind, **look}, "encoding": encoding or {}}


def amount(field: str, title: str | None = None, **more: Any) -> Chart:
    return {"field": field, "type": "quantitative", "title": title, **more}


def percent(field: str, title: str | None = None, **more: Any) -> Chart:
    return amount(field, title, axis={"format": "~%", "tickCount": 6}, **more)


def category(field: str, title: str | None = None, **more: Any) -> Chart:
    """In the order of the rows."""
    return {"field": field, "type": "nominal", "title": title, "sort": None, **more}


def coloured(field: str, values: Sequence[Any], title: str | None = None) -> Chart:
    """The five styles always have the same colours."""
    names = list(dict.fromkeys(values))
    known = STYLE_COLOURS | {"glamorous": STYLE_COLOURS["sexy"]}
    if set(names) <= known.keys():
        return category(
            field, title, scale={"domain": names, "range": [known[one] for one in names]}
        )
    scheme = "tableau10" if len(names) <= 10 else "tableau20"
    return category(field, title, scale={"domain": sorted(names), "scheme": scheme})


def tooltip(*names: str, shares: Sequence[str] = ("share", "low", "high")) -> Chart:
    said = [{"field": name} for name in names]
    return {
        "tooltip": said
        + [{"field": name, "type": "quantitative", "format": ".2%"} for name in shares]
    }


def faceted(chart: Chart, field: str, values: Sequence[Any], own_scales: bool = False) -> Chart:
    """A panel for each value, if there are several."""
    if len(names := list(dict.fromkeys(values))) < 2:
        return chart
    inner = {key: one for key, one in chart.items() if key != "data"} | {
        "width": 320,
        "height": 150,
    }
    resolve = {"resolve": {"scale": {"y": "independent"}}} if own_scales else {}
    facet = {"field": field, "type": "nominal", "sort": names}
    return {
        "data": chart["data"],
        "facet": facet,
        "columns": 2 if len(names) <= 4 else 3,
        "spec": inner,
        **resolve,
    }
