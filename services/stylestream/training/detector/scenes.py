"""Training scenes: parts of photos, alone or side by side, with the teacher's people in them."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from stylestream.arrays import Flags, Floats
from stylestream.images import shrink
from stylestream.vision.people import PERSON_SCORE, People, area

_ASPECTS = (2 / 3, 3 / 4, 1, 4 / 3, 4 / 3, 3 / 2, 3 / 2, 16 / 9)
# Rows and columns of photos. Most people in most photos are large, and the small ones are hard.
_LAYOUTS = ((1, 1), (1, 1), (1, 1), (1, 2), (2, 2))
_LEAST_VISIBLE, _LEAST_HEIGHT = 0.35, 0.12


class Taught(NamedTuple):
    path: Path
    people: People  # in fractions of the photo


class Targets(NamedTuple):
    xyxy: Floats  # in fractions of the scene
    sure: Flags  # the others may be found or not


def random_aspect(random: np.random.Generator) -> float:
    return float(random.choice(_ASPECTS))


def compose(
    photos: Sequence[Taught], aspect: float, size_wh: tuple[int, int], random: np.random.Generator
) -> tuple[Image.Image, Targets]:
    """A scene of this aspect, resized to `size_wh`."""
    rows, columns = _LAYOUTS[random.integers(len(_LAYOUTS))]
    scene, targets = Image.new("RGB", size_wh), []
    cell_wh = size_wh[0] // columns, size_wh[1] // rows
    for row, column in product(range(rows), range(columns)):
        photo = photos[int(random.integers(len(photos)))]
        part, (xyxy, sure) = _part_of(photo, aspect * rows / columns, cell_wh, random)
        scene.paste(part, (column * cell_wh[0], row * cell_wh[1]))
        targets.append(((xyxy + (column, row) * 2) / ((columns, rows) * 2), sure))
    xyxy, sure = map(np.concatenate, zip(*targets, strict=True))
    if random.random() < 0.5:
        scene = scene.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        xyxy = xyxy[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
    return scene, Targets(xyxy, sure & (xyxy[:, 3] - xyxy[:, 1] >= _LEAST_HEIGHT))


def _part_of(
    photo: Taught, aspect: float, size_wh: tuple[int, int], random: np.random.Generator
) -> tuple[Image.Image, Targets]:
    image = shrink(photo.path).image
    wider = aspect * image.height / image.width
    extent = np.array([min(wider, 1), min(1 / wider, 1)]) * min(random.uniform(0.65, 1.2), 1)
    corner = random.random(2) * (1 - extent)
    box = np.concatenate([corner, corner + extent]).clip(0, 1) * (image.size * 2)
    whole = (photo.people.xyxy - np.tile(corner, 2)) / np.tile(extent, 2)
    visible = area(whole.clip(0, 1)) / area(whole).clip(1e-9)
    sure = (visible >= _LEAST_VISIBLE) & (photo.people.scores >= PERSON_SCORE)
    part = image.resize(size_wh, Image.Resampling.BILINEAR, tuple(box))
    return part, Targets(whole.clip(0, 1)[visible > 0], sure[visible > 0])
