"""A codebook, and the nearest codeword of a descriptor."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from stylestream.arrays import Floats
from stylestream.errors import UserError
from stylestream.vision.heads import Descriptors, descriptors_from

CODEBOOK_FILE = "codebook.json"
IDS_A_VERSION = 10_000  # so that no id is ever used twice


class Codeword(msgspec.Struct, frozen=True):
    id: int
    name: str
    family: int | None  # an imported codeword has none
    family_name: str
    colours: list[str]  # "#rrggbb", the commonest first
    centroid: bytes  # in the stored form of a descriptor
    found_at: int = 0  # Unix nanoseconds, if it was added for a never-seen style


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
    def centroids(self) -> Floats:
        return descriptors_from([one.centroid for one in self.codewords]).astype(np.float32)

    def nearest(self, descriptors: Descriptors) -> Sequence[Codeword]:
        """Exact: every term is an integer that float32 holds, so no machine rounds it otherwise."""
        lengths = np.square(self.centroids).sum(axis=1)
        parts = np.array_split(descriptors, 1 + len(descriptors) // 2048)  # to stay in the cache
        distances = (lengths - 2 * (part.astype(np.float32) @ self.centroids.T) for part in parts)
        return [self.codewords[at] for some in distances for at in some.argmin(axis=1).tolist()]
