"""Learns a codebook from descriptors: k-means for the codewords, Ward's method for families."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans, MiniBatchKMeans

from stylestream.arrays import Floats, Ints
from stylestream.codebook.codewords import IDS_A_VERSION, Codebook, Codeword
from stylestream.codebook.naming import Look, distinct_names
from stylestream.vision.heads import Descriptors, Heads

_FAMILIES = 24
_AT_ONCE = 8192  # descriptors as floats; more than this are learned in mini-batches
_LEAST_BATCHES = 60


def learn_codebook(
    descriptors: Descriptors, styles: Floats, heads: Heads, size: int, seed: int, version: int = 1
) -> Codebook:
    """`styles` has a column for each of the heads' `style_names`. Common codewords come first."""
    members = _largest_first(_clusters(descriptors, heads, size, seed))
    means = np.stack([descriptors[rows].mean(axis=0) for rows in members])
    centroids = heads.without_backdrop(means).round()
    family_count = min(_FAMILIES, (len(members) + 1) // 2)
    families = _largest_first(AgglomerativeClustering(family_count).fit_predict(centroids))

    def look_of(rows: Ints) -> Look:
        some = rows[:: 1 + len(rows) // _AT_ONCE]
        return Look.of(descriptors[some], styles[some], heads)

    looks = [look_of(rows) for rows in members]
    names = distinct_names(looks)
    family_names = distinct_names(
        [look_of(np.concatenate([members[index] for index in family])) for family in families]
    )
    first_id = (version - 1) * IDS_A_VERSION
    codewords = [
        Codeword(
            id=first_id + index,
            name=names[index],
            family=first_id + family,
            family_name=family_names[family],
            colours=looks[index].swatches(),
            centroid=centroids[index].astype(np.int8).tobytes(),
        )
        for family, indices in enumerate(families)
        for index in indices.tolist()
    ]
    return Codebook(version, sorted(codewords, key=lambda codeword: codeword.id))


def _clusters(descriptors: Descriptors, heads: Heads, size: int, seed: int) -> Ints:
    count = len(descriptors)
    if count <= _AT_ONCE:
        kmeans = KMeans(size, n_init=3, random_state=seed)
        return np.asarray(kmeans.fit_predict(heads.without_backdrop(descriptors)))
    kmeans, random = MiniBatchKMeans(size, n_init=1, random_state=seed), np.random.default_rng(seed)
    for _ in range(max(2 * count // _AT_ONCE, _LEAST_BATCHES)):
        batch = descriptors[random.choice(count, _AT_ONCE, replace=False)]
        kmeans.partial_fit(heads.without_backdrop(batch))
    parts = np.array_split(descriptors, count // _AT_ONCE)
    return np.concatenate([kmeans.predict(heads.without_backdrop(part)) for part in parts])


def _largest_first(clusters: Ints) -> Sequence[Ints]:
    groups = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    return sorted(groups, key=len, reverse=True)
