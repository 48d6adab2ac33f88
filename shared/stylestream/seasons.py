"""Runway seasons, in one spelling."""

import re
from datetime import date

_NAMES = {
    "Resort": ("resort", "cruise", "prespring", "rs", "cr"),
    "SS": ("ss", "spring", "summer", "springsummer", "pe"),
    "Pre-Fall": ("prefall", "pf"),
    "FW": ("fw", "aw", "ah", "fall", "autumn", "winter", "fallwinter", "autumnwinter"),
}
_SEASONS = {spelling: name for name, spellings in _NAMES.items() for spelling in spellings}
_FIRST_MONTHS = {"Resort": 1, "SS": 2, "Pre-Fall": 6, "FW": 8}
_LINES = re.compile("readytowear|rtw|menswear|womenswear|hautecouture|couture")


def season_named(text: str) -> str | None:
    """ "2020 FW" from "FW20", "Fall 2020" or "A/W 2020-21". None if it is no season."""
    name = _SEASONS.get(_LINES.sub("", re.sub("[^a-z]", "", text.lower())))
    year = re.search(r"(?<!\d)(19\d\d|20\d\d|\d\d)(?!\d)", text, re.ASCII)
    if not name or not year:
        return None
    century = "" if len(year[1]) == 4 else "19" if year[1] >= "60" else "20"
    return f"{century}{year[1]} {name}"


def season_start(season: str) -> date:
    """About when it is in the shops, within its own year. That gives the calendar's order."""
    year, name = season.split(" ", 1) if season == season_named(season) else ("1900", "SS")
    return date(int(year), _FIRST_MONTHS[name], 1)
