"""`train` and `evaluate`."""

import shlex
from pathlib import Path

from stylestream.cli.output import print_rows
from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.training.evaluate import evaluate_heads
from stylestream.training.evaluate_detector import evaluate_detector
from stylestream.training.labels import read_examples
from stylestream.vision.engines import open_engine
from stylestream.vision.heads import SHIPPED, Heads
from stylestream.vision.models import LocalModels


def train(settings: Settings, labels: Path, output: Path, seed: int, from_scratch: bool) -> None:
    from stylestream.training.train import train  # PyTorch, which `evaluate` does without

    examples = read_examples(labels)
    train(open_engine(settings), examples, output, seed, from_scratch)
    folder = shlex.quote(str(output))
    print(f"Wrote {folder}. To use it, fill a new store:")
    print(f"  stylestream run SOURCE --heads {folder} --data NEW_FOLDER")


def evaluate(settings: Settings, labels: Path | None, boxes: Path | None, form: str) -> None:
    if not labels and not boxes:
        raise UserError("name a table of labels, or one of boxes with --boxes, or both")
    examples = read_examples(labels) if labels else []
    engine = open_engine(settings)
    figures = evaluate_detector(engine, boxes) if boxes else []
    if labels:
        models = LocalModels(engine, Heads.from_folder(settings.heads or SHIPPED))
        figures += evaluate_heads(models, examples)
    print_rows(({**one._asdict(), "value": round(float(one.value), 4)} for one in figures), form)
