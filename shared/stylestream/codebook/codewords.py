"""A codebook, and the nearest codeword of a descriptor."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from stylestream.arrays import Floats
from stylestream.errors import UserError
from stylestream.vision.heads import Descriptors, descriptors_from

CODEBOOK_FILE = "codebook.json"


class Codeword(msgspec.Struct, frozen=True):
    id: int
    name: str
    family: int
    family_name: str
    colours: list[str]  # "#rrggbb", the commonest first
    centroid: bytes  # in the stored form of a descriptor


class Codebook(msgspec.Struct, dict=True):
    version: int
    codewords: list[Codeword]

    @classmethod
    def from_bytes(cls, content: bytes) -> "Codebook":
        try:
            return msgspec.json.decode(content, type=cls)
        except msgspec.DecodeError as error:
            raise UserError(f"{CODEBOOK_FILE} was not written by `stylestream train`") from error

    def to_bytes(self) -> bytes:
        return msgspec.json.encode(self)

    @cached_property
    def _centroids(self) -> Floats:
        return descriptors_from([one.centroid for one in self.codewords]).astype(np.float32)

    def nearest(self, descriptors: Descriptors) -> Sequence[Codeword]:
        """Exact: every term is an integer that float32 holds, so no machine rounds it otherwise."""
        lengths = np.square(self._centroids).sum(axis=1)
        distances = lengths - 2 * (descriptors.astype(np.float32) @ self._centroids.T)
        return [self.codewords[index] for index in distances.argmin(axis=1).tolist()]
