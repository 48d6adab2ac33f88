"""What a source says of a photo before the photo is opened."""

import os
import re
import time
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from stylestream.events import MAX_TEXT
from stylestream.places.sphere import Position

_last_stamp = 0


def stamp() -> int:
    """Unix nanoseconds, and never the same twice: of two rows for one photo, the later wins."""
    global _last_stamp
    _last_stamp = max(time.time_ns(), _last_stamp + 1)
    return _last_stamp


def source_name(path: Path) -> str:
    """Absolute, and valid UTF-8 even if the file's name is not."""
    absolute = os.path.abspath(path)  # noqa: PTH100
    return os.fsencode(absolute).decode(errors="backslashreplace")[:MAX_TEXT]


def url_name(url: str) -> str:
    """Without any user name and password."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url.strip())[:MAX_TEXT]


@dataclass(frozen=True)
class Offer:
    """What an offer lacks is taken from the file's EXIF."""

    place: Path | str  # a file, or a URL
    source: str
    position: Position | None = None
    city: str = ""
    taken_at: datetime | None = None  # without a zone, it is the city's local time
    photographer: str = ""
    licence: str = ""
    brand: str = ""
    season: str = ""
    sportive: bool | None = None
    offered_at: int = field(default_factory=stamp)
