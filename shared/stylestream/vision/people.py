"""The detector's answers, as boxes of people in one image."""

from dataclasses import dataclass

import numpy as np

from stylestream.arrays import Flags, Floats

PERSON_SCORE = 0.8
MAYBE_PERSON_SCORE = 0.3  # enough to blur a head, not to count an outfit
_SAME_PERSON_IOU = 0.6
_CROP_MARGIN = 0.04


@dataclass(frozen=True)
class People:
    """Boxes in pixels, highest score first."""

    xyxy: Floats
    scores: Floats

    @classmethod
    def from_queries(cls, scores: Floats, unit_xyxy: Floats, image_wh: tuple[int, int]) -> "People":
        """Keep the detector's likely answers, one for each person."""
        order = np.argsort(-scores, kind="stable")[: np.sum(scores >= MAYBE_PERSON_SCORE)]
        xyxy = unit_xyxy[order].clip(0, 1).astype(np.float64) * (image_wh * 2)
        overlaps = iou(xyxy, xyxy) >= _SAME_PERSON_IOU
        kept: list[int] = []
        for candidate in range(len(order)):
            if not overlaps[candidate, kept].any():
                kept.append(candidate)
        return cls(xyxy[kept], scores[order][kept].astype(np.float64))

    def certain(self) -> "People":
        sure = self.scores >= PERSON_SCORE
        return People(self.xyxy[sure], self.scores[sure])


def outfit_sized(xyxy: Floats, image_height: int, or_pixels: float = np.inf) -> Flags:
    width, height = (xyxy[:, 2:] - xyxy[:, :2]).T
    return np.asarray((height >= min(image_height / 4, or_pixels)) & (height >= 1.25 * width))


def with_margin(xyxy: Floats, image_wh: tuple[int, int]) -> tuple[int, int, int, int]:
    """One box, a little larger so that hats and shoes are in it, in whole pixels, never empty."""
    margin = (xyxy[2:] - xyxy[:2]) * _CROP_MARGIN
    low = np.floor(xyxy[:2] - margin).clip(0, np.subtract(image_wh, 1))
    high = np.ceil(xyxy[2:] + margin).clip(low + 1, image_wh)
    return int(low[0]), int(low[1]), int(high[0]), int(high[1])


def area(xyxy: Floats) -> Floats:
    return np.asarray((xyxy[..., 2:] - xyxy[..., :2]).clip(0).prod(axis=-1))


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union of each first box with each second box."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    common = area(np.concatenate([low, high], axis=-1))
    return np.asarray(common / (area(first)[:, None] + area(second) - common).clip(1e-9))
