"""The three-dimensional style scale. The parameters `turn` and `tilt` rotate it."""

from pandas import DataFrame

from stylestream.analysis.charts.marks import (
    INK,
    MUTED,
    STYLE_COLOURS,
    Chart,
    amount,
    category,
    data,
    mark,
    tooltip,
)
from stylestream.analysis.hybrids import TYPES
from stylestream.vision.heads import STYLES

_TIPS = {
    "street": (-1, 0, 0),
    "sexy": (1, 0, 0),
    "retro": (0, -1, 0),
    "modern": (0, 1, 0),
    "sporty": (0, 0, 1),
}
_RIM = ("street", "retro", "sexy", "modern", "street")


def _projected(x: str, y: str, z: str, suffix: str = "") -> list[Chart]:
    depth = f"({x} * sin(turn * PI / 180) + {y} * cos(turn * PI / 180))"
    return [
        {
            "calculate": f"{x} * cos(turn * PI / 180) - {y} * sin(turn * PI / 180)",
            "as": f"across{suffix}",
        },
        {
            "calculate": f"{depth} * sin(tilt * PI / 180) + {z} * cos(tilt * PI / 180)",
            "as": f"up{suffix}",
        },
    ]


def scale(frame: DataFrame) -> Chart:
    own = _projected("datum.x", "datum.y", "datum.z")
    tips = [{"style": name, "x": x, "y": y, "z": z} for name, (x, y, z) in _TIPS.items()]
    rim = [dict(zip("xyz", _TIPS[name], strict=True), at=at) for at, name in enumerate(_RIM)]
    colours = [STYLE_COLOURS[one] for one in ("street", "sexy", "modern")] + ["#c9b57f"]
    colour = category("type", "Dominant type", scale={"domain": list(TYPES), "range": colours})
    to_the_centre = {"x2": {"datum": 0}, "y2": {"datum": 0}}
    to_the_floor = {"y2": {"field": "up_floor"}}
    beyond = _projected("1.13 * datum.x", "1.13 * datum.y", "1.1 * datum.z")
    chosen = _projected("chosen[0]", "chosen[1]", "chosen[2]")
    outfits = data(frame.drop(columns="outfit"))
    layers = [
        data(rim)
        | {"transform": own}
        | mark("line", {"order": {"field": "at"}}, color=MUTED, strokeWidth=1, tooltip=False),
        data(tips) | {"transform": own} | mark("rule", to_the_centre, color=INK, tooltip=False),
        outfits
        | {"transform": own + _projected("datum.x", "datum.y", "0", "_floor")}
        | mark("rule", to_the_floor, color=MUTED, opacity=0.15, tooltip=False),
        outfits
        | {"transform": own}
        | mark("circle", {"color": colour, **tooltip("brand", "season", shares=STYLES)}, size=34),
        data(tips)
        | {"transform": beyond}
        | mark(
            "text",
            {"text": {"field": "style"}},
            fontSize=14,
            fontWeight="bold",
            tooltip=False,
        ),
        data([{}])
        | {"transform": [{"filter": "length(chosen) == 3"}, *chosen]}
        | mark("point", shape="diamond", size=320, strokeWidth=3, color="#d1603d", tooltip=False),
    ]
    axes = {
        "x": amount("across", axis=None, scale={"domain": [-1.3, 1.3], "nice": False}),
        "y": amount("up", axis=None, scale={"domain": [-0.95, 1.2], "nice": False}),
    }
    params = [
        {"name": "turn", "value": 25},
        {"name": "tilt", "value": 32},
        {"name": "chosen", "value": []},
    ]
    return {"params": params, "width": 540, "height": 440, "encoding": axes, "layer": layers}
