"""The gate that drops crops with no usable outfit."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from stylestream.arrays import Flags, Floats

MIN_UNUSABLE = 20
_KEPT = 0.985  # of the usable outfits of the hardest source, by cross-validation
_SMALL_SOURCE = 50


def train_gate(views: Floats, usable: Flags, sources: Sequence[str], seed: int) -> Floats:
    """From (views, images, features). Affine; a crop is usable at zero and above."""

    def fit(rows: Flags) -> LogisticRegression:
        model = LogisticRegression(C=1 / len(views), class_weight="balanced", max_iter=300)
        return model.fit(np.concatenate(views[:, rows]), np.tile(usable[rows], len(views)))

    scores = np.zeros(len(usable))
    for _, held_out in StratifiedKFold(5, shuffle=True, random_state=seed).split(scores, usable):
        rest = ~np.isin(np.arange(len(usable)), held_out)
        scores[held_out] = fit(rest).decision_function(views[0, held_out])
    by_source = [scores[usable & (np.array(sources) == source)] for source in set(sources)]
    groups = [scores[usable], *(group for group in by_source if len(group) >= _SMALL_SOURCE)]
    threshold = min(np.quantile(group, 1 - _KEPT) for group in groups)
    gate = fit(np.ones_like(usable))
    return np.append(gate.coef_[0], gate.intercept_[0] - threshold).astype(np.float32)
