"""The trained layers on top of the trunk: StyleNet, colour PCA, ML-GCN and the gate."""

import hashlib
import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylestream.arrays import Flags, Floats, softmax, unit_length
from stylestream.errors import UserError
from stylestream.events import DESCRIPTOR_SIZE

STYLES = ("street", "retro", "sexy", "modern", "sporty")
DESCRIPTOR_STEPS = 127  # a stored descriptor is the float one times this, in 8 bits
HEADS_FILE = "heads.npz"

Descriptors = NDArray[np.int8]


@dataclass(frozen=True)
class Heads:
    """A matrix whose comment says "affine" has its bias as the last row."""

    trunk: NDArray[np.str_]  # fingerprint of the weights that these heads were trained on
    region_probe: Floats  # affine, from a patch token to its Region
    feature_mean: Floats
    feature_scale: Floats
    stylenet_direct: Floats
    stylenet_hidden: Floats  # affine
    stylenet_output: Floats
    backdrop_axes: Floats  # orthonormal: where another backdrop moves StyleNet's output most
    colour_pca: Floats  # affine, from the square roots of a histogram
    gate: Floats  # affine; a crop is usable at zero and above
    style_classifier: Floats  # affine: the graph convolutions' output, a column for each of STYLES
    own_labels: NDArray[np.str_]  # a user's label set; empty in the shipped heads
    own_classifier: Floats  # affine

    @classmethod
    def from_bytes(cls, content: bytes) -> "Heads":
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
                return cls(**{field.name: arrays[field.name] for field in fields(cls)})
        except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise UserError(f"{HEADS_FILE} was not written by `stylestream train`") from error

    @classmethod
    def from_folder(cls, folder: Path) -> "Heads":
        return cls.from_bytes((folder / HEADS_FILE).read_bytes())

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, **self._arrays())
        return buffer.getvalue()

    def _arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def fingerprint(self) -> str:
        content = b"".join(array.tobytes() for array in self._arrays().values())
        return hashlib.sha256(content).hexdigest()[:16]

    @property
    def style_names(self) -> list[str]:
        """The user's label set if there is one, else the five."""
        return self.own_labels.tolist() or list(STYLES)

    def check_trunk(self, fingerprint: str) -> None:
        if fingerprint != str(self.trunk):
            raise UserError(
                "the heads were trained on another trunk: set STYLESTREAM_TRUNK to that one, "
                "or `stylestream train` heads for this one and run into a new data folder"
            )

    def standardise(self, pooled: Floats) -> Floats:
        """In float64, so that rounding never depends on which crops share a batch."""
        features = (pooled.astype(np.float64) - self.feature_mean) / self.feature_scale
        return features.reshape(len(pooled), self.feature_mean.size)

    def stylenet(self, features: Floats) -> Floats:
        hidden = affine(features, self.stylenet_hidden).clip(0)
        return unit_length(features @ self.stylenet_direct + hidden @ self.stylenet_output)

    def descriptors(self, features: Floats, histograms: Floats) -> Descriptors:
        colour = affine(np.sqrt(histograms, dtype=np.float64), self.colour_pca)
        joined = np.hstack([self.stylenet(features), colour]) / np.sqrt(2)
        return np.asarray((joined * DESCRIPTOR_STEPS).round().clip(-127, 127), np.int8)

    def without_backdrop(self, descriptors: Descriptors | Floats) -> Floats:
        """Centroids learned from these are all alike along the backdrop's axes, so those axes
        have no say in which of them is nearest.
        """
        flattened = descriptors.astype(np.float32)
        stylenet = flattened[:, : DESCRIPTOR_SIZE // 2]
        stylenet -= stylenet @ self.backdrop_axes @ self.backdrop_axes.T
        return flattened

    def passes_gate(self, features: Floats) -> Flags:
        return affine(features, self.gate) >= 0

    def styles(self, features: Floats) -> Floats:
        """A column for each of STYLES, then for each own label. Each set sums to one."""
        classifiers = (self.style_classifier, self.own_classifier)
        return np.hstack([softmax(affine(features, one)) for one in classifiers if one.size])

    def named_styles(self, styles: Floats) -> Floats:
        """The columns of `styles` that go with `style_names`."""
        return styles[..., -len(self.style_names) :]

    def histogram_of(self, descriptors: Floats) -> Floats:
        """The colour histograms that descriptors in stored units stand for, nearly."""
        colour = descriptors[:, DESCRIPTOR_SIZE // 2 :] * np.sqrt(2) / DESCRIPTOR_STEPS
        roots = (colour - self.colour_pca[-1]) @ np.linalg.pinv(self.colour_pca[:-1])
        return unit_length(roots.clip(0)) ** 2


def descriptors_from(stored: Sequence[bytes]) -> Descriptors:
    return np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), DESCRIPTOR_SIZE)


def affine(inputs: Floats, weights: Floats) -> Floats:
    return np.asarray(inputs @ weights[:-1] + weights[-1])
