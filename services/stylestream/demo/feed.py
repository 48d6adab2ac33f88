"""Three cities over four months. One look rises in one of them. Four brands show on runways."""

import csv
from datetime import date, datetime, time, timedelta
from itertools import chain, product
from pathlib import Path

import numpy as np

from stylestream.demo.drawing import Look, draw_street
from stylestream.progress import progress_bar
from stylestream.threads import cores, in_order
from stylestream.windows import Period, Window

RISING_CITY = "Paris"
_CITIES = ("Paris", "Tokyo", "New York")
_MONTHS = 4
_PHOTOS_A_MONTH = 20
_PEOPLE_A_PHOTO = 3
_RISING = Look("dress", (205, 28, 40), None)
_RISEN_SHARE = 0.4
_SEASONS = ("SS", "FW")
_BRANDS = {  # invented
    "Atelier Noir": (
        Look("coat", (38, 38, 42), (34, 34, 38)),
        Look("jacket", (60, 60, 66), (34, 34, 38)),
    ),
    "Maison Soleil": (Look("dress", (240, 190, 50), None), Look("dress", (225, 110, 150), None)),
    "Northline": (
        Look("shirt", (30, 110, 200), (235, 235, 232)),
        Look("shirt", (240, 110, 40), (34, 34, 38)),
    ),
    "Studio Moss": (
        Look("coat", (110, 115, 60), (120, 85, 55)),
        Look("dress", (150, 95, 60), None),
    ),
}
_EVERYDAY = (
    Look("coat", (38, 38, 42), (34, 34, 38)),
    Look("coat", (190, 150, 100), (40, 40, 46)),
    Look("jacket", (40, 52, 96), (40, 52, 96)),
    Look("shirt", (240, 240, 238), (70, 105, 160)),
    Look("shirt", (70, 130, 80), (50, 50, 56)),
)


def draw_feed(folder: Path) -> Path:
    """Writes the drawings and returns their manifest. Every call draws the same people."""
    months = [Window.holding(date.today(), Period.MONTH).start]
    while len(months) <= _MONTHS:
        months.append(Window.holding(months[-1] - timedelta(days=1), Period.MONTH).start)
    plan = list(enumerate(product(_CITIES, months[:0:-1], range(_PHOTOS_A_MONTH))))

    def draw(item: tuple[int, tuple[str, date, int]]) -> tuple[str, str, datetime, str]:
        number, (city, month, turn) = item
        random = np.random.default_rng(number)
        # Looks take turns, so that the others' shares hold still.
        looks = [_EVERYDAY[(turn + place) % len(_EVERYDAY)] for place in range(_PEOPLE_A_PHOTO)]
        if (city, month) == (RISING_CITY, months[1]):
            looks = [_RISING if random.random() < _RISEN_SHARE else look for look in looks]
        name = f"synthetic-{number}.jpg"
        draw_street(looks, random).save(folder / name, quality=90)
        taken_at = datetime.combine(month + timedelta(days=turn), time(hour=9 + turn % 9))
        return name, city, taken_at, f"synthetic-{number}"

    def show(item: tuple[int, tuple[str, int, str, int]]) -> tuple[object, ...]:
        number, (brand, year, season, _) = item
        random, name = np.random.default_rng(number), f"synthetic-{number}.jpg"
        looks = [_BRANDS[brand][at] for at in random.integers(2, size=_PEOPLE_A_PHOTO)]
        draw_street(looks, random).save(folder / name, quality=90)
        return name, "", "", "", brand, f"{year} {season}"

    years = months[0].year - 2, months[0].year - 1
    shows = list(enumerate(product(_BRANDS, years, _SEASONS, range(2)), len(plan)))
    manifest = folder / "manifest.csv"
    with (
        manifest.open("w", newline="") as file,
        progress_bar("Drawing", len(plan) + len(shows)) as advance,
    ):
        writer = csv.writer(file)
        writer.writerow(("path", "city", "taken_at", "photographer", "brand", "season"))
        for row in chain(in_order(draw, plan, cores()), in_order(show, shows, cores())):
            writer.writerow(row)
            advance(1)
    return manifest
