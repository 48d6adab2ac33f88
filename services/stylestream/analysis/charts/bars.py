"""Ranked bars, with their intervals."""

from pandas import DataFrame

from stylestream.analysis.charts.marks import (
    ACCENT,
    INK,
    MUTED,
    STYLE_COLOURS,
    WIDTH,
    Chart,
    amount,
    category,
    coloured,
    data,
    mark,
    percent,
    tooltip,
)
from stylestream.vision.heads import STYLES

_KIND_COLOURS = dict.fromkeys(("appearing", "rising"), "#2a9d78") | {"steady": MUTED}
_KIND_COLOURS |= dict.fromkeys(("disappearing", "fading"), "#d1603d")
_MOST_BARS = 60
_BEFORE = "#d98a1f"


def labelled(frame: DataFrame) -> DataFrame:
    """With a `label` that tells each row from the others."""
    several = "city" in frame and frame["city"].nunique() > 1
    label = (frame["city"] + ": " if several else "") + frame["name"]
    label += ", " + frame["window_start"].astype(str) if "expected_share" in frame else ""
    twice = label.duplicated(keep=False)
    return frame.assign(label=label.where(~twice, label + " (" + frame["style"] + ")")).head(
        _MOST_BARS
    )


def _ranked(frame: DataFrame, title: str, colour: Chart, against: str | None = None) -> Chart:
    layers = [
        mark("bar", {"x": percent("share", title), "color": colour}, opacity=0.85, height=14),
        mark(
            "rule", {"x": amount("low", title), "x2": {"field": "high"}}, color=INK, strokeWidth=1.5
        ),
    ]
    if against:
        layers += [
            mark(
                "point",
                {"x": amount(against, title)},
                shape="diamond",
                filled=True,
                color=_BEFORE,
                size=70,
                opacity=1,
            )
        ]
    shared = {"y": category("label"), **tooltip("label")}
    return {
        **data(frame),
        "width": WIDTH - 180,
        "height": {"step": 22},
        "encoding": shared,
        "layer": layers,
    }


def shifts(frame: DataFrame) -> Chart:
    kinds = frame["kind"].unique().tolist()
    colour = category(
        "kind", scale={"domain": kinds, "range": [_KIND_COLOURS[one] for one in kinds]}
    )
    return _ranked(
        labelled(frame),
        "Share of outfits (line: 95% interval; diamond: the window before)",
        colour,
        "previous_share",
    )


def distinctive(frame: DataFrame) -> Chart:
    return _ranked(
        labelled(frame),
        "Share of outfits (line: 95% interval; diamond: elsewhere)",
        {"value": ACCENT},
        "share_elsewhere",
    )


def common(frame: DataFrame) -> Chart:
    return _ranked(labelled(frame), "Share of outfits (line: 95% interval)", {"value": ACCENT})


def sportive(frame: DataFrame) -> Chart:
    shown = frame.assign(label=frame["brand"]).head(_MOST_BARS)
    return _ranked(
        shown, "Sportive outfits (line: 95% interval)", {"value": STYLE_COLOURS["sporty"]}
    )


def _stacked(frame: DataFrame, row: str, colour: Chart, title: str) -> Chart:
    encoding = {
        "y": category(row),
        "x": percent("share", title, scale={"domain": [0, 1]}),
        "color": colour,
    }
    encoding |= {"order": {"field": "at"}} | tooltip(row, colour["field"], shares=["share"])
    rows = frame.assign(at=range(len(frame)))
    return {**data(rows), "width": WIDTH - 140, "height": {"step": 24}, **mark("bar", encoding)}


def types(frame: DataFrame) -> Chart:
    colours = [STYLE_COLOURS[one] for one in ("street", "sexy", "modern")] + ["#d8c9a3"]
    colour = category("type", scale={"domain": frame["type"].unique().tolist(), "range": colours})
    return _stacked(frame.head(4 * _MOST_BARS), frame.columns[0], colour, "Share of outfits")


def nearest(frame: DataFrame) -> Chart:
    rows = [{"label": "The chosen mix", **frame.attrs["mix"]}]
    for at, one in enumerate(frame.head(_MOST_BARS).to_dict("records"), 1):
        rows.append({"label": f"{at}. {one['brand']}, {one['season']}", **one})
    long = DataFrame(
        {"label": row["label"], "style": one, "share": row[one]} for row in rows for one in STYLES
    )
    return _stacked(long, "label", coloured("style", STYLES), "Probability")


def leads(frame: DataFrame) -> Chart:
    rows = frame.assign(
        label=frame["name"] + ": " + frame["leader"] + " before " + frame["follower"]
    ).head(_MOST_BARS)
    title = f"Lead in {frame.attrs['period']}s (line: 90% interval)"
    layers = [
        mark(
            "rule",
            {"x": amount("shortest", title, axis={"tickMinStep": 1}), "x2": {"field": "longest"}},
            color=INK,
        ),
        mark(
            "circle",
            {"x": amount("lag", title), "color": coloured("leader", rows["leader"], "Leader")},
            size=130,
            opacity=1,
        ),
    ]
    return {
        **data(rows),
        "width": WIDTH - 240,
        "height": {"step": 24},
        "encoding": {"y": category("label")},
        "layer": layers,
    }


def figures(frame: DataFrame) -> Chart:
    """Of `evaluate`: the figures that are shares."""
    shares = frame[~frame["measure"].str.contains("ANOVA|Tukey")]
    rows = shares.assign(
        label=shares["measure"]
        + shares["source"].map(lambda one: "" if one == "all" else f": {one}")
    )
    x = percent("value", "Share of the cases", scale={"domain": [0, 1]})
    layers = [
        mark(
            "bar",
            {"x": x, "color": coloured("source", rows["source"]) | {"legend": None}},
            height=14,
        ),
        mark(
            "text",
            {"x": x, "text": {"field": "value", "format": ".1%"}},
            align="left",
            dx=4,
            color=INK,
        ),
    ]
    y = category("label", axis={"labelLimit": 420})
    return {
        **data(rows),
        "width": WIDTH - 200,
        "height": {"step": 20},
        "encoding": {"y": y},
        "layer": layers,
    }


def style(frame: DataFrame) -> Chart:
    shown = frame.assign(label=frame["city"]).head(_MOST_BARS)
    return _ranked(shown, "Share of outfits (line: 95% interval)", {"value": ACCENT})


def alerts(frame: DataFrame) -> Chart:
    title = "Share of outfits (line: 95% interval; diamond: expected)"
    return _ranked(labelled(frame), title, {"value": _KIND_COLOURS["rising"]}, "expected_share")


def rejects(frame: DataFrame) -> Chart:
    x = amount("rejects", "Rejects", axis={"tickMinStep": 1})
    bars = mark("bar", {"y": category("reason"), "x": x}, color=_KIND_COLOURS["fading"], height=14)
    return {**data(frame), "width": WIDTH - 140, "height": {"step": 26}, **bars}
