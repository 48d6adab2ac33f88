"""What a source says of a photo before the photo is opened."""

import os
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from stylestream.events import MAX_TEXT
from stylestream.ingest.said import NOTHING, Said
from stylestream.locations import Location, without_secrets
from stylestream.places.sphere import Position

_ASKS_FOR_CREDIT = re.compile(r"cc[\W_]?by|licenses/by|attribution|gfdl|\bfal\b", re.IGNORECASE)

_last_stamp = 0
_stamping = threading.Lock()


def stamp() -> int:
    """Unix nanoseconds, and never the same twice: of two rows for one photo, the later wins."""
    global _last_stamp
    with _stamping:
        _last_stamp = max(time.time_ns(), _last_stamp + 1)
        return _last_stamp


def source_name(location: Location) -> str:
    """A path is made absolute, and valid UTF-8. A URL loses its login and its tokens."""
    if isinstance(location, str):
        return as_text(without_secrets(location))
    return as_text(os.path.abspath(location))  # noqa: PTH100


def as_text(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")[:MAX_TEXT]


def credit_for(licence: str, name: str) -> str:
    """A name is kept only where the licence asks for it."""
    return name if _ASKS_FOR_CREDIT.search(licence) else ""


class InBucket(NamedTuple):
    """Read with the user's own credentials, so no message from outside may name one."""

    url: str


Place = Path | IO[bytes] | InBucket | str  # a string is a URL on the web


@dataclass(frozen=True)
class Offer:
    """What an offer lacks is taken from its sidecars, and then from the file's own metadata."""

    place: Place
    source: str
    position: Position | None = None
    city: str = ""
    taken_at: datetime | None = None  # without a zone, it is the city's local time
    photographer: str = ""
    licence: str = ""
    credit: str = ""
    page: str = ""
    brand: str = ""
    season: str = ""
    sportive: bool | None = None
    feed: str = ""
    city_if_none: str = ""
    sidecars: Said = NOTHING
    offered_at: int = field(default_factory=stamp)
