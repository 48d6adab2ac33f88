"""Each preset's cost, and its recall in large photos made of 4x4 small ones.

python -m benchmarks.presets BOXES.csv
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from more_itertools import chunked
from PIL import Image
from tabulate import tabulate

from benchmarks.processes import STYLESTREAM, timed
from stylestream.arrays import Floats
from stylestream.presets import PRESETS
from stylestream.training.evaluate_detector import match, read_boxes

_ACROSS, _CELL_WH = 4, (1000, 750)
_LANDSCAPE = 1.25


def _large_photos(table: Path, folder: Path) -> Iterator[tuple[Path, Floats]]:
    """Of 12 megapixels. Who was outfit-sized in a small photo is a sixteenth as high or more."""
    boxes = read_boxes(table)
    wide = [one for one in boxes if np.divide(*Image.open(one).size) >= _LANDSCAPE]
    for number, paths in enumerate(chunked(wide[: -(len(wide) % _ACROSS**2) or None], _ACROSS**2)):
        large, true = Image.new("RGB", (_CELL_WH[0] * _ACROSS, _CELL_WH[1] * _ACROSS)), []
        for path, cell in zip(paths, product(range(_ACROSS), repeat=2), strict=True):
            small, corner = Image.open(path).convert("RGB"), np.multiply(cell, _CELL_WH)
            large.paste(small.resize(_CELL_WH), tuple(corner))
            scale = np.tile(np.divide(_CELL_WH, small.size), 2)
            true.append(np.reshape(boxes[path], (-1, 4)) * scale + np.tile(corner, 2))
        large.save(folder / f"{number}.jpg", quality=90)
        yield folder / f"{number}.jpg", np.concatenate(true)


def main(table: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        photos = dict(_large_photos(table, Path(folder)))
        for preset in PRESETS:
            describe = STYLESTREAM, "describe", "--preset", preset, "--data", folder
            timed(*describe, next(iter(photos)))  # prepares the models
            result, counts = timed(*describe, *photos), np.zeros(4)
            for true, line in zip(photos.values(), result.output.splitlines(), strict=True):
                found = [one["box"] for one in json.loads(line)["people"] if "codeword" in one]
                counts += match(true, np.reshape(found, (-1, 4)), _CELL_WH[1])
            recalled, people, right, reported = counts
            seconds = result.seconds / len(photos)
            rows.append((preset, seconds, recalled / people, right / max(reported, 1)))
    header = "preset", "seconds a photo", "recall", "precision"
    print(tabulate(rows, header, "github", floatfmt=".2f"))
    print(f"\n{len(photos)} photos, with {people:.0f} people to find.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
