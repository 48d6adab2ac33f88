import csv
from collections import Counter, defaultdict

import pytest

from stylestream.errors import UnusableError, UserError
from stylestream.places.atlas import Atlas
from stylestream.places.sphere import Position, position_if_real


@pytest.mark.parametrize(
    ("position", "city"),
    [
        ((40.65, -73.95), "New York"),  # Brooklyn
        ((22.54, 114.06), "Hong Kong"),  # Shenzhen, by the paper's radius
        ((34.15, -118.14), "Los Angeles"),  # Pasadena
        ((52.39, 13.06), "Berlin"),  # Potsdam
        ((45.434, 12.338), "Venice"),
        ((-33.82, 151.0), "Sydney"),  # Parramatta
        ((-23.7, 133.88), "Alice Springs"),
    ],
)
def test_a_position_goes_to_the_city_that_a_person_would_name(position, city):
    assert Atlas().at(Position(*position)).name == city


@pytest.mark.parametrize(
    ("text", "city"),
    [
        ("PARIS", "Paris"),
        ("zürich", "Zurich"),
        ("Bombay", "Mumbai"),
        ("Paris, TX", "Paris, TX, US"),
    ],
)
def test_a_city_by_name(text, city):
    assert Atlas().named(text).name == city


def test_an_ambiguous_name_is_not_guessed():
    with pytest.raises(UnusableError, match="ambiguous"):
        Atlas().named("Springfield")


def test_a_users_own_cities_come_first(tmp_path):
    table = tmp_path / "cities.csv"
    table.write_text("City;Lat;Lon;Radius\nShenzhen;22,54;114,06;12\n")
    atlas = Atlas(table)
    assert atlas.at(Position(22.55, 114.1)).name == "Shenzhen"
    assert atlas.at(Position(22.3, 114.17)).name == "Hong Kong"
    table.write_text("name,lat,lon\nNowhere,95,0\n")
    with pytest.raises(UserError, match="line 2"):
        Atlas(table)


def test_real_positions_of_one_city_land_together(data):
    atlas, landed = Atlas(), defaultdict(Counter)
    for row in csv.DictReader((data / "feeds" / "streetstyle_places.csv").read_text().splitlines()):
        position = position_if_real(float(row["lat"]), float(row["long"]))
        landed[row["city_id"]][position and atlas.at(position)] += 1
    together = sum(max(cities.values()) for cities in landed.values())
    assert together / sum(cities.total() for cities in landed.values()) >= 0.97
