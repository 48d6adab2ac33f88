"""Where, when and by whom a photo was taken, by its EXIF and else by its XMP."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from PIL.ExifTags import GPS, IFD, Base

from stylestream.images import File, exif_of, opened
from stylestream.ingest.said import MAX_NAME, Said
from stylestream.ingest.times import parse_time
from stylestream.ingest.xmp import read_xmp
from stylestream.places.sphere import Position, position_if_real

_CAPTURE_TIMES = (
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
)
_DAMAGE = (KeyError, TypeError, ValueError, ZeroDivisionError, OverflowError)

Tags = dict[int, Any]


def read_exif(file: File) -> Said:
    with opened(file) as image:
        exif = exif_of(image)
        camera, gps = dict(exif) | exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)
        packet = image.info.get("xmp")
    said = Said(_position(gps), _camera_time(camera) or _gps_time(gps), _text(camera, Base.Artist))
    return said.or_else(read_xmp(packet)) if isinstance(packet, bytes) else said


def _text(tags: Tags, tag: int) -> str:
    value = tags.get(tag, "")
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.partition("\0")[0].strip()[:MAX_NAME]


def _sexagesimal(value: Any) -> float:
    parts = value if isinstance(value, tuple) else (value,)
    return sum(float(part) / 60**place for place, part in enumerate(parts))


def _position(gps: Tags) -> Position | None:
    if _text(gps, GPS.GPSStatus).upper() == "V":
        return None
    with suppress(*_DAMAGE):
        north = {"N": 1, "S": -1}[_text(gps, GPS.GPSLatitudeRef)[:1].upper()]
        east = {"E": 1, "W": -1}[_text(gps, GPS.GPSLongitudeRef)[:1].upper()]
        latitude, longitude = (
            _sexagesimal(gps[tag]) for tag in (GPS.GPSLatitude, GPS.GPSLongitude)
        )
        return position_if_real(north * abs(latitude), east * abs(longitude))
    return None


def _camera_time(camera: Tags) -> datetime | None:
    for time_tag, offset_tag in _CAPTURE_TIMES:
        if local := parse_time(_text(camera, time_tag)):
            offset = _text(camera, offset_tag)
            zoned = re.fullmatch(r"[+-]\d\d:?\d\d", offset) and parse_time(f"{local}{offset}")
            return zoned or local
    return None


def _gps_time(gps: Tags) -> datetime | None:
    with suppress(*_DAMAGE):
        seconds = round(_sexagesimal(gps[GPS.GPSTimeStamp]) * 3600)
        if (day := parse_time(_text(gps, GPS.GPSDateStamp))) and 0 <= seconds <= 86400:
            return day.replace(tzinfo=UTC) + timedelta(seconds=seconds)
    return None
