"""What can be told from a glance at a photo: its perceptual hashes, and whether it has colour."""

import hashlib

import numpy as np
from PIL import Image

from stylestream.events import FINE_HASH_BYTES

_SIDE = 64
_FREQUENCIES = 16
_COSINES = np.cos(np.pi / _SIDE * np.outer(np.arange(1, _FREQUENCIES + 1), np.arange(_SIDE) + 0.5))
_GREY_SPREAD = 6
_CELLS = 32
# Stored hashes depend on these, and NumPy's generators may change between versions.
_COINS = np.frombuffer(hashlib.shake_128().digest(FINE_HASH_BYTES * _CELLS**2), np.uint8)
_SIGNS = np.where(_COINS % 2, 1.0, -1.0).reshape(FINE_HASH_BYTES, -1)


def perceptual_hash(image: Image.Image) -> bytes:
    """256 bits, one for each low frequency. Re-saving or resizing a photo flips few of them."""
    grey = image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX)
    spectrum = _COSINES @ np.asarray(grey, np.float64) @ _COSINES.T
    return np.packbits(spectrum > np.median(spectrum)).tobytes()


def fine_hash(image: Image.Image) -> bytes:
    """Sums of the brightness with random signs, which wrap around. They tell how much two frames
    differ, where the perceptual hash shows only that they are of one scene.
    """
    grey = image.convert("L").resize((4 * _CELLS, 4 * _CELLS), Image.Resampling.BOX)
    cells = grey.convert("F").resize((_CELLS, _CELLS), Image.Resampling.BILINEAR)
    return bytes((_SIGNS @ np.asarray(cells).ravel()).round().astype(int).astype(np.uint8))


def is_greyscale(image: Image.Image) -> bool:
    """True for a black-and-white photo, however it is encoded."""
    sample = image.resize((_SIDE, _SIDE), Image.Resampling.NEAREST)
    red, green, blue = np.asarray(sample, np.int16).T
    coloured = np.maximum(abs(red - green), abs(blue - green)) > _GREY_SPREAD
    return bool(coloured.mean() < 0.002)
