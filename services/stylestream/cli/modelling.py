"""`train` and `evaluate`."""

import shlex
from pathlib import Path

from pandas import DataFrame

from stylestream.analysis.answers import answer
from stylestream.analysis.plotting import check_plot_name
from stylestream.cli.analysing import show
from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.training.evaluate import evaluate_heads
from stylestream.training.evaluate_detector import evaluate_detector
from stylestream.training.labels import Example, read_examples
from stylestream.vision.engines import open_engine
from stylestream.vision.heads import Heads
from stylestream.vision.models import LocalModels
from stylestream.vision.weights import SHIPPED


def train(settings: Settings, labels: Path, output: Path, seed: int, from_scratch: bool) -> None:
    from stylestream.training.train import train  # PyTorch, which `evaluate` does without

    examples = read_examples(labels)
    train(open_engine(settings), examples, output, seed, from_scratch)
    folder = shlex.quote(str(output))
    print(f"Wrote {folder}. To use it, fill a new store:")
    print(f"  stylestream run SOURCE --heads {folder} --data NEW_FOLDER")


def _refuse_training_images(examples: list[Example], heads: Heads) -> None:
    same_labels = {one.main for one in examples if one.usable} <= set(heads.style_names)
    if same_labels and not any(one.held_out for one in examples):
        raise UserError(
            "these heads may have learned these images, which would flatter them: mark the images "
            "that `train` did not see as test, in a column split or a folder named test"
        )


def evaluate(
    settings: Settings,
    labels: Path | None,
    boxes: Path | None,
    repeats: int,
    plot: Path | None,
    form: str,
) -> None:
    """With `repeats`, the models are compared."""
    if not labels and (repeats or not boxes):
        raise UserError("name labelled images, or a table of boxes with --boxes, or both")
    if plot:
        check_plot_name(plot)
    examples = read_examples(labels) if labels else []
    engine = open_engine(settings)
    figures = evaluate_detector(engine, boxes) if boxes else []
    if labels:
        models = LocalModels(engine, Heads.from_folder(settings.heads or SHIPPED))
        if repeats:
            from stylestream.training.compare_models import compare_models  # with PyTorch

            figures += compare_models(models, examples, repeats)
        else:
            if settings.heads:
                _refuse_training_images(examples, models.heads)
            figures += evaluate_heads(models, examples)
    what = "Classifiers compared" if repeats else "The models"
    title = f"{what} on {(labels or boxes or Path()).name}"
    caveat = "The folds share their training images, so the p-values are too small." * bool(repeats)
    show(answer(DataFrame(figures).round(4), title, caveat, analysis="evaluate"), plot, form)
