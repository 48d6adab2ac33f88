"""Principal components, of a fixed number however few the samples."""

import numpy as np
from sklearn.decomposition import PCA

from stylestream.arrays import Floats


def principal_axes(samples: Floats, count: int) -> Floats:
    """(features, count). Columns that the samples cannot fill are zero."""
    axes = PCA(min(count, *samples.shape), svd_solver="full").fit(samples).components_.T
    return np.pad(axes, ((0, 0), (0, count - axes.shape[1])))


def train_colour_pca(histograms: Floats, count: int) -> Floats:
    """Affine, and scaled to a mean square length of one, the length of the StyleNet half.

    Square roots make the distance Hellinger's, so that a small bright garment counts too.
    """
    roots = np.sqrt(histograms, dtype=np.float64)
    axes = principal_axes(roots, count) / np.sqrt(roots.var(axis=0).sum().clip(1e-6))
    return np.vstack([axes, -roots.mean(axis=0) @ axes]).astype(np.float32)
