"""One analysis as a piece of a page, the same in the dashboard and in the report."""

import base64
import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from markupsafe import Markup
from more_itertools import unique_everseen
from pandas import DataFrame

from stylestream.analysis.charts import chart_of
from stylestream.analysis.charts.lines import sparkline
from stylestream.analysis.charts.marks import CONFIG, Chart
from stylestream.analysis.outfits import as_data_url, credits_of, inline_thumbnails
from stylestream.analysis.store import Store
from stylestream.web.rendering import render

_BODIES = {
    **dict.fromkeys(("movers", "changes", "distinctive", "common"), "styles"),
    **{
        name: name
        for name in (
            "alerts",
            "places",
            "style",
            "search",
            "nearest",
            "status",
            "rejects",
            "leads",
            "similarity",
        )
    },
}
_WITHOUT_CHART = ("alerts", "nearest")

Draw = Callable[[Chart, str], Markup]


class Panel(NamedTuple):
    name: str
    options: dict[str, Any]
    wide: bool = False


def panel_html(store: Store, frame: DataFrame, draw: Draw, csv: str | None) -> str:
    """Without `csv` it is for paper: it then has no link into the dashboard, and no button."""
    name, about = frame.attrs["analysis"], frame.attrs
    pictures = inline_thumbnails(store, _outfits_in(frame))
    credits = credits_of(store, pictures)
    if name == "search" and about["thumbnail"]:
        pictures["asked"] = as_data_url(about["thumbnail"])
    shows_outfits = _BODIES.get(name) == "styles" and pictures
    chart = None if name in _WITHOUT_CHART or shows_outfits else chart_of(frame)
    return render(
        f"panels/{_BODIES.get(name, 'chart')}.html",
        about=about,
        rows=frame.to_dict("records") if name in _BODIES else [],
        chart=draw(chart, about["title"]) if chart else "",
        sparkline=lambda row: draw(
            sparkline(about["sparklines"].get(row["id"], []), row["window_start"]),
            "Its share over time",
        ),
        pictures=pictures,
        credits=credits,
        credits_for=lambda outfits: list(
            unique_everseen(
                credits[one[:32]] for one in outfits if one in pictures and one[:32] in credits
            )
        ),
        csv=csv,
        live=csv is not None,
    )


def in_the_browser(chart: Chart, label: str) -> Markup:
    whole = json.dumps(chart | {"config": CONFIG | chart.get("config", {})}, separators=(",", ":"))
    return Markup('<div class="chart" role="img" aria-label="{}" data-chart="{}"></div>').format(
        label, whole
    )


def on_paper(chart: Chart, label: str) -> Markup:
    from stylestream.analysis.plotting import rendered

    svg = rendered(chart | {"config": CONFIG | chart.get("config", {})}, ".svg")
    url = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return Markup('<div class="chart"><img alt="{}" src="{}"></div>').format(label, url)


def _outfits_in(frame: DataFrame) -> Iterator[str]:
    yield from frame.attrs.get("outfits", ())
    if frame.attrs["analysis"] in _BODIES:
        yield from frame.get("outfit", ())
        yield from (one for some in frame.get("outfits", ()) for one in some)
