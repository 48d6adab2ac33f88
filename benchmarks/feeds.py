"""Times `run` on large, hostile and high-resolution sources: python -m benchmarks.feeds MANIFEST"""

import argparse
import gzip
import os
import subprocess
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from tabulate import tabulate

from benchmarks.processes import STYLESTREAM, Timed, timed
from stylestream.ingest.offers import Offer
from stylestream.ingest.sources.base import Marks
from stylestream.ingest.sources.manifests import Manifest
from stylestream.threads import in_order

_PHOTOS = 100
_GIGABYTE = 1024  # mebibytes

Row = tuple[str, str]


def _run(*arguments: object) -> Timed:
    with tempfile.TemporaryDirectory() as data:
        return timed(STYLESTREAM, "run", *arguments, "--data", data, may_fail=True)


def _cost(run: Timed) -> str:
    return f"{run.seconds:.1f} s, {run.peak_mb:.0f} MB"


def _listed(folder: Path, paths: list[Path]) -> Path:
    rows = "".join(f"{path},Paris,2024-03-15T12:{at % 60:02}\n" for at, path in enumerate(paths))
    (folder / "manifest.csv").write_text(f"path,city,taken_at\n{rows}")
    return folder / "manifest.csv"


def dumps(folder: Path) -> Iterator[Row]:
    """Half of the rows have a position, as in the real dump, and none is in the chosen city."""
    places = np.random.default_rng(0).uniform((-180, -60), (180, 45), (100_000, 2)).tolist()
    block = "".join(
        f"{at}\t99@N00\tname\t2010-04-16 11:00:49.0\t1271\tcamera\ttitle\t{'words+' * 30}\ttags\t\t"
        + (f"{longitude:.6f}\t{latitude:.6f}\t16" if at % 2 else "\t\t")
        + f"\thttp://127.0.0.1/photos/99@N00/{at}/\thttp://127.0.0.1/8/{at}_65c9d45e09.jpg\t"
        "Attribution License\thttp://creativecommons.org/licenses/by/2.0/\t8\t1\ta\tb\tjpg\t0\n"
        for at, (longitude, latitude) in enumerate(places)
    )
    for blocks in (5, 50):
        with (folder / "dump").open("w") as file:
            file.writelines([block] * blocks)
        run, rows = _run(folder / "dump", "--city", "Paris"), blocks * len(places)
        yield f"a YFCC dump of {rows:,} rows", f"{_cost(run)}; {rows / run.seconds:,.0f} rows/s"
    (folder / "dump").unlink()


def many_files(folder: Path, photo: Path) -> Iterator[Row]:
    (folder / "many").mkdir()
    for number in range(100_000):
        (folder / "many" / f"{number}.jpg").symlink_to(photo)
    command = [str(one) for one in (STYLESTREAM, "run", folder / "many", "--data", folder / "data")]
    started = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        lines = (line for line in process.stderr or () if line.startswith(b"Photos: "))
        shown, moved = (time.perf_counter() - started for _ in islice(lines, 2))
        process.kill()
    yield "a folder of 100,000 files", f"progress after {shown:.1f} s, moving after {moved:.1f} s"


def resolutions(folder: Path, photos: list[Path]) -> Iterator[Row]:
    """With grain, so that the large files weigh what a camera's do."""
    grain = Image.effect_noise((4400, 4400), 24).convert("RGB")

    def enlarged(path: Path) -> Path:
        image = Image.open(path).convert("RGB")
        scale = (12e6 / image.width / image.height) ** 0.5
        image = image.resize((round(image.width * scale), round(image.height * scale)))
        Image.blend(image, grain.resize(image.size, 0), 0.15).save(folder / path.name, quality=92)
        return folder / path.name

    large = list(in_order(enlarged, photos, 2))
    megabytes = np.mean([path.stat().st_size for path in large]) / 1e6
    start, small, big = (_run(_listed(folder, some)) for some in (photos[:1], photos, large))
    ratio = (big.seconds - start.seconds) / (small.seconds - start.seconds)
    yield f"12-megapixel JPEGs of {megabytes:.1f} MB", f"{ratio:.2f} times the cost of 640 pixels"


def hostile(folder: Path) -> Iterator[Row]:
    subprocess.run([STYLESTREAM.with_name("python"), "-c", _PANORAMAS], cwd=folder, check=True)
    for name in ("235-megapixel.jpg", "235-megapixel.png", "119-megapixel.png"):
        yield f"a {name}", _cost(_run(_listed(folder, [folder / name])))
    zeros = [bytes(2**20)] * _GIGABYTE
    zipped = zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED)
    with zipped, zipped.open("a.jpg", "w") as member:
        member.writelines(zeros)
    (header := tarfile.TarInfo("a.jpg")).size = 2**20
    (folder / "bomb.tgz").write_bytes(gzip.compress(header.tobuf() + zeros[0]) * 10 * _GIGABYTE)
    with (folder / "line.csv").open("wb") as file:
        file.writelines([b"path,city\n", *[b"x" * 2**20] * _GIGABYTE])
    yield "a zip of 1 MB that holds 1 GB", _cost(_run(folder / "bomb.zip"))
    yield "a tar of 11 MB that holds 10 GB", _cost(_run(folder / "bomb.tgz"))
    yield "a manifest with a line of 1 GB", _cost(_run(folder / "line.csv"))


# In a process of its own: a child's peak memory starts from its parent's.
_PANORAMAS = """
from PIL import Image
image = Image.merge("RGB", [Image.linear_gradient("L").rotate(turn) for turn in (0, 90, 180)])
wide = image.resize((30000, 7840), 0)
wide.save("235-megapixel.jpg")
wide.convert("1", dither=0).save("235-megapixel.png")
image.resize((17000, 7000), 0).save("119-megapixel.png", compress_level=1)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    offers = Manifest(parser.parse_args().manifest, None).offers(Marks())
    places = (one.place for one in offers if isinstance(one, Offer))
    photos = [one.absolute() for one in places if isinstance(one, Path)][:_PHOTOS]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [*hostile(folder), *dumps(folder), *many_files(folder, photos[0])]
        os.sync()
        rows += resolutions(folder, photos)
    print(tabulate(rows, ["`run` on", "figure"], "github"))


if __name__ == "__main__":
    main()
