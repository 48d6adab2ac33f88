"""Measures a store of the paper's size. It is built once, and kept in FOLDER. Needs Linux.

    python -m benchmarks.scale FOLDER MANIFEST [--sightings 76000000] [--only STEP ...]

Each step has a process of its own, and those that add or remove anything work on a copy.
"""

import argparse
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import large_store
from benchmarks.browser import served
from benchmarks.flickr_like import FlickrLike
from benchmarks.large_store import CITIES, END, FIRST_DAY
from benchmarks.processes import STYLESTREAM, Timed, timed
from stylestream.aggregator.rollup import catch_up, roll_up
from stylestream.aggregator.writer import Writer
from stylestream.settings import Settings
from stylestream.store.database import Database
from stylestream.store.origin import settle_origin
from stylestream.store.remembered import remember
from stylestream.store.schema import open_store

Figures = Iterator[tuple[str, str]]

_TIMES = 9
_BATCH = 512  # photos, as the store worker takes them
_LAST_YEAR = date(END.year - 1, 1, 1)
_QUERIES = {
    "a city's FTD of one month": "SELECT * FROM ftd WHERE city = {city:String} "
    "AND period = 'month' AND window_start = {start:Date}",
    "a city's FTD of every year": "SELECT * FROM ftd WHERE city = {city:String} "
    "AND period = 'year'",
    "a style's months in a city": "SELECT * FROM histograms WHERE city = {city:String} "
    "AND period = 'month' AND codeword = {codeword:UInt32}",
    "a style's months in every city": "SELECT * FROM histograms "
    "WHERE period = 'month' AND codeword = {codeword:UInt32}",
    "a style's monthly FTD in a city": "SELECT * FROM ftd WHERE city = {city:String} "
    "AND period = 'month' AND codeword = {codeword:UInt32}",
}
_PAGES = {
    "Now": "/",
    "City": "/city?city={city}",
    "City, a month": "/city?city={city}&window=2023-0{visit}",
    "Styles": "/style",
    "Style": "/style?style=1050{visit}",
    "Compare": "/compare",
    "Runway": "/runway",
    "Pipeline": "/pipeline",
}


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _told(result: Timed) -> str:
    return f"{result.seconds:.1f} s, {result.peak_mb:.0f} MB"


def _command(*arguments: object) -> str:
    return _told(timed(STYLESTREAM, *arguments))


@contextmanager
def _opened(folder: Path) -> Iterator[Database]:
    with open_store(Settings(data=folder), create=True) as database:
        yield database


