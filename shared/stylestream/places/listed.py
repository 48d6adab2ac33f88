"""The cities that claim a circle around them: the user's own, and the paper's sixteen."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from zoneinfo import available_timezones

from stylestream.errors import UserError
from stylestream.events import MAX_CITY_NAME, City
from stylestream.places.sphere import Position, position_if_real
from stylestream.tables import Table, number

RADIUS_KM = 100
POSITION_COLUMNS = {
    "latitude": ("lat", "gps_latitude"),
    "longitude": ("lon", "lng", "long", "gps_longitude"),
}
_COLUMNS = POSITION_COLUMNS | {
    "name": ("city",),
    "radius_km": ("radius",),
    "timezone": ("tz", "zone"),
}


class Circle(NamedTuple):
    city: City
    radius_km: float = RADIUS_KM


# Abe et al., "Changing Fashion Cultures" (2017), table 2.
PAPER_CIRCLES = (
    Circle(City("London", "GB", 51.50735, -0.12776, "Europe/London")),
    Circle(City("New York", "US", 40.71278, -74.0059, "America/New_York")),
    Circle(City("Boston", "US", 42.36008, -71.0589, "America/New_York")),
    Circle(City("Paris", "FR", 48.85661, 2.352222, "Europe/Paris")),
    Circle(City("Toronto", "CA", 43.65323, -79.3832, "America/Toronto")),
    Circle(City("Barcelona", "ES", 41.38506, 2.173403, "Europe/Madrid")),
    Circle(City("Tokyo", "JP", 35.68949, 139.6917, "Asia/Tokyo")),
    Circle(City("San Francisco", "US", 37.77493, -122.419, "America/Los_Angeles")),
    Circle(City("Hong Kong", "HK", 22.39643, 114.1095, "Asia/Hong_Kong")),
    Circle(City("Zurich", "CH", 47.37689, 8.541694, "Europe/Zurich")),
    Circle(City("Seoul", "KR", 37.56654, 126.978, "Asia/Seoul")),
    Circle(City("Beijing", "CN", 39.90421, 116.4074, "Asia/Shanghai")),
    Circle(City("Bangkok", "TH", 13.75633, 100.5018, "Asia/Bangkok")),
    Circle(City("Singapore", "SG", 1.352083, 103.8198, "Asia/Singapore")),
    Circle(City("Kuala Lumpur", "MY", 3.139003, 101.6869, "Asia/Kuala_Lumpur")),
    Circle(City("New Delhi", "IN", 28.61394, 77.20902, "Asia/Kolkata")),
)


def read_circles(path: Path, nearest_town: Callable[[Position], City]) -> list[Circle]:
    """The nearest town lends its country, and its time zone if the row names none."""
    zones = {zone.casefold(): zone for zone in available_timezones()}
    circles: dict[str, Circle] = {}
    for line, cells, problem in Table(path, _COLUMNS, needs_one_of=["name"]):
        where = f"{path}, line {line}"
        try:
            name, radius_km = cells["name"], number(cells.get("radius_km", str(RADIUS_KM)))
            centre = position_if_real(number(cells["latitude"]), number(cells["longitude"]))
        except (KeyError, ValueError):
            cause = problem or "needs a name, and numbers for latitude, longitude and any radius"
            raise UserError(f"{where}: {cause}") from None
        if not centre or not radius_km > 0:
            raise UserError(f"{where}: the position or the radius is out of range")
        town = nearest_town(centre)
        if not (zone := zones.get(cells.get("timezone", town.timezone).casefold())):
            raise UserError(f"{where}: write the time zone as a name such as Europe/Paris")
        if len(name) > MAX_CITY_NAME:
            raise UserError(f"{where}: the name has over {MAX_CITY_NAME} characters")
        if name.casefold() in circles:
            raise UserError(f"{where}: {name} is listed twice")
        circles[name.casefold()] = Circle(City(name, town.country, *centre, zone), radius_km)
    return list(circles.values())
