"""StyleNet, colour and both, by an SVM with an RBF kernel, as in "Changing Fashion Cultures"."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from stylestream.arrays import Floats
from stylestream.events import DESCRIPTOR_SIZE
from stylestream.training.figures import Figure
from stylestream.training.labels import Example, label_set

_HALF = DESCRIPTOR_SIZE // 2
_PARTS = {"StyleNet": np.s_[:_HALF], "colour": np.s_[_HALF:], "StyleNet and colour": np.s_[:]}
_FOLDS = 5


def compare_descriptors(examples: Sequence[Example], descriptors: Floats) -> Iterator[Figure]:
    """On any test split, since the heads may have learned the rest. Without one, in folds."""
    usable = np.array([one.usable for one in examples])
    chosen, vectors = [one for one in examples if one.usable], descriptors[usable]
    labels, held_out = (
        np.array([one.main for one in chosen]),
        np.array([one.held_out for one in chosen]),
    )
    if held_out.any() and len(set(labels[~held_out])) > 1:
        splits = [(np.flatnonzero(~held_out), np.flatnonzero(held_out))]
    else:
        label_set(chosen)
        folds = StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=0)
        splits = list(folds.split(vectors, labels, [one.group for one in chosen]))
    for name, part in _PARTS.items():
        right = np.concatenate(
            [
                SVC().fit(vectors[train, part], labels[train]).predict(vectors[test, part])
                == labels[test]
                for train, test in splits
            ]
        )
        yield Figure("SVM accuracy", name, float(right.mean()), len(right))
