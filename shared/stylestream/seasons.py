"""Runway seasons, in one spelling."""

import re

_NAMES = {
    "Resort": ("resort", "cruise", "prespring", "rs", "cr"),
    "SS": ("ss", "spring", "summer", "springsummer", "pe"),
    "Pre-Fall": ("prefall", "pf"),
    "FW": ("fw", "aw", "ah", "fall", "autumn", "winter", "fallwinter", "autumnwinter"),
}
_SEASONS = {spelling: name for name, spellings in _NAMES.items() for spelling in spellings}
_LINES = re.compile("readytowear|rtw|menswear|womenswear|hautecouture|couture")


def season_named(text: str) -> str | None:
    """ "2020 FW" from "FW20", "Fall 2020" or "A/W 2020-21". None if it is no season."""
    name = _SEASONS.get(_LINES.sub("", re.sub("[^a-z]", "", text.lower())))
    year = re.search(r"(?<!\d)(19\d\d|20\d\d|\d\d)(?!\d)", text, re.ASCII)
    if not name or not year:
        return None
    century = "" if len(year[1]) == 4 else "19" if year[1] >= "60" else "20"
    return f"{century}{year[1]} {name}"
