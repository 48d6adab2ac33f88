"""Learns which patch tokens are backdrop, garment, skin or head, without any drawn masks.

The trunk's tokens cluster by what they show. Each cluster is then named from where its patches
lie and what colour they have. Naming clusters, not patches, keeps the probe from learning that
a corner is backdrop or that beige is skin.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import LogisticRegression

from stylestream.arrays import Floats, Ints, unit_length
from stylestream.errors import UserError
from stylestream.training.crops import in_batches, load_crop
from stylestream.vision.engines import Engine
from stylestream.vision.pictures import GRID_HW
from stylestream.vision.regions import Region

_CROPS = 1200
_CLUSTERS = 160
_UNCLEAR = -1


def train_region_probe(engine: Engine, paths: Sequence[Path], seed: int) -> Floats:
    chosen = np.random.default_rng(seed).permutation(len(paths))[:_CROPS]

    def work(indices: list[int]) -> list[Floats]:
        crops = [load_crop(engine, paths[chosen[index]]) for index in indices]
        patches = [one.image.resize(GRID_HW[::-1], Image.Resampling.BOX, box) for one, box in crops]
        colours = np.stack([np.asarray(patch.convert("YCbCr"), np.float32) for patch in patches])
        return [np.concatenate(engine.embed(crops)[0][:, 1:]), colours.reshape(-1, 3)]

    tokens, ycbcr = in_batches(engine, work, len(chosen), "Finding garments")
    kmeans = MiniBatchKMeans(_CLUSTERS, batch_size=4096, n_init=1, random_state=seed)
    regions = _name_clusters(kmeans.fit_predict(unit_length(tokens)), ycbcr)
    if not np.isin(list(Region), regions).all():
        raise UserError("these images are too few or too alike to tell clothes from the rest")
    clear = np.flatnonzero(regions != _UNCLEAR)[::2]
    probe = LogisticRegression(C=0.001, max_iter=300).fit(tokens[clear], regions[clear])
    return np.vstack([probe.coef_.T, probe.intercept_]).astype(np.float32)


def _name_clusters(clusters: Ints, ycbcr: Floats) -> Ints:
    rows, columns = np.divmod(np.arange(len(clusters)) % np.prod(GRID_HW), GRID_HW[1])
    _, blue, red = ycbcr.T
    sizes = np.bincount(clusters).clip(1)
    at_side = np.isin(columns, (0, GRID_HW[1] - 1))
    side_lift = np.bincount(clusters, at_side) / sizes / at_side.mean()
    at_top = np.bincount(clusters, (rows + 0.5) / GRID_HW[0] < 0.2) / sizes
    # Skin of every tone has much the same chroma; it is lightness that differs.
    skin_hued = np.bincount(clusters, (abs(blue - 102) < 25) & (abs(red - 157) < 20)) / sizes
    rules = {
        Region.HEAD: (side_lift < 0.7) & (at_top > 0.75),
        Region.SKIN: skin_hued > 0.5,
        Region.BACKDROP: side_lift > 1.7,
        Region.GARMENT: (side_lift < 1.25) & (skin_hued < 0.35) & (at_top < 0.45),
    }
    return np.asarray(np.select(list(rules.values()), list(rules), _UNCLEAR)[clusters])
