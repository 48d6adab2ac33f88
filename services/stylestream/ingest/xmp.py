"""Where, when and by whom a photo was taken, by a packet of XMP: in the file or beside it."""

import re
from contextlib import suppress
from xml.etree import ElementTree

from stylestream.ingest.said import MAX_NAME, NOTHING, Said
from stylestream.ingest.times import parse_time
from stylestream.places.sphere import Position, position_if_real

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_EXIF, _PHOTOSHOP = "{http://ns.adobe.com/exif/1.0/}", "{http://ns.adobe.com/photoshop/1.0/}"
_CREATOR = "{http://purl.org/dc/elements/1.1/}creator"
_COUNTRY_CODE = "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}CountryCode"
# Not xmp:CreateDate, which an editor sets to the day on which it made the file.
_CAPTURE_TIMES = (
    f"{_EXIF}DateTimeOriginal",
    f"{_PHOTOSHOP}DateCreated",
    f"{_EXIF}DateTimeDigitized",
)
_HAVE_STATES = ("us", "usa", "united states")
_ANGLE = re.compile(r"([\d.]+(?:,[\d.]+){0,2}) ?([NSEW])")

Properties = dict[str, str]


def read_xmp(packet: bytes) -> Said:
    """A damaged packet says nothing."""
    found = _properties(packet.decode(errors="replace"))
    if not found:
        return NOTHING
    times = (parse_time(found.get(name, "")) for name in _CAPTURE_TIMES)
    return Said(
        _position(found), next(filter(None, times), None), found.get(_CREATOR, ""), _city(found)
    )


def _properties(text: str) -> Properties:
    """Of the photo itself: nested ones tell of its subject, or of pictures pasted into it."""
    # Cutting the RDF out drops the padding after it, and any entities declared before it.
    start, end = text.find("<rdf:RDF"), text.rfind("</rdf:RDF>")
    found: Properties = {}
    with suppress(ElementTree.ParseError):
        root = ElementTree.fromstring(text[start:end] + "</rdf:RDF>")
        for description in root.iterfind(f"{_RDF}Description"):
            found |= description.attrib
            for one in description:
                found[one.tag] = one.findtext(f"*/{_RDF}li") or one.text or ""
    return {name: value.strip()[:MAX_NAME] for name, value in found.items()}


def _position(found: Properties) -> Position | None:
    if found.get(f"{_EXIF}GPSStatus") == "V":
        return None
    with suppress(ValueError):
        return position_if_real(
            _degrees(found, f"{_EXIF}GPSLatitude", "NS"),
            _degrees(found, f"{_EXIF}GPSLongitude", "EW"),
        )
    return None


def _degrees(found: Properties, name: str, hemispheres: str) -> float:
    """From 48,51.42N or 48,51,25N. Apple writes 48.857, and the N in a property of its own."""
    angle = _ANGLE.match(found.get(name, "").lstrip("-") + found.get(f"{name}Ref", ""))
    if not angle or angle[2] not in hemispheres:
        raise ValueError("no angle with its hemisphere")
    size = sum(float(part) / 60.0**place for place, part in enumerate(angle[1].split(",")))
    return size if angle[2] == hemispheres[0] else -size


def _city(found: Properties) -> str:
    """As the atlas takes it, which knows the states of one country only."""
    city, state, country = (found.get(_PHOTOSHOP + one, "") for one in ("City", "State", "Country"))
    country = found.get(_COUNTRY_CODE) or country
    state = state if country.lower() in _HAVE_STATES else ""
    return city and ", ".join(filter(None, (city, state, country)))
