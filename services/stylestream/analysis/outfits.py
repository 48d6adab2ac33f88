"""The pictures behind a number. An outfit goes by `PHOTO_ID/PERSON`."""

import base64
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

from more_itertools import chunked

from stylestream.analysis.counts import Streets, Style
from stylestream.analysis.store import Store
from stylestream.locations import is_web
from stylestream.store.database import ITEMS_PER_QUERY, statement
from stylestream.store.remembered import remembered

SHOWN = 6
_LOOKED_THROUGH = 40_000  # sightings: of a larger span, only the latest days
_MOST_STYLES = 200


class Credit(NamedTuple):
    name: str
    licence: str
    page: str


def typical_outfits(
    streets: Streets,
    styles: Sequence[Style],
    cities: Sequence[str],
    first: date,
    end: date,
    count: int = SHOWN,
) -> list[list[str]]:
    """For each style, those nearest to their codeword's centroid, from different shoots first."""
    if streets.is_imported or not styles or styles[0].level == "label":
        return [[] for _ in styles]
    asked = {"book": streets.book, "cities": list(cities), "first": first, "end": end}
    wanted: dict[str, object] = {
        "family": styles[0].level == "family",
        "styles": [one.id for one in styles[:_MOST_STYLES]],
    }
    query = statement("analysis/typical")
    database = streets.store.database
    found = dict(database.rows(query, most=_LOOKED_THROUGH, count=count, **asked, **wanted))
    if remembered(database)["thinned"]:
        found = _with_pictures(streets.store, found, asked | wanted, count)
    return [found.get(one.id, []) for one in styles]


def _with_pictures(
    store: Store, typical: dict[int, list[str]], asked: dict[str, Any], count: int
) -> dict[int, list[str]]:
    """Outfits that were kept take the place of those whose thumbnails are gone."""

    def pictured(outfits: dict[int, list[str]]) -> dict[int, list[str]]:
        left = thumbnails(store, chain.from_iterable(outfits.values()))
        return {style: [one for one in some if one in left] for style, some in outfits.items()}

    found = pictured(typical)
    if short := [one for one in asked["styles"] if len(found.get(one, ())) < count]:
        query, more = statement("analysis/kept_outfits"), {"styles": short, "count": count}
        for style, kept in pictured(dict(store.database.rows(query, **asked | more))).items():
            found[style] = list(dict.fromkeys([*found.get(style, ()), *kept]))[:count]
    return found


def thumbnails(store: Store, outfits: Iterable[str]) -> dict[str, bytes]:
    found = {}
    for some in chunked(set(outfits), ITEMS_PER_QUERY):
        wanted = [(photo, int(person)) for photo, person in (one.split("/") for one in some)]
        for outfit, jpeg in store.database.blobs(statement("thumbnails"), wanted=wanted):
            found[outfit.decode()] = jpeg
    return found


def inline_thumbnails(store: Store, outfits: Iterable[str]) -> dict[str, str]:
    return {one: as_data_url(jpeg) for one, jpeg in thumbnails(store, outfits).items()}


def as_data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def credits_of(store: Store, outfits: Iterable[str]) -> dict[str, Credit]:
    """By photo id, where there is one."""
    found = {}
    for ids in chunked({one.partition("/")[0] for one in outfits}, ITEMS_PER_QUERY):
        for photo, name, licence, page in store.database.rows(
            statement("analysis/credits"), ids=ids
        ):
            found[photo] = Credit(name, licence, page if is_web(page) else "")
    return found
