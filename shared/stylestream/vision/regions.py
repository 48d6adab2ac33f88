"""Which patches of a crop are clothes, and the trunk's features pooled over them."""

from enum import IntEnum

import numpy as np

from stylestream.arrays import Floats, softmax
from stylestream.vision.pictures import GRID_HW


class Region(IntEnum):
    BACKDROP = 0
    GARMENT = 1
    SKIN = 2
    HEAD = 3


_UPPER = np.repeat(np.arange(GRID_HW[0]) < GRID_HW[0] / 2, GRID_HW[1])
_HALVES = np.stack([_UPPER, ~_UPPER]).astype(np.float32)
_PRIOR = 0.02  # a half that shows no garment falls back to all of its patches


def find_regions(tokens: Floats, probe: Floats) -> Floats:
    """(crops, patches, regions) probabilities. The probe's last row is its bias."""
    return softmax(tokens[:, 1:] @ probe[:-1] + probe[-1])


def garment_weights(regions: Floats) -> Floats:
    return np.asarray(regions[..., Region.GARMENT] ** 2 + _PRIOR**2)


def pool(tokens: Floats, regions: Floats) -> Floats:
    """(crops, 3, width): the class token, the upper garments and the lower garments."""
    weights = garment_weights(regions)[:, None] * _HALVES
    halves = (weights / weights.sum(axis=-1, keepdims=True)) @ tokens[:, 1:]
    return np.concatenate([tokens[:, :1], halves], axis=1)
