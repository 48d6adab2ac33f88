"""How often an outfit keeps its family and codeword when its photo is changed, by `describe`.

python -m benchmarks.steadiness FOLDER [--crop] [--most 400]
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from tabulate import tabulate

from benchmarks.processes import STYLESTREAM, timed
from stylestream.arrays import Floats
from stylestream.vision.people import iou

_CHANGES: dict[str, tuple[Callable[[Image.Image], Image.Image], int]] = {
    "mirrored": (ImageOps.mirror, 95),
    "halved": (lambda image: ImageOps.scale(image, 0.5), 95),
    "saved at JPEG quality 60": (lambda image: image, 60),
}

Outfits = tuple[Floats, list[Any]]  # boxes in fractions, and what `describe` said of each


def _described(paths: Sequence[Path], crop: bool, scratch: Path) -> Iterator[Outfits]:
    output = timed(STYLESTREAM, "describe", *paths, *["--crop"] * crop, "--data", scratch).output
    for path, line in zip(paths, output.splitlines(), strict=True):
        people = [one for one in json.loads(line)["people"] if one["usable"]]
        with Image.open(path) as image:
            yield np.reshape([one["box"] for one in people], (-1, 4)) / (image.size * 2), people


def kept(paths: Sequence[Path], crop: bool) -> Iterator[tuple[str, int, float, float, float]]:
    """For each change: the outfits, the share found again, and of those, the shares that keep."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        before = list(_described(paths, crop, scratch))
        changed = [scratch / f"{number}.jpg" for number in range(len(paths))]
        for change, (made, quality) in _CHANGES.items():
            for path, target in zip(paths, changed, strict=True):
                made(Image.open(path).convert("RGB")).save(target, quality=quality)
            pairs = []
            after = _described(changed, crop, scratch)
            for (old_xyxy, old), (xyxy, new) in zip(before, after, strict=True):
                if change == "mirrored":
                    xyxy = xyxy[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
                for one, overlaps in zip(old, iou(old_xyxy, xyxy), strict=True):
                    if overlaps.max(initial=0) >= 0.5:
                        pairs.append((one, new[overlaps.argmax()]))
            family, codeword = (
                float(np.mean([first[key] == second[key] for first, second in pairs]))
                for key in ("family", "codeword")
            )
            count = sum(len(people) for _, people in before)
            yield change, count, len(pairs) / count, family, codeword


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--crop", action="store_true", help="each image is one outfit")
    parser.add_argument("--most", type=int, default=400)
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.jpg"))[: arguments.most]
    header = "a photo", "outfits", "found again", "same family", "same codeword"
    print(tabulate(kept(paths, arguments.crop), header, "github", floatfmt=".3f"))


if __name__ == "__main__":
    main()
