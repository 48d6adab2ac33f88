"""An analysis's chart as a file, with the outfits behind it."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import vl_convert
from pandas import DataFrame

from stylestream.analysis.charts import chart_of
from stylestream.analysis.charts.bars import labelled
from stylestream.analysis.charts.marks import CONFIG, INK, WIDTH, Chart, category, data, mark
from stylestream.analysis.outfits import credits_of, inline_thumbnails
from stylestream.analysis.store import Store
from stylestream.errors import UserError

_RENDERERS: dict[str, Callable[..., Any]] = {
    ".png": lambda chart, **options: vl_convert.vegalite_to_png(chart, scale=2, **options),
    ".svg": lambda chart, **options: vl_convert.vegalite_to_svg(chart, **options).encode(),
    ".pdf": vl_convert.vegalite_to_pdf,
}
_IN_A_ROW, _MOST_ROWS = 6, 20


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in _RENDERERS:
        raise UserError(f"a plot's name must end in {', '.join(_RENDERERS)}")


def plot(frame: DataFrame, path: Path | str, store: Store | None = None) -> None:
    """With the store, the frame's outfits are shown too."""
    check_plot_name(path := Path(path))
    notes = [line for note in frame.attrs["notes"] for line in textwrap.wrap(note, 115)]
    chart, outfits = chart_of(frame), store and _outfits(frame, store)
    if chart and outfits and _has_rows_of_outfits(frame):  # each bar beside its outfits
        chart["height"] = outfits["height"]
        outfits["encoding"]["y"] |= {
            "axis": None,
            "scale": {"domain": [one["label"] for one in chart["data"]["values"]]},
        }
    parts = [one for one in (chart, outfits) if one]
    config = CONFIG | {key: one for part in parts for key, one in part.pop("config", {}).items()}
    blank = (
        data([{}])
        | mark("text", text="Nothing to show", color=INK)
        | {"width": WIDTH, "height": 40}
    )
    whole = parts[0] if len(parts) == 1 else {"hconcat": parts, "spacing": 20} if parts else blank
    title = {"text": textwrap.wrap(frame.attrs["title"], 85), "subtitle": notes}
    path.write_bytes(
        rendered(whole | {"title": title, "config": config, "padding": 16}, path.suffix)
    )


def rendered(chart: Chart, suffix: str) -> bytes:
    return bytes(_RENDERERS[suffix.lower()](chart, allowed_base_urls=[]))


def _has_rows_of_outfits(frame: DataFrame) -> bool:
    return "outfits" in frame and isinstance(frame["outfits"].iloc[0], list)


def _outfits(frame: DataFrame, store: Store) -> Chart | None:
    if frame.empty or frame.attrs["analysis"] == "scale":
        return None
    if _has_rows_of_outfits(frame):
        rows = dict(zip(labelled(frame)["label"], frame["outfits"], strict=False))
    elif "outfit" in frame:
        some = frame["outfit"].head(_IN_A_ROW * _MOST_ROWS).tolist()
        starts = range(0, len(some), _IN_A_ROW)
        rows = {
            f"{at + 1} to {min(at + _IN_A_ROW, len(some))}": some[at : at + _IN_A_ROW]
            for at in starts
        }
    else:
        return None
    pictures = inline_thumbnails(store, (one for row in rows.values() for one in row))
    cells = [
        {"row": label, "at": at, "url": pictures[one]}
        for label, row in rows.items()
        for at, one in enumerate(filter(pictures.get, row))
    ]
    encoding = {
        "y": category("row", axis={"ticks": False}),
        "x": category("at", axis=None),
        "url": {"field": "url"},
    }
    credited = sorted(
        {f"{one.name} ({one.licence})" for one in credits_of(store, pictures).values()}
    )
    lines = textwrap.wrap("Photos: " + "; ".join(credited), 90) if credited else ""
    footnote = {"title": {"text": lines, "orient": "bottom", "fontSize": 9, "fontWeight": "normal"}}
    sizes = {"width": {"step": 50}, "height": {"step": 84}}
    return (
        data(cells) | mark("image", encoding, width=48, height=80) | sizes | footnote
        if cells
        else None
    )
