"""Heat maps, and things laid out on a plane."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pandas import DataFrame

from stylestream.analysis.charts.marks import (
    ACCENT,
    INK,
    MUTED,
    WIDTH,
    Chart,
    amount,
    category,
    coloured,
    data,
    mark,
    tooltip,
)
from stylestream.vision.heads import STYLES

_LAND = Path(__file__).with_name("land-110m.json")
_MOST_PLACES = 2000
_LABEL = {"dy": -14, "fontSize": 12}


def _heat(frame: DataFrame, y: Chart, x: Chart, count: str) -> Chart:
    columns = frame[x["field"]].nunique()
    colour = amount("share", scale={"scheme": "blues", "domain": [0, 1]}, legend=None)
    ink = {"condition": {"test": "datum.share > 0.55", "value": "white"}, "value": "#111827"}
    text = {"text": {"field": "share", "format": ".0%"}, "color": ink}
    layers = [
        mark("rect", {"color": colour}, cornerRadius=3),
        mark("text", text, fontSize=12 if columns < 10 else 9),
    ]
    axes = {"y": y, "x": x | {"axis": {"labelAngle": -45 if columns > 5 else 0}}}
    encoding = axes | tooltip(y["field"], x["field"], count)
    return {
        **data(frame),
        "width": min(WIDTH, 80 * columns),
        "height": {"step": max(22, min(48, 400 // columns))},
        "encoding": encoding,
        "layer": layers,
        "config": {"scale": {"bandPaddingInner": 0.05}},
    }


def perception(frame: DataFrame) -> Chart:
    return _heat(
        frame, category("city", "The sample's city"), category("taken_for", "Taken for"), "vectors"
    )


def dependency(frame: DataFrame) -> Chart:
    order = {"scale": {"domain": frame.attrs["labels"]}}
    return _heat(
        frame,
        category("first", "First style", **order),
        category("second", "Second style", **order),
        "outfits",
    )


def tsne(frame: DataFrame) -> Chart:
    bare = {"axis": {"labels": False, "ticks": False, "grid": False}, "scale": {"zero": False}}
    axes = {"x": amount("x", "t-SNE 1", **bare), "y": amount("y", "t-SNE 2", **bare)}
    dots = mark(
        "circle",
        axes | {"color": coloured("city", frame["city"]), **tooltip("city", shares=[])},
        size=55,
    )
    return {**data(frame), "width": WIDTH - 100, "height": 380, **dots}


def similarity(frame: DataFrame) -> Chart:
    """With one city, its bars. With all, a graph in which similar cities lie near each other."""
    from stylestream.trends.positioning import scaled_map

    if frame["city"].nunique() == 1:
        x = amount("similarity", "Correlation of the codewords' shares", scale={"domainMax": 1})
        bars = mark("bar", {"y": category("other"), "x": x}, color=ACCENT, height=14)
        return {**data(frame), "width": WIDTH - 180, "height": {"step": 24}, **bars}
    cities = sorted({*frame["city"], *frame["other"]})
    one, other = (np.searchsorted(cities, frame[side].tolist()) for side in ("city", "other"))
    distances = np.zeros((len(cities),) * 2)
    distances[one, other] = distances[other, one] = np.sqrt((1.01 - frame["similarity"]).clip(0))
    points = scaled_map(distances).points
    nodes = DataFrame(points, columns=["x", "y"]).assign(city=cities)
    ends = dict(zip(("x", "y", "x2", "y2"), np.hstack([points[one], points[other]]).T, strict=True))
    edges = frame.assign(**ends)[frame["linked"]]
    axes = {name: amount(name, axis=None, scale={"zero": False, "padding": 45}) for name in "xy"}
    width = amount(
        "similarity",
        "Correlation",
        scale={"range": [0.6, 7], "zero": False},
        legend={"format": ".2f", "tickCount": 4},
    )
    lines = {"x2": {"field": "x2"}, "y2": {"field": "y2"}, "strokeWidth": width}
    said = {
        "tooltip": [{"field": "city"}, {"field": "other"}, {"field": "similarity", "format": ".2f"}]
    }
    layers = [data(edges) | mark("rule", lines | said, color=MUTED, opacity=0.6)] * bool(len(edges))
    layers += [
        data(nodes)
        | mark(
            "circle",
            {"color": coloured("city", cities) | {"legend": None}, **tooltip("city", shares=[])},
            size=260,
            opacity=1,
        ),
        data(nodes) | mark("text", {"text": {"field": "city"}}, **_LABEL | {"dy": -18}),
    ]
    return {"width": WIDTH - 100, "height": 380, "encoding": axes, "layer": layers}


def _positions(frame: DataFrame, name: str, side: int, labels: Sequence[str] = STYLES) -> Chart:
    turned = tuple(labels) == STYLES  # other labels give the axes no meaning
    reach = float(frame[["x", "y"]].abs().max(axis=None)) * 1.25 or 1
    scale = {"scale": {"domain": [-reach, reach], "nice": False}, "axis": {"tickCount": 5}}
    axes = {
        "x": amount("x", "← masculine · feminine →" if turned else "MDS 1", **scale),
        "y": amount("y", "← aesthetic · comfort →" if turned else "MDS 2", **scale),
    }
    colour = coloured("cluster", frame["cluster"], "Cluster")
    # Names that would collide go below their points, turn by turn.
    rows = frame.sort_values("x").assign(below=_crowded(frame.sort_values("x"), reach))
    layers = [
        mark("rule", {"x": {"datum": 0}}, color=INK, opacity=0.1),
        mark("rule", {"y": {"datum": 0}}, color=INK, opacity=0.1),
        mark(
            "circle", axes | {"color": colour} | tooltip(name, shares=labels), size=170, opacity=1
        ),
        mark("text", axes | {"text": {"field": name}}, **_LABEL | {"dy": {"expr": "datum.below"}}),
    ]
    return {**data(rows), "width": side, "height": 420, "layer": layers}


def _crowded(frame: DataFrame, reach: float) -> list[int]:
    """Each name's offset in pixels: the first that no name or point nearby has taken."""
    points = list((frame[["x", "y"]] * [210, -210] / reach).itertuples(index=False))
    placed: list[tuple[float, float]] = list(points)
    offsets = []
    for x, y in points:
        tries = (-14, 16, -27, 29, -40, 42)
        free = (
            dy
            for dy in tries
            if all(abs(x - px) > 70 or abs(y + dy - py) > 12 for px, py in placed)
        )
        offsets.append(next(free, tries[0]))
        placed.append((x, y + offsets[-1]))
    return offsets


