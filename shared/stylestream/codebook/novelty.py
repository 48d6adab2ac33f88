"""Finds tight groups among the outfits that are far from every codeword."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stylestream.arrays import Floats, Ints

LEAST_MEMBERS = 12
_POOL_SHARE, _POOL_MOST = 0.5, 2000
_SEED_NEIGHBOURS = 8
_SEEDS_TRIED = 8
_REPOST = 0.3  # of the usual squared distance to a codeword: nearer outfits are one picture
# How much nearer its own centre must bring a group, in the usual squared distance to a codeword.
# Outfits of kinds that the codebook was trained on reached 0.08, with 32 or 64 codewords.
_LEAST_GAIN = 0.12


class Group(NamedTuple):
    centre: Floats
    members: Ints


def squared_distances(points: Floats, others: Floats) -> Floats:
    lengths = np.square(points).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.asarray(lengths - 2 * points @ others.T)


def tight_groups(points: Floats, centroids: Floats) -> Iterator[Group]:
    """Candidates for a new codeword, the most promising first. No two share a member."""
    if len(points) < LEAST_MEMBERS:
        return
    parts = np.array_split(points, 1 + len(points) // 4096)
    far = np.concatenate([squared_distances(part, centroids).min(axis=1) for part in parts])
    if not np.median(far) > 0:
        return
    size = max(min(int(len(points) * _POOL_SHARE), _POOL_MOST), LEAST_MEMBERS)
    pool = np.argsort(-far)[:size]
    pool = pool[_distinct(points[pool], far)]
    nearest = np.argsort(squared_distances(points[pool], points[pool]), axis=1)
    seeds = points[pool][nearest[:, :_SEED_NEIGHBOURS]].mean(axis=1)
    gains = (far[pool, None] - squared_distances(points[pool], seeds)).clip(0)
    free = np.ones(len(points), bool)
    for _ in range(_SEEDS_TRIED):
        best = (free[pool] @ gains).argmax()
        centre = seeds[best]
        for _ in range(6):  # k-means for this one centre, with the others held still
            members = np.flatnonzero(free & (squared_distances(points, centre[None])[:, 0] < far))
            centre = points[members].mean(axis=0) if len(members) else centre
        free[members] = free[pool[best]] = False
        some = members[:_POOL_MOST]
        some = some[_distinct(points[some], far)]
        if len(some) >= LEAST_MEMBERS:
            # A member is always close to a mean that it is part of, so it is left out of it.
            near = points[some].var(axis=0).sum() * (len(some) / (len(some) - 1)) ** 2
            luck = 1 / np.sqrt(len(some))  # the best of many small groups always looks good
            if (far[some].mean() - near) / np.median(far) - luck >= _LEAST_GAIN:
                yield Group(centre, members)


def _distinct(points: Floats, far: Floats) -> Ints:
    same = squared_distances(points, points) < _REPOST * np.median(far)
    return np.flatnonzero(~np.tril(same, -1).any(axis=1))
