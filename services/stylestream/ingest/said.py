"""What a photo's metadata says of it."""

from datetime import datetime
from typing import NamedTuple

from stylestream.places.sphere import Position

MAX_NAME = 200


class Said(NamedTuple):
    position: Position | None = None
    taken_at: datetime | None = None
    photographer: str = ""
    city: str = ""

    def or_else(self, other: "Said") -> "Said":
        return Said._make(own or its for own, its in zip(self, other, strict=True))


NOTHING = Said()
