"""Google Takeout keeps a photo's place and time in a JSON file beside it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec import Struct

from stylestream.ingest.said import NOTHING, Said
from stylestream.ingest.times import is_credible
from stylestream.places.sphere import position_if_real

_LONGEST_STEM = 46
_EDITED = "edited|bearbeitet|modifié|editado|modificato|bewerkt|edytowane|編集済み|effects"
_NAME = re.compile(rf"(.*?)(-(?:{_EDITED}))?(\(\d+\))?(\.[^.]*)", re.IGNORECASE | re.DOTALL)


class _Geo(Struct):
    latitude: float = 0
    longitude: float = 0


class _Time(Struct):
    timestamp: int


class _Sidecar(Struct, rename="camel"):
    photo_taken_time: _Time | None = None
    geo_data: _Geo | None = None  # where the owner put it, and else
    geo_data_exif: _Geo | None = None


def sidecar_names(photo: str) -> Iterator[str]:
    """`IMG(1).JPG` may be a name of its own, or the second `IMG.JPG`, with `IMG.JPG(1).json`."""
    if parts := _NAME.fullmatch(photo):
        stem, _, number, suffix = parts.groups("")
        own, original = (photo, ""), (stem + suffix, number)
        for name, mark in dict.fromkeys([original, own] if number else [own, original]):
            # Cut before the end of its number, the name would be that of a twin's sidecar.
            if mark or parts.end(3) <= _LONGEST_STEM:
                for long in (f"{name}.supplemental-metadata", name, name.removesuffix(suffix)):
                    yield f"{long[:_LONGEST_STEM]}{mark}.json"
            yield f"{name}.supplemental-metadata{mark}.json"
            yield f"{name}{mark}.json"


def read(content: bytes) -> Said:
    """Other JSON says nothing, and the photo's EXIF then has its say."""
    with suppress(msgspec.DecodeError, RecursionError, ValueError, OverflowError):
        sidecar = msgspec.json.decode(content, type=_Sidecar, strict=False)
        places = filter(None, (sidecar.geo_data, sidecar.geo_data_exif))
        positions = filter(None, (position_if_real(geo.latitude, geo.longitude) for geo in places))
        seconds = sidecar.photo_taken_time.timestamp if sidecar.photo_taken_time else 0
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
        return Said(next(positions, None), moment if is_credible(moment) else None)
    return NOTHING
