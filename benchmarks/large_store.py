"""Builds a store of the paper's size with SQL: 16 cities, 16 years and 1,000 codewords."""

import base64
import time
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from msgspec.structs import replace

from benchmarks import THUMBNAIL_BYTES
from stylestream.aggregator.erasing import wait_for_the_disk
from stylestream.aggregator.writer import Writer
from stylestream.codebook.codewords import IDS_A_VERSION, Codebook
from stylestream.places.listed import PAPER_CIRCLES
from stylestream.store.codebooks import Codebooks
from stylestream.store.database import Database
from stylestream.store.origin import settle_origin
from stylestream.store.remembered import remember

CITIES = [circle.city for circle in PAPER_CIRCLES]  # the largest first
FIRST_DAY, END = date(2009, 1, 1), date(2025, 1, 1)
SIZE = 1000
SPREAD = 6.4  # of real descriptors around their codewords
_A_PHOTO = 2 * 499 / 500  # sightings, since a copy does not count
_DESCRIBED = 0.01  # of the photos, the latest, have descriptors and thumbnails
_AT_ONCE = 1_000_000
_SQL = Path(__file__).with_name("sql")


def prepare(database: Database, seed: int) -> Codebook:
    """Gives an empty store the cities, and a codebook of the paper's size."""
    origin, codebooks = settle_origin(database, None), Codebooks(database)
    Writer(database, origin).add_cities(set(CITIES))
    starter, random = origin.codebook, np.random.default_rng(seed)
    version, kin = codebooks.claim_number(), np.arange(SIZE) % len(starter.codewords)
    centroids = (starter.centroids[kin] + random.normal(0, 2, (SIZE, 256))).round().astype(np.int8)
    codewords = [
        replace(one, id=IDS_A_VERSION + at, name=f"{one.name} {at}", centroid=bytes(centroids[at]))
        for at, one in enumerate(starter.codewords[index] for index in kin)
    ]
    codebooks.add(version, codewords)
    for name in ("codebook", "next_codebook"):
        remember(database, name, version)
    return codebooks.version(version)


def add_photos(database: Database, sightings: int, seed: int) -> None:
    """The older photos come in no order, so each insert spans all cities and years.

    It carries on after the photos that the store has.
    """
    live, photos = Codebooks(database).live(), round(sightings / _A_PHOTO * 1.0005)
    noise = np.random.default_rng(seed).normal(0, SPREAD, 60_000).round().astype(np.int8)
    noon = datetime(2020, 1, 1, 12)
    common = {
        "seed": seed,
        "cities": [city.name for city in CITIES],
        "offsets": [int(f"{noon.astimezone(ZoneInfo(city.timezone)):%z}") * 36 for city in CITIES],
        "first": FIRST_DAY,
        "days": (END - FIRST_DAY).days,
        "version": int(noon.timestamp()) * 10**9,
        "size": SIZE,
        "book": live.shown.version,
        "first_id": IDS_A_VERSION,
        "noise": base64.b64encode(noise.tobytes()).decode(),
    }
    older = round(photos * (1 - _DESCRIBED))
    spans = [(0, older, 0, 1 - _DESCRIBED, 0), (older, photos, 1 - _DESCRIBED, 1, live.coding)]
    ((stored,),) = database.rows("SELECT count() FROM photo_rows")
    for first, end, earliest, latest, coding in spans:
        for start in range(max(first, stored), end, _AT_ONCE):
            asked = {"from": earliest, "to": latest, "coding": coding, "start": start}
            count = min(_AT_ONCE, end - start)
            database.run((_SQL / "photo_rows.sql").read_text(), count=count, **asked, **common)


def add_what_goes_with_them(database: Database) -> None:
    for table in ("offer_rows", "thumbnail_rows"):
        if not database.rows(f"SELECT 1 FROM {table} LIMIT 1"):
            database.run((_SQL / f"{table}.sql").read_text(), size=THUMBNAIL_BYTES)


def wait_for_merges(database: Database) -> None:
    """As in a store that has been running for a while."""
    quiet = 0
    while quiet < 3:
        quiet = 0 if database.rows("SELECT 1 FROM system.merges") else quiet + 1
        time.sleep(1)
    wait_for_the_disk(database)
