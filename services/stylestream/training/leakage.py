"""What a descriptor tells of the data set that an outfit is from, among outfits of one style."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from stylestream.arrays import Floats
from stylestream.training.figures import Figure
from stylestream.training.labels import Example
from stylestream.vision.heads import DESCRIPTOR_STEPS

_LEAST = 10  # outfits of one source and style
_FOLDS = 5
_REMOVED_AXES = 2  # more would take real differences of dress along


def source_remover(examples: Sequence[Example], vectors: Floats) -> Floats:
    """A projection without the directions in which sources differ most within a style."""
    main, sources = np.array([(one.main, one.source) for one in examples]).T
    offsets = []
    for style, source in sorted(set(zip(main, sources, strict=True))):
        some = vectors[(main == style) & (sources == source)]
        offsets.append((some.mean(axis=0) - vectors[main == style].mean(axis=0)) * len(some) ** 0.5)
    _, spreads, axes = np.linalg.svd(offsets, full_matrices=False)
    axes = axes[spreads > 1e-6][: min(_REMOVED_AXES, len(set(sources)) - 1)]
    return np.asarray(np.eye(vectors.shape[1]) - axes.T @ axes, np.float32)


def source_leakage(examples: Sequence[Example], descriptors: Floats) -> Iterator[Figure]:
    """Balanced accuracies, in folds within each style, as a mean over the styles."""
    judges = {
        "a linear probe": LogisticRegression(C=10, class_weight="balanced", max_iter=500),
        "the 5 nearest": KNeighborsClassifier(5),
    }
    counts = Counter((one.main, one.source) for one in examples)
    sources, groups = np.array([one.source for one in examples]), []
    for style in sorted({one.main for one in examples}):
        rows = np.array(
            [one.main == style and counts[style, one.source] >= _LEAST for one in examples]
        )
        if len(set(sources[rows])) > 1:
            groups.append((descriptors[rows] / DESCRIPTOR_STEPS, sources[rows]))
    if not groups:
        return
    count = sum(len(true) for _, true in groups)
    for name, judge in judges.items():
        scores = [
            balanced_accuracy_score(true, cross_val_predict(judge, vectors, true, cv=_FOLDS))
            for vectors, true in groups
        ]
        yield Figure(f"source told by {name}", "all", float(np.mean(scores)), count)
    chance = np.mean([1 / len(set(true)) for _, true in groups])
    yield Figure("source told by chance", "all", float(chance), count)
