"""ML-GCN against other classifiers, as in "Sportive Fashion Trend Reports"."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np
import torch
from scipy import stats
from sklearn.model_selection import StratifiedGroupKFold

from stylestream.arrays import Floats, Ints
from stylestream.errors import UserError
from stylestream.progress import progress_bar
from stylestream.training import rivals
from stylestream.training.crops import embed_views
from stylestream.training.figures import Figure
from stylestream.training.labels import Example, label_set, soft_targets
from stylestream.training.mlgcn import train_linear, train_mlgcn
from stylestream.vision.heads import affine
from stylestream.vision.models import LocalModels

FOLDS = 10
_TOPS = (1, 2, 3)

# From the targets and rows to learn, and the rows to test, to the latter's scores.
Model = Callable[[Floats, Ints, Ints], Floats]


def compare_models(models: LocalModels, examples: Sequence[Example], repeats: int) -> list[Figure]:
    examples = [one for one in examples if one.usable]
    paths = [one.path for one in examples]
    if len(label_set(examples)) < 2 or len({one.group for one in examples}) < 2 * FOLDS:
        raise UserError(f"comparing models takes {2 * FOLDS} different images")
    (embedded,) = embed_views(models.engine, paths, models.heads.region_probe, views=1, seed=0)
    trunk = models.heads.standardise(embedded.pooled)
    resnet, small = rivals.inputs_of(models.engine, paths)
    contenders: dict[str, Model] = {
        "small CNN": partial(rivals.small_cnn, small),
        "ResNet-50": partial(_head, train_linear, resnet),
        "ML-GCN on ResNet-50": partial(_head, train_mlgcn, resnet),
        "linear on our trunk": partial(_head, train_linear, trunk),
        "ML-GCN on our trunk": partial(_head, train_mlgcn, trunk),
    }
    return list(figures_of(cross_validated(contenders, examples, repeats)))


def _head(
    train: Callable[[Floats, Floats], Floats],
    features: Floats,
    targets: Floats,
    learned: Ints,
    tested: Ints,
) -> Floats:
    return affine(features[tested], train(features[None, learned], targets))


def cross_validated(
    contenders: Mapping[str, Model], examples: Sequence[Example], repeats: int
) -> dict[str, Floats]:
    """For each model, a row for each fold with its top-1, top-2 and top-3."""
    targets = soft_targets(examples, label_set(examples))
    groups, accuracies = (
        [one.group for one in examples],
        {name: list[Floats]() for name in contenders},
    )
    with progress_bar("Folds", repeats * FOLDS) as advance:
        for seed in range(repeats):
            torch.manual_seed(seed)
            folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
            for learned, tested in folds.split(targets, targets.argmax(axis=1), groups):
                for name, model in contenders.items():
                    ranked = np.argsort(-model(targets[learned], learned, tested), axis=1)
                    hits = np.take_along_axis(targets[tested] > 0, ranked, axis=1)
                    accuracies[name].append(
                        np.array([hits[:, :top].any(axis=1).mean() for top in _TOPS])
                    )
                advance(1)
    return {name: np.array(rows) for name, rows in accuracies.items()}


def figures_of(accuracies: Mapping[str, Floats]) -> Iterator[Figure]:
    names = list(accuracies)
    for column, top in enumerate(_TOPS):
        runs = [accuracies[name][:, column] for name in names]
        for name, values in zip(names, runs, strict=True):
            yield Figure(f"top-{top}", name, values.mean(), len(values))
        if not any(np.ptp(values) for values in runs):  # such as top-3 of three labels
            continue
        anova, tukey, cases = stats.f_oneway(*runs), stats.tukey_hsd(*runs), len(runs[0])
        yield Figure(f"top-{top}, ANOVA's F", "all", anova.statistic, cases)
        yield Figure(f"top-{top}, ANOVA's p", "all", anova.pvalue, cases)
        for earlier, later in combinations(range(len(names)), 2):
            pair = f"{names[later]} less {names[earlier]}"
            yield Figure(
                f"top-{top}, Tukey's difference", pair, tukey.statistic[later, earlier], cases
            )
            yield Figure(f"top-{top}, Tukey's p", pair, tukey.pvalue[later, earlier], cases)
