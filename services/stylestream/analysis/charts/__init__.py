"""Each analysis's chart, as Vega-Lite. Plots, the dashboard and the report share them."""

from collections.abc import Callable

from pandas import DataFrame

from stylestream.analysis.charts import bars, lines, maps, solid
from stylestream.analysis.charts.marks import Chart

_CHARTS: dict[str, Callable[[DataFrame], Chart]] = {
    "changes": bars.shifts,
    "movers": bars.shifts,
    "distinctive": bars.distinctive,
    "common": bars.common,
    "sportive": bars.sportive,
    "types": bars.types,
    "nearest": bars.nearest,
    "leads": bars.leads,
    "style": bars.style,
    "alerts": bars.alerts,
    "rejects": bars.rejects,
    "throughput": lines.throughput,
    "places": maps.places,
    "status": lambda frame: {},
    "evaluate": bars.figures,
    "perception": maps.perception,
    "dependency": maps.dependency,
    "tsne": maps.tsne,
    "similarity": maps.similarity,
    "positioning": maps.positioning,
    "experts": maps.experts,
    "mix": lines.mix,
    "history": lines.history,
    "search": lines.search,
    "forecast": lines.forecast,
    "seasons": lines.seasons,
    "clusters": lines.clusters,
    "scale": solid.scale,
}


def chart_of(frame: DataFrame) -> Chart | None:
    """Without its title. None if there is nothing to draw."""
    return None if frame.empty else _CHARTS[frame.attrs["analysis"]](frame) or None
