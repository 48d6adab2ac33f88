"""Maps and clusters of a few things, such as brands, by their style mix."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, special
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import smacof
from sklearn.metrics import silhouette_score

from stylestream.arrays import Floats, Ints

_CHANCE = 0.01
_MOST_CLUSTERS = 6


class Map(NamedTuple):
    points: Floats
    stress: float  # normalised raw stress, as PROXSCAL gives it
    congruence: float  # Tucker's, between the distances and those on the map


def scaled_map(distances: Floats, towards: Floats | None = None) -> Map:
    """Metric MDS in two dimensions, turned to lie as near as it can to `towards`."""
    count, given = len(distances), squareform(distances, checks=False)
    if not given.any():
        return Map(np.zeros((count, 2)), 0.0, 1.0)
    centring = np.eye(count) - 1 / count
    sizes, axes = linalg.eigh(-centring @ distances**2 @ centring / 2)
    classical = axes[:, :-3:-1] * np.sqrt(sizes[:-3:-1].clip(0))
    unit = given.max()  # its tolerance is not relative
    points = smacof(distances / unit, init=classical / unit, n_init=1, eps=1e-9)[0] * unit
    points -= points.mean(axis=0)
    if towards is not None:
        points = points @ linalg.orthogonal_procrustes(points, towards - towards.mean(axis=0))[0]
    shown = pdist(points)
    stress = np.square(given - shown).sum() / np.square(given).sum()
    congruence = given @ shown / np.sqrt((given @ given) * (shown @ shown))
    return Map(points, float(stress), float(congruence))


def clusters(points: Floats, variances: Floats) -> Ints:
    """Ward's clusters, numbered from 1. `variances` are those of the points' coordinates.

    A cluster whose points differ by no more than their noise is not split.
    """
    tree = hierarchy.linkage(points, "ward") if len(points) > 1 else None
    best, best_score = np.ones(len(points), int), -np.inf
    labels = best
    for count in range(2, min(len(points), _MOST_CLUSTERS) + 1):
        if not any(_differ(points[labels == one], variances[labels == one]) for one in set(labels)):
            break
        labels = hierarchy.cut_tree(tree, count)[:, 0] + 1
        score = silhouette_score(points, labels) if count < len(points) else -1
        if score > best_score:
            best, best_score = labels, score
    return best


def _differ(points: Floats, variances: Floats) -> bool:
    """Cochran's Q for each coordinate. They depend on each other, so Bonferroni joins them."""
    weights = 1 / variances.clip(1e-12)
    centre = (weights * points).sum(axis=0) / weights.sum(axis=0)
    largest = (weights * np.square(points - centre)).sum(axis=0).max()
    return bool(
        len(points) > 1 and special.chdtrc(len(points) - 1, largest) * len(centre) < _CHANCE
    )
