"""Stands in for the networks inside a real Triton, to time all that surrounds them."""

from collections.abc import Sequence

import numpy as np

from benchmarks import THUMBNAIL_BYTES
from stylestream.triton.backend import DetectorModel, Item, OutfitsModel
from stylestream.triton.protocol import Described, Detected
from stylestream.vision.models import Outfit


class InstantDetector(DetectorModel):
    def answer(self, items: Sequence[Item]) -> list[Detected]:
        return [Detected([(0, 0, 100, 900)], [0.9])] * len(items)


class InstantOutfits(OutfitsModel):
    def answer(self, items: Sequence[Item]) -> list[Described]:
        random = np.random.default_rng()
        outfits = (
            Outfit(random.bytes(256), [0.2] * 5, True, random.bytes(THUMBNAIL_BYTES)) for _ in items
        )
        return [Described(self._models.heads_fingerprint, [outfit]) for outfit in outfits]
