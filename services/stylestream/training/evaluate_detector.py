"""Recall and precision of the detector for outfit-sized people, against true boxes."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from stylestream.arrays import Floats
from stylestream.errors import UserError
from stylestream.images import shrink
from stylestream.tables import Table, file_beside, number
from stylestream.training.crops import in_batches, readable
from stylestream.training.figures import Figure
from stylestream.vision.engines import Engine
from stylestream.vision.models import detect
from stylestream.vision.people import iou, outfit_sized
from stylestream.vision.pictures import Picture, to_jpeg

_CORNERS = ("x0", "y0", "x1", "y1")
_COLUMNS = {"file": ("path", "image", "filename", "photo")} | dict.fromkeys(_CORNERS, ())
_MATCH_IOU = 0.5


def evaluate_detector(engine: Engine, table: Path) -> list[Figure]:
    truth = read_boxes(table)
    paths = list(truth)

    def work(indices: list[int]) -> list[Floats]:
        counts = []
        for path in (paths[index] for index in indices):
            with readable(path):
                image, original_wh = shrink(path, engine.preset.long_side)
            (people,) = detect(engine, [Picture(to_jpeg(image))])
            found = people.certain().xyxy * np.tile(np.divide(original_wh, image.size), 2)
            counts.append(match(np.reshape(truth[path], (-1, 4)), found, original_wh[1]))
        return [np.array(counts, float)]

    (counts,) = in_batches(engine, work, len(paths), "Detecting people")
    recalled, true, right, reported = counts.sum(axis=0).tolist()
    return [
        Figure("detector recall", "all", recalled / max(true, 1), int(true)),
        Figure("detector precision", "all", right / max(reported, 1), int(reported)),
    ]


def match(true: Floats, found: Floats, image_height: int) -> tuple[int, int, int, int]:
    """All boxes are matched one to one. Returns the outfit-sized ones that are matched, and all
    the outfit-sized ones, first among the true boxes and then among those found.
    """
    close = iou(true, found) >= _MATCH_IOU
    rows, columns = linear_sum_assignment(close * (1 + iou(true, found)), maximize=True)
    matched = close[rows, columns]
    true_sized, found_sized = outfit_sized(true, image_height), outfit_sized(found, image_height)
    recalled, right = true_sized[rows[matched]], found_sized[columns[matched]]
    return int(recalled.sum()), int(true_sized.sum()), int(right.sum()), int(found_sized.sum())


def read_boxes(table: Path) -> dict[Path, list[list[float]]]:
    """A row with a file and no box stands for a photo with nobody in it."""
    boxes: dict[Path, list[list[float]]] = defaultdict(list)
    for line, cells, problem in Table(table, _COLUMNS, needs_one_of=["x0"]):
        try:
            corners = [[number(cells[name]) for name in _CORNERS]] if len(cells) > 1 else []
            boxes[file_beside(table, cells["file"])] += corners
        except (KeyError, ValueError):
            cause = problem or "needs a file, and numbers for x0, y0, x1 and y1"
            raise UserError(f"{table}, line {line}: {cause}") from None
    if not boxes:
        raise UserError(f"{table} has no rows")
    return boxes
