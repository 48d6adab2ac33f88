"""What can be told from a glance at a photo: a perceptual hash, and whether it has colour."""

import numpy as np
from PIL import Image

_SIDE = 64
_FREQUENCIES = 16
_COSINES = np.cos(np.pi / _SIDE * np.outer(np.arange(1, _FREQUENCIES + 1), np.arange(_SIDE) + 0.5))
_GREY_SPREAD = 6


def perceptual_hash(image: Image.Image) -> bytes:
    """256 bits, one for each low frequency. Re-saving or resizing a photo flips few of them."""
    grey = image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX)
    spectrum = _COSINES @ np.asarray(grey, np.float64) @ _COSINES.T
    return np.packbits(spectrum > np.median(spectrum)).tobytes()


def is_greyscale(image: Image.Image) -> bool:
    """True for a black-and-white photo, however it is encoded."""
    sample = image.resize((_SIDE, _SIDE), Image.Resampling.NEAREST)
    red, green, blue = np.asarray(sample, np.int16).T
    coloured = np.maximum(abs(red - green), abs(blue - green)) > _GREY_SPREAD
    return bool(coloured.mean() < 0.002)