@dataclass
class Steps:
    folder: Path
    manifest: Path
    sightings: int
    seed: int

    def build(self) -> Figures:
        with _opened(self.folder) as database:
            if not database.rows("SELECT 1 FROM codebook_rows"):
                large_store.prepare(database, self.seed)
            large_store.add_photos(database, self.sightings, self.seed)
            large_store.add_what_goes_with_them(database)
            large_store.wait_for_merges(database)
            yield "photos", f"{database.rows('SELECT count() FROM photo_rows')[0][0]:,}"

    def rebuild(self) -> Figures:
        with _opened(self.folder) as database:
            for table in ("window_rows", "copy_rows", "rolled_day_rows"):
                database.run(f"TRUNCATE TABLE {table}")
            yield "every window, from nothing", f"{_seconds(partial(catch_up, database)):.0f} s"
            counted = "SELECT sum(sightings) FROM histograms WHERE period = 'week'"
            yield "sightings", f"{database.rows(counted)[0][0]:,}"
            large_store.wait_for_merges(database)

    def judge(self) -> Figures:
        yield "`alerts check`", _command("alerts", "check", "--data", self.folder)

    def views(self) -> Figures:
        """Each time about another city, month and codeword."""
        with _opened(self.folder) as database:
            for name, query in _QUERIES.items():
                times = []
                for at, city in enumerate(CITIES[:_TIMES]):
                    start, codeword = date(END.year - 1 - at, 1 + at, 1), 10_000 + 100 * at
                    asked = {"city": city.name, "start": start, "codeword": codeword}
                    times.append(1000 * _seconds(partial(database.rows, query, **asked)))
                yield name, f"{median(times):.0f} ms, at most {max(times):.0f}"

    def late(self) -> Figures:
        """From the writer's call until the rollup has ended."""
        largest = [(CITIES[0], _LAST_YEAR + timedelta(40 * at)) for at in range(_TIMES)]
        others = [(CITIES[at], FIRST_DAY + timedelta(600 * at)) for at in range(1, 1 + _TIMES)]
        with self._copy() as folder, _opened(folder) as database:
            writer, photos = self._writing(database)
            for name, shelves in (("in the largest city and year", largest), ("elsewhere", others)):
                times = [
                    _seconds(partial(writer.write, photos.shoot(city, day, [1])))
                    + _seconds(partial(roll_up, database))
                    for city, day in shelves
                ]
                yield f"a photo {name}", f"{median(times):.2f} s, at most {max(times):.2f}"

    def size(self) -> Figures:
        """Of a store that the writer filled, with a descriptor for every sighting."""
        with tempfile.TemporaryDirectory() as folder, _opened(Path(folder)) as database:
            large_store.prepare(database, self.seed)
            writer, photos = self._writing(database)
            for _ in range(40):
                writer.write(photos.some(5000))
            database.run("OPTIMIZE TABLE photo_rows FINAL")
            ((size,),) = database.rows(
                "SELECT sum(bytes_on_disk) / (SELECT count() FROM sightings) FROM system.parts "
                "WHERE active AND table IN ('photo_rows', 'offer_rows')"
            )
            yield "a sighting, with its share of the photos", f"{size:.0f} bytes"

    def writer(self) -> Figures:
        """Without the models, and without rollups."""
        with tempfile.TemporaryDirectory() as empty, self._copy() as full:
            for name, folder in (("an empty store", Path(empty)), ("this store", full)):
                with _opened(folder) as database:
                    if folder is not full:
                        large_store.prepare(database, self.seed)
                    writer, photos = self._writing(database)
                    batches = [photos.some(_BATCH) for _ in range(60)]
                    took = sum(_seconds(partial(writer.write, batch)) for batch in batches)
                    yield f"into {name}", f"{_BATCH * len(batches) / took:,.0f} photos a second"

    def ingest(self) -> Figures:
        with tempfile.TemporaryDirectory() as empty, self._copy() as full:
            timed(STYLESTREAM, "repository", Path(empty, "unused"))  # prepares the models
            for name, folder in (("an empty store", Path(empty, "data")), ("this store", full)):
                result = timed(STYLESTREAM, "run", self.manifest, "--data", folder)
                yield f"`run` into {name}, until all is rolled up", f"{result.output.split()[3]} s"
                yield f"`run` into {name}, with its alerts", _told(result)

    def commands(self) -> Figures:
        for command in ("trends", "status", "alerts"):
            yield f"`{command}`", _command(command, "--data", self.folder)
        with self._copy() as folder:
            header, *lines = self.manifest.read_text().splitlines()
            few = [header, *(f"{self.manifest.resolve().parent}/{line}" for line in lines[:5])]
            (folder / "few.csv").write_text("\n".join(few))
            yield "`run` of five photos", _command("run", folder / "few.csv", "--data", folder)

    def thin(self) -> Figures:
        """To half of what the thumbnails take."""
        with self._copy() as folder, _opened(folder) as database:
            ((before, size),) = database.rows(
                "SELECT sum(rows), sum(bytes_on_disk) FROM system.parts "
                "WHERE active AND table = 'thumbnail_rows'"
            )
            remember(database, "thumbnail_gigabytes", size / 2e9)
            seconds = _seconds(partial(roll_up, database))
            ((after,),) = database.rows("SELECT count() FROM thumbnail_rows")
            yield f"from {before:,} thumbnails to {after:,}", f"{seconds:.0f} s"

    def pages(self) -> Figures:
        with served("serve", "--data", self.folder) as dashboard:
            for name, page in _PAGES.items():
                visits = (page.format(city=CITIES[at].name, visit=1 + at) for at in range(5))
                times = list(map(dashboard.visit, visits))
                yield name, f"{median(times):.0f} ms, at most {max(times):.0f}"
            yield "`serve`", f"{dashboard.memory_mb(peak=True):.0f} MB"

    def _writing(self, database: Database) -> tuple[Writer, FlickrLike]:
        origin = settle_origin(database, None)
        return Writer(database, origin), FlickrLike(origin, self.seed)

    @contextmanager
    def _copy(self) -> Iterator[Path]:
        """ClickHouse never changes a part's files, so links will do."""
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as copy:
            shutil.copytree(self.folder, copy, True, copy_function=os.link, dirs_exist_ok=True)
            yield Path(copy)


def _run(steps: Steps, name: str) -> None:
    for what, figure in getattr(steps, name)():
        print(f"{name}: {what}: {figure}", flush=True)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name}: the step's own process: {peak_mb:.0f} MB", flush=True)


def main() -> None:
    names = [name for name in vars(Steps) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manifest", type=Path, help="of real photos, with `path` first")
    parser.add_argument("--sightings", type=int, default=76_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    arguments = vars(parser.parse_args())
    for name in arguments.pop("only"):
        with ProcessPoolExecutor(1) as child:
            child.submit(_run, Steps(**arguments), name).result()


if __name__ == "__main__":
    main()
