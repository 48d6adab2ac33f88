"""Times `codebook fit` and `promote` on a store of synthetic descriptors.

python -m benchmarks.codebook [--sightings COUNT]
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.processes import STYLESTREAM, timed
from stylestream.aggregator.rollup import catch_up
from stylestream.aggregator.writer import Writer
from stylestream.events import Facts, SeenPhoto, Sighting
from stylestream.places.listed import PAPER_CIRCLES
from stylestream.settings import Settings
from stylestream.store.origin import settle_origin
from stylestream.store.schema import open_store

_AT_ONCE, _A_PHOTO = 20_000, 2
_START, _SPAN = datetime(2023, 1, 1, tzinfo=UTC), timedelta(365)


def fill(folder: Path, count: int) -> None:
    """Descriptors scattered around the starter's centroids, in 16 cities over a year."""
    random = np.random.default_rng(0)
    with open_store(Settings(data=folder), create=True) as database:
        origin = settle_origin(database, None)
        writer, centroids = Writer(database, origin), origin.codebook.centroids
        for first in range(0, count, _AT_ONCE):
            points = random.choice(centroids, _AT_ONCE) + random.normal(0, 5, (_AT_ONCE, 256))
            photos = []
            for row, some in enumerate(points.astype(np.int8).reshape(-1, _A_PHOTO, 256), first):
                facts = Facts(
                    photo_id=random.bytes(16).hex(),
                    source="",
                    offered_at=row,
                    city=PAPER_CIRCLES[row % len(PAPER_CIRCLES)].city,
                    taken_at=_START + _SPAN * (row / count),
                )
                outfits = [
                    Sighting(person, (0, 0, 1, 1), one.tobytes(), [0.2] * 5, b"")
                    for person, one in enumerate(some)
                ]
                heads = origin.heads.fingerprint
                photos.append(SeenPhoto(facts, (1, 1), random.bytes(32), 2, outfits, heads))
            writer.write(photos)
        catch_up(database)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sightings", type=int, default=1_600_000)
    with tempfile.TemporaryDirectory() as folder:
        # In a child, since a process inherits the peak memory of the one that starts it.
        with ProcessPoolExecutor(1) as child:
            child.submit(fill, Path(folder), parser.parse_args().sightings).result()
        for command in (["fit", "--size", "1000"], ["promote"]):
            result = timed(STYLESTREAM, "--data", folder, "codebook", *command)
            print(f"codebook {command[0]}: {result.seconds:.0f} s, {result.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