def positioning(frame: DataFrame) -> Chart:
    return _positions(frame, frame.columns[0], 420, frame.attrs["labels"])


def experts(frame: DataFrame) -> Chart:
    both = DataFrame(frame.attrs["maps"]).groupby("who", sort=False)
    titled = (
        {"title": {"text": f"By {who}", "fontSize": 13}} | _positions(one, "brand", 420)
        for who, one in both
    )
    return {"hconcat": list(titled), "resolve": {"scale": {"color": "independent"}}}


def places(frame: DataFrame) -> Chart:
    land = {
        "values": json.loads(_LAND.read_text()),
        "format": {"type": "topojson", "feature": "land"},
    }
    rows = frame.head(_MOST_PLACES)
    rows = rows.assign(state=np.where(rows["firing"] > 0, "alerts firing", "quiet"))
    where = {"longitude": amount("longitude"), "latitude": amount("latitude")}
    colour = category(
        "state", scale={"domain": ["alerts firing", "quiet"], "range": ["#2a9d78", ACCENT]}
    )
    size = amount("sightings", scale={"range": [50, 520], "type": "sqrt"}, legend=None)
    said = tooltip("city", "sightings", "firing", shares=[])
    layers = [
        {"data": land} | mark("geoshape", fill=MUTED, opacity=0.28, tooltip=False, clip=True),
        data(rows)
        | mark(
            "circle",
            where | {"size": size, "color": colour} | said,
            opacity=0.85,
            stroke="white",
            strokeWidth=1,
        ),
    ]
    inhabited = {"type": "MultiPoint", "coordinates": [[-165, 0], [180, 0], [0, 84], [0, -56]]}
    projection = {
        "type": "equalEarth",
        "fit": {"type": "Feature", "geometry": inhabited, "properties": {}},
    }
    return {"width": WIDTH, "height": 330, "projection": projection, "layer": layers}
