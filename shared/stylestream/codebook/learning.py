"""Learns a codebook from descriptors: k-means for the codewords, Ward's method for families."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans

from stylestream.arrays import Floats, Ints
from stylestream.codebook.codewords import Codebook, Codeword
from stylestream.codebook.naming import Look, distinct_names
from stylestream.vision.heads import Descriptors, Heads

_FAMILIES = 24


def learn_codebook(
    descriptors: Descriptors, styles: Floats, heads: Heads, size: int, seed: int
) -> Codebook:
    """`styles` has a column for each of the heads' `style_names`. Common codewords come first."""
    points = heads.without_backdrop(descriptors)
    members = _largest_first(KMeans(size, n_init=3, random_state=seed).fit_predict(points))
    centroids = np.stack([points[rows].mean(axis=0) for rows in members]).round()
    family_count = min(_FAMILIES, (len(members) + 1) // 2)
    families = _largest_first(AgglomerativeClustering(family_count).fit_predict(centroids))
    histograms = heads.histogram_of(points)

    def look_of(rows: Ints) -> Look:
        means = styles[rows].mean(axis=0).tolist()
        return Look(histograms[rows].mean(axis=0), dict(zip(heads.style_names, means, strict=True)))

    looks = [look_of(rows) for rows in members]
    names = distinct_names(looks)
    family_names = distinct_names(
        [look_of(np.concatenate([members[index] for index in family])) for family in families]
    )
    codewords = [
        Codeword(
            id=index,
            name=names[index],
            family=family,
            family_name=family_names[family],
            colours=looks[index].swatches(),
            centroid=centroids[index].astype(np.int8).tobytes(),
        )
        for family, indices in enumerate(families)
        for index in indices.tolist()
    ]
    return Codebook(version=1, codewords=sorted(codewords, key=lambda codeword: codeword.id))


def _largest_first(clusters: Ints) -> Sequence[Ints]:
    groups = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    return sorted(groups, key=len, reverse=True)
