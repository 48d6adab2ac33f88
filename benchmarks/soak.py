"""Follows a folder with the dashboard open, and shows whether anything grows. Needs Linux.

    python -m benchmarks.soak PHOTOS [--minutes 60]

The photos that arrive are crops of those in the folder PHOTOS, with new dates and places.
"""

import argparse
import itertools
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

from more_itertools import divide
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from tabulate import tabulate

from benchmarks.browser import Dashboard, served
from stylestream.places.listed import PAPER_CIRCLES
from stylestream.settings import Settings
from stylestream.store.database import Database
from stylestream.store.schema import open_store

_PAGES = "/", "/city", "/style", "/style?style=1", "/compare", "/runway", "/pipeline"
_LOOK_EVERY_SECONDS = 4  # as the dashboard's script does
_PARTS = "SELECT count() FROM system.parts WHERE active AND database = currentDatabase()"


class Sample(NamedTuple):
    photos: int
    memory_mb: float
    handles: int
    threads: int
    parts: int
    page_ms: float


def variants(originals: list[Path]) -> Iterator[tuple[Image.Image, Image.Exif]]:
    dice = random.Random(0)
    for path in itertools.cycle(originals):
        city, exif = dice.choice(PAPER_CIRCLES[:4]).city, Image.Exif()
        taken_at = datetime.now() - timedelta(days=dice.uniform(1, 730))
        exif[Base.Artist] = f"photographer {dice.randrange(300)}"
        exif[IFD.Exif] = {Base.DateTimeOriginal: f"{taken_at:%Y:%m:%d %H:%M:%S}"}
        exif[IFD.GPSInfo] = {
            GPS.GPSLatitudeRef: "NS"[city.latitude < 0],
            GPS.GPSLatitude: (abs(city.latitude), 0, 0),
            GPS.GPSLongitudeRef: "EW"[city.longitude < 0],
            GPS.GPSLongitude: (abs(city.longitude), 0, 0),
        }
        with Image.open(path) as image:
            left, top, right, bottom = (dice.randrange(16) for _ in range(4))
            box = left, top, image.width - right, image.height - bottom
            yield image.convert("RGB").crop(box), exif


def drop_photos(originals: list[Path], folder: Path, seconds: float, stop: threading.Event) -> None:
    for number, (image, exif) in enumerate(variants(originals)):
        image.save(folder / f"{number}.jpg", exif=exif, quality=90)
        if stop.wait(seconds):
            return


def watch(dashboard: Dashboard, database: Database, minutes: float) -> Iterator[Sample]:
    """Every look is at another page. Those of a city or a style need a first sighting."""
    process, ends_at = Path(f"/proc/{dashboard.pid}"), time.monotonic() + 60 * minutes
    pages = itertools.cycle(_PAGES)
    while time.monotonic() < ends_at:
        dashboard.get("/api/version")
        page_ms = dashboard.visit(next(pages) if dashboard.rows("common") else "/")
        yield Sample(
            database.rows("SELECT count() FROM photos")[0][0],
            dashboard.memory_mb(),
            len(list((process / "fd").iterdir())),
            len(list((process / "task").iterdir())),
            database.rows(_PARTS)[0][0],
            page_ms,
        )
        time.sleep(_LOOK_EVERY_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--every", type=float, default=3, help="seconds between photos")
    arguments = parser.parse_args()
    originals, stop = sorted(arguments.photos.rglob("*.jpg")), threading.Event()
    with (
        tempfile.TemporaryDirectory() as inbox,
        tempfile.TemporaryDirectory() as data,
        served("run", inbox, "--follow", "--serve", "--data", data) as dashboard,
        open_store(Settings(data=Path(data))) as database,
        ThreadPoolExecutor(1) as dropper,
    ):
        dropping = dropper.submit(drop_photos, originals, Path(inbox), arguments.every, stop)
        try:
            samples = list(watch(dashboard, database, arguments.minutes))
        finally:
            stop.set()
        dropping.result()
        dropped = len(list(Path(inbox).iterdir()))
    rows = []
    for quarter, some in enumerate(divide(4, samples), 1):
        photos, memory, handles, threads, parts, page_ms = zip(*some, strict=True)
        usual_and_most = (
            f"{median(one):.0f} ({max(one):.0f})"
            for one in (memory, handles, threads, parts, page_ms)
        )
        rows.append((quarter, photos[-1], *usual_and_most))
    header = "quarter", "photos", "memory, MB", "open files", "threads", "parts", "a page, ms"
    print(tabulate(rows, header, "github"))
    print(f"\nMedians, with the most in brackets. {dropped} photos were dropped into the folder.")


if __name__ == "__main__":
    main()
