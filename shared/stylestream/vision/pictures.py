"""What the models look at, and the sizes at which they do."""

import io
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from PIL import Image

from stylestream.errors import Reason, UnusableError
from stylestream.presets import THOROUGH

PATCH = 14
CROP_WH = (112, 252)
GRID_HW = (CROP_WH[1] // PATCH, CROP_WH[0] // PATCH)
DETECTOR_STRIDE = 32
_MAX_ASPECT = 4.0
_UNTUNED_SIZE = 368
_TUNED_ROWS, _TUNED_COLUMNS, _STRETCH = 7, range(4, 24), 1.3
_LONG_SIDE = THOROUGH.long_side


@dataclass(eq=False)
class Picture:
    """An admitted JPEG, decoded at most once by each device that needs its pixels."""

    jpeg: bytes
    on_device: Any = None

    @cached_property
    def image(self) -> Image.Image:
        """Pillow reads the header now, and the pixels when they are first used."""
        try:
            image = Image.open(io.BytesIO(self.jpeg), formats=["JPEG"])
        except (OSError, Image.DecompressionBombError):
            raise UnusableError(Reason.UNREADABLE, "not a JPEG") from None
        if max(image.size) > _LONG_SIDE or image.mode != "RGB":
            raise UnusableError(
                Reason.UNREADABLE, f"not in RGB, or over {_LONG_SIDE} pixels a side"
            )
        return image


class Crop(NamedTuple):
    picture: Picture
    xyxy: tuple[int, int, int, int]

    @classmethod
    def whole(cls, picture: Picture) -> "Crop":
        return cls(picture, (0, 0, *picture.image.size))


def tuned_input_wh(aspect: float) -> tuple[int, int]:
    """The height is fixed, since it is what makes a person outfit-sized. The image is widened,
    since people are thin and stand side by side.
    """
    columns = min(_TUNED_COLUMNS, key=lambda count: abs(count - _TUNED_ROWS * aspect * _STRETCH))
    return columns * DETECTOR_STRIDE, _TUNED_ROWS * DETECTOR_STRIDE


def detector_input_wh(image_wh: tuple[int, int], side: int | None, tuned: bool) -> tuple[int, int]:
    """Untuned: at most the area of a square of `side`, in whole strides."""
    if tuned:
        return tuned_input_wh(image_wh[0] / image_wh[1])
    area = ((side or _UNTUNED_SIZE) / DETECTOR_STRIDE) ** 2
    short = round(math.sqrt(area / min(max(image_wh) / min(image_wh), _MAX_ASPECT)))
    size = int(area / short) * DETECTOR_STRIDE, short * DETECTOR_STRIDE
    return size if image_wh[0] >= image_wh[1] else (size[1], size[0])


def to_jpeg(image: Image.Image, quality: int = 90) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
