"""The L*a*b* histogram of a crop's garments."""

from functools import cache

import numpy as np
from PIL import Image

from stylestream.arrays import Floats, Pixels
from stylestream.vision.pictures import CROP_WH, GRID_HW, PATCH

# 4 x 8 x 8 = 256 bins. Most clothes are close to grey, so the bins are narrow there.
L_CENTRES = (10, 36, 62, 88)
A_CENTRES = (-42, -20, -8, 0, 8, 20, 38, 62)
B_CENTRES = (-52, -26, -11, 0, 11, 25, 45, 72)

SAMPLED = np.s_[:, 2::5, 2::5]  # the pixels of a batch of crops that are counted
_ROWS, _COLUMNS = np.mgrid[: CROP_WH[1], : CROP_WH[0]][SAMPLED] // PATCH
_PATCH_OF_SAMPLE = (_ROWS * GRID_HW[1] + _COLUMNS).ravel()


def to_lab(rgb: Pixels) -> Floats:
    """(n, 3) sRGB to L* in 0..100, and signed a* and b*."""
    lab = np.asarray(Image.fromarray(rgb[None]).convert("LAB"))[0]
    return np.column_stack([lab[:, 0] / 2.55, lab[:, 1:].view(np.int8)])


@cache
def _bin_weights() -> tuple[Floats, ...]:
    """For each 15-bit colour, its share in each bin of L*, of a* and of b*."""
    colours = (np.mgrid[:32, :32, :32].reshape(3, -1).T * 255 / 31).round().astype(np.uint8)
    return tuple(
        np.stack([np.interp(values, centres, one) for one in np.eye(len(centres))], 1).astype("f4")
        for values, centres in zip(
            to_lab(colours).T, (L_CENTRES, A_CENTRES, B_CENTRES), strict=True
        )
    )


def histograms(samples: Pixels, patch_weights: Floats) -> Floats:
    """(crops, 256), each summing to one. A pixel is shared between its neighbouring bins."""
    crops, count = len(samples), len(_PATCH_OF_SAMPLE)
    rgb = (samples.reshape(crops, count, 3) >> 3).astype(np.int32)
    colours = rgb[..., 0] << 10 | rgb[..., 1] << 5 | rgb[..., 2]
    light, green_red, blue_yellow = (table.take(colours, axis=0) for table in _bin_weights())
    light *= patch_weights[:, _PATCH_OF_SAMPLE, None]
    planes = [(green_red * light[..., [n]]).swapaxes(1, 2) @ blue_yellow for n in range(4)]
    counts = np.stack(planes, axis=1).reshape(crops, 256)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
