"""Positions on the Earth, and distances between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stylestream.arrays import Floats

_EARTH_RADIUS_KM = 6371.0088


class Position(NamedTuple):
    latitude: float
    longitude: float


def position_if_real(latitude: float, longitude: float) -> Position | None:
    """0,0 is what devices write when they have no fix. NaN fails the comparisons."""
    real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)
    return Position(latitude, longitude) if real else None


def unit_vectors(positions: ArrayLike) -> Floats:
    latitude, longitude = np.radians(np.reshape(positions, (-1, 2))).T
    across = np.cos(latitude)
    return np.column_stack(
        [across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)]
    )


def distances_km(vectors: Floats, to: Floats) -> Floats:
    return np.asarray(np.arccos((vectors @ to).clip(-1, 1)) * _EARTH_RADIUS_KM)
