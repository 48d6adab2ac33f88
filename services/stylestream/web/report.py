"""A trend report: one HTML file that needs nothing else, and prints."""

from datetime import date
from pathlib import Path
from typing import Any

from markupsafe import Markup

from stylestream.analysis.answers import TooLittleError, listed
from stylestream.analysis.catalogue import ANALYSES
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.analysis.wardrobes import Wardrobes
from stylestream.errors import UserError
from stylestream.vision.heads import STYLES
from stylestream.web.panels import Panel, on_paper, panel_html
from stylestream.web.rendering import render


def report(store: Store, **options: Any) -> str:
    asked = Question.of_options(**options)
    if asked.city and asked.brand:
        raise UserError("a report is of cities or of brands")
    if asked.brand and (asked.period or asked.codebook):
        raise UserError("a brand's report goes by season, and takes no period or codebook")
    dates = asked.model_dump(include={"since", "until", "window"})
    on_runways = asked.brand or (not asked.city and store.volumes().empty)
    names = store.brands(asked.brand) if on_runways else store.cities(asked.city)
    panels = _of_brands(store, asked, dates) if on_runways else _of_cities(asked, dates)
    sections, lacking = [], []
    for name, chosen, _ in panels:
        try:
            frame = ANALYSES[name](store, **chosen)
            sections.append(Markup(panel_html(store, frame, on_paper, csv=None)))
        except TooLittleError as error:
            if name == "common":
                raise
            lacking.append(f"{ANALYSES[name].summary.removesuffix('.')}: {error}")
    return render(
        "report.html",
        title=(listed(names) or ("The runways" if on_runways else "All cities")) + asked.when,
        sections=sections,
        lacking=lacking,
        today=date.today(),
        synthetic=store.is_synthetic(),
        css=Markup((Path(__file__).with_name("static") / "app.css").read_text()),
    )


def _of_cities(asked: Question, dates: dict[str, Any]) -> list[Panel]:
    here = {"city": asked.city, "codebook": asked.codebook}
    then, each = here | dates, 4 if len(asked.city) == 1 else 2
    up_to_its_end = {
        "period": asked.period,
        "city": asked.city,
        "until": asked.until or asked.window,
        "since": asked.since,
    }
    return [
        Panel("alerts", then | {"top": 6}),
        Panel("movers", then | {"period": asked.period, "top": each}),
        Panel("distinctive", then | {"top": each}),
        Panel("common", then | {"top": 8}),
        Panel("mix", up_to_its_end),
        Panel("similarity", then),
        Panel("forecast", here | up_to_its_end | {"since": None, "top": 4}),
    ]


def _of_brands(store: Store, asked: Question, dates: dict[str, Any]) -> list[Panel]:
    chosen = dates | {"brand": asked.brand}
    sums = Wardrobes(store, asked).sums
    usual = ",".join(f"{style}={sums[style].sum():f}" for style in STYLES)
    own = [Panel(name, chosen) for name in ("seasons", "dependency", "scale")]
    among_all = [Panel(name, dates) for name in ("positioning", "types", "sportive")]
    return [Panel("nearest", chosen | {"mix": usual}), *own, *among_all]
