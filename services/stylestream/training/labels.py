"""The labelled images that `train` and `evaluate` read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylestream.arrays import Floats
from stylestream.errors import UserError
from stylestream.images import SUFFIXES
from stylestream.tables import Table, file_beside
from stylestream.vision.heads import STYLES

UNUSABLE = "none"
MAX_LABELS = 200
_MIN_PER_LABEL = 5
_SECOND_WEIGHT = 0.25
_COLUMNS = {
    "file": ("path", "image", "filename", "photo"),
    "main": ("label", "style", "class", "main_style"),
    "second": ("second_style", "sub_label"),
    "split": (),
    "source": (),
    "group": ("original",),
}
_HELD_OUT = {"train": False, "training": False} | dict.fromkeys(
    ("test", "testing", "val", "valid", "validation", "dev"), True
)


@dataclass(frozen=True)
class Example:
    path: Path
    main: str
    second: str
    source: str
    held_out: bool
    group: str  # crops of one photo stay in one fold

    @property
    def usable(self) -> bool:
        return self.main != UNUSABLE


def read_examples(path: Path) -> list[Example]:
    if path.is_dir():
        return _in_folders(path)
    examples = []
    for line, cells, problem in Table(path, _COLUMNS, needs_one_of=["file"]):
        split = cells.get("split", "train").casefold()
        if problem or not cells.keys() >= {"file", "main"}:
            raise UserError(f"{path}, line {line}: {problem or 'needs a file and a main label'}")
        if split not in _HELD_OUT:
            raise UserError(f"{path}, line {line}: split is {split!r}, not train or test")
        main, second = (cells.get(name, "").casefold() for name in ("main", "second"))
        second = "" if second in (UNUSABLE, main) else second
        image, source = file_beside(path, cells["file"]), cells.get("source", "all").casefold()
        examples.append(
            Example(
                image, main, second, source, _HELD_OUT[split], cells.get("group", cells["file"])
            )
        )
    return examples


def _in_folders(root: Path) -> list[Example]:
    """A folder for each label, perhaps within `train` and `test`."""
    examples = []
    for path in sorted(root.glob("*/**/*")):
        *folders, _ = parts = [part.casefold() for part in path.relative_to(root).parts]
        if path.suffix.lower() in SUFFIXES and not any(
            part.startswith((".", "__")) for part in parts
        ):
            split = folders.pop(0) if len(folders) > 1 and folders[0] in _HELD_OUT else "train"
            examples.append(Example(path, folders[0], "", "all", _HELD_OUT[split], str(path)))
    if not examples:
        raise UserError(f"{root} has no images in a folder for each label")
    return examples


def label_set(examples: Sequence[Example]) -> list[str]:
    """The labels to learn. The five standard ones come in their standard order."""
    usable = [example for example in examples if example.usable]
    counts = Counter(example.main for example in usable)
    if not 2 <= len(counts) <= MAX_LABELS:
        raise UserError(f"this takes 2 to {MAX_LABELS} main labels, and found {len(counts)}")
    for label in sorted({*counts, *(example.second for example in usable)} - {""}):
        if counts[label] < _MIN_PER_LABEL:
            raise UserError(
                f"{label!r} is the main label of {counts[label]} images, and needs {_MIN_PER_LABEL}"
            )
    return list(STYLES) if counts.keys() == set(STYLES) else sorted(counts)


def soft_targets(examples: Sequence[Example], labels: Sequence[str]) -> Floats:
    """A row for each example that sums to one, shared between its main and second label."""
    targets = np.zeros((len(examples), len(labels)), np.float32)
    for row, example in zip(targets, examples, strict=True):
        row[labels.index(example.main)] = 1 - _SECOND_WEIGHT
        row[labels.index(example.second or example.main)] += _SECOND_WEIGHT
    return targets
