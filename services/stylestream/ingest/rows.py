"""From the cells of a row, be it of a manifest or of a JSON event, to an offer."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime

from stylestream.errors import Reason, UnusableError
from stylestream.events import MAX_TEXT
from stylestream.ingest.offers import Offer, Place
from stylestream.places.listed import POSITION_COLUMNS
from stylestream.places.sphere import Position, position_if_real
from stylestream.seasons import season_named
from stylestream.tables import number

COLUMNS = POSITION_COLUMNS | {
    "path": ("file", "filename", "file_path", "image", "image_path", "photo", "source_file"),
    "url": ("image_url", "photo_url", "download_url"),
    "city": (),
    "taken_at": (
        *("created_time", "date_taken", "datetime_original", "taken", "captured_at"),
        *("datetime", "timestamp", "created_at"),
    ),
    "date": (),
    "time": (),
    "photographer": ("user", "user_id", "username", "owner", "author", "artist"),
    "licence": ("license",),
    "credit": ("attribution",),
    "page": ("page_url",),
    "brand": (),
    "season": (),
    "sportive": (),
}
_ANSWERS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "x"), True)
_ANSWERS |= dict.fromkeys(("0", "0.0", "false", "no", "n"), False)
_ANGLE = re.compile(
    r"([\d.,]+) ?(?:°|deg)?(?: ?([\d.,]+) ?['\u2032])?(?: ?([\d.,]+) ?[\"\u2033])? ?(\w)"
)


def offer_of_cells(
    place: Place,
    source: str,
    cells: Mapping[str, str],
    read_time: Callable[[str], datetime | None],
    offered_at: int,
) -> Offer:
    if any(len(text) > MAX_TEXT for text in cells.values()):
        raise UnusableError(Reason.BAD_ROW, f"a value has over {MAX_TEXT} characters")
    brand, season = runway_of(cells)
    return Offer(
        place,
        source,
        position=_position(cells),
        city=cells.get("city", ""),
        taken_at=read_time(time_text(cells)),
        photographer=cells.get("photographer", ""),
        licence=cells.get("licence", ""),
        credit=cells.get("credit", ""),
        page=cells.get("page", ""),
        brand=brand,
        season=season,
        sportive=_sportive(cells) if brand else None,
        offered_at=offered_at,
    )


def time_text(cells: Mapping[str, str]) -> str:
    return cells.get("taken_at") or " ".join(cells[one] for one in ("date", "time") if one in cells)


def _position(cells: Mapping[str, str]) -> Position | None:
    if "latitude" not in cells or "longitude" not in cells:
        return None
    try:
        return position_if_real(
            _degrees(cells["latitude"], "NS"), _degrees(cells["longitude"], "EW")
        )
    except ValueError:
        written = f"{cells['latitude']!r}, {cells['longitude']!r}"
        raise UnusableError(Reason.BAD_ROW, f"{written} is not a position") from None


def _degrees(text: str, hemispheres: str) -> float:
    """From -33.86, 33.86 S or 33° 51' 36" S."""
    angle = _ANGLE.fullmatch(text)
    if not angle or angle[4].upper() not in hemispheres:
        return number(text.removesuffix("°"))
    size = sum(number(part or "0") / 60.0**place for place, part in enumerate(angle.groups()[:3]))
    return size if angle[4].upper() == hemispheres[0] else -size


def runway_of(cells: Mapping[str, str]) -> tuple[str, str]:
    if "brand" not in cells or "season" not in cells:
        return "", ""
    if not (season := season_named(cells["season"])):
        raise UnusableError(Reason.BAD_ROW, f"{cells['season']!r} is not a season such as 2020 FW")
    return cells["brand"], season


def _sportive(cells: Mapping[str, str]) -> bool | None:
    if (answer := cells.get("sportive", "").casefold()) and answer not in _ANSWERS:
        raise UnusableError(Reason.BAD_ROW, f"sportive is {answer!r}, not yes or no")
    return _ANSWERS.get(answer)
