"""The pages. Each is its heading, its choices and its panels, which the browser then fetches."""

from collections.abc import Callable, Mapping
from typing import Any

from stylestream.analysis.counts import Streets
from stylestream.analysis.histories import chosen_style
from stylestream.analysis.hybrids import mix_of
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.vision.heads import STYLES
from stylestream.web.panels import Panel
from stylestream.windows import Period, Window

Asked = Mapping[str, str]
Page = dict[str, Any]

_WEEKS_LISTED = 26
_FIRST_MIX = "street=40,modern=40,sporty=20"


def now(store: Store, asked: Asked) -> Page:
    alerts = Panel("alerts", {"top": asked.get("top") or 6}, wide=True)
    return {"title": "Now", "panels": [alerts, Panel("places", {}, wide=True)]}


def city(store: Store, asked: Asked) -> Page:
    cities = store.volumes()["city"].unique().tolist()
    (name,) = store.cities([asked["city"]]) if asked.get("city") else cities[:1] or [""]
    here = {"city": name, "codebook": asked.get("codebook")}
    then = here | {"window": asked.get("window")}
    panels = [
        Panel("movers", then | {"top": 4}, wide=True),
        Panel("distinctive", then | {"top": 4}, wide=True),
        Panel("mix", {"city": name}),
        Panel("similarity", then),
        Panel("common", then | {"top": 8}, wide=True),
        Panel("alerts", {"city": name, "top": 3}, wide=True),
    ]
    choices = {"city": name, "cities": sorted(cities), "windows": _windows(store, [name])}
    return {"title": name or "City", "panels": panels if name else panels[:1], **choices}


def style(store: Store, asked: Asked) -> Page:
    book = {"codebook": asked.get("codebook")}
    if not asked.get("style"):
        return {
            "title": "Styles",
            "style": None,
            "panels": [Panel("common", book | {"top": 48}, wide=True)],
        }
    streets = Streets(store, Question.of_options(style=asked["style"], **book))
    chosen = chosen_style(streets)
    assert chosen
    own = (
        streets.codewords.iloc[:0]
        if chosen.level == "label"
        else streets.codewords[streets.codewords[chosen.level] == chosen.id]
    )
    it = {"style": chosen.key, "codebook": streets.book}
    panels = [
        Panel("style", it, wide=True),
        Panel("history", it | {"city": asked.get("city")}),
        Panel("forecast", it | {"city": asked.get("city")}),
        Panel("leads", it, wide=True),
        Panel("alerts", it | {"top": 6}, wide=True),
    ]
    palette = list(
        dict.fromkeys(colour for some in zip(*own["colours"], strict=False) for colour in some)
    )
    about = {
        "style": chosen,
        "book": streets.book,
        "palette": palette[:10],
        "members": own.to_dict("records"),
    }
    return {
        "title": chosen.name,
        "panels": panels,
        "cities": sorted(store.volumes()["city"].unique()),
        **about,
    }


def compare(store: Store, asked: Asked) -> Page:
    then = {"window": asked.get("window"), "codebook": asked.get("codebook")}
    panels = [Panel("similarity", then), Panel("tsne", then), Panel("perception", then, wide=True)]
    return {"title": "Compare", "panels": panels, "windows": _windows(store, [])}


def runway(store: Store, asked: Asked) -> Page:
    every = {"sportive": bool(asked.get("sportive"))}
    chosen = every | {"brand": asked.get("brand")}
    mix = asked.get("mix") or _FIRST_MIX
    panels = [Panel(name, chosen) for name in ("seasons", "dependency")]
    panels += [Panel("positioning", every), Panel("types", every), Panel("sportive", {})]
    brands = store.brands()
    solid = [Panel("scale", chosen), Panel("nearest", chosen | {"mix": mix})] if brands else None
    sliders = dict(zip(STYLES, (round(100 * one) for one in mix_of(mix)), strict=True))
    return {
        "title": "Runway",
        "panels": panels if brands else panels[:1],
        "brands": brands,
        "solid": solid,
        "sliders": sliders,
    }


def search(store: Store, asked: Asked) -> Page:
    panels = (
        [Panel("search", {"outfit": asked["outfit"]}, wide=True)] if asked.get("outfit") else []
    )
    return {"title": "Search", "panels": panels}


def pipeline(store: Store, asked: Asked) -> Page:
    return {
        "title": "Pipeline",
        "panels": [Panel("status", {}, wide=True), Panel("throughput", {}), Panel("rejects", {})],
    }


PAGES: dict[str, Callable[[Store, Asked], Page]] = {
    "/": now,
    **{f"/{page.__name__}": page for page in (city, style, compare, runway, search, pipeline)},
}


def _windows(store: Store, cities: list[str]) -> dict[str, list[str]]:
    """For each period, the newest first."""
    found = dict(store.frame("windows", cities=cities).itertuples(index=False))
    listed = {}
    for period in reversed(Period):
        starts = found.get(period.value, [])[: _WEEKS_LISTED if period is Period.WEEK else None]
        listed[f"{period.value.title()}s"] = [str(Window(period, start)) for start in starts]
    return listed
