"""What the two Triton models take and give. Every tensor is BYTES, one item for each photo.

Triton batches only tensors of one shape, and photos differ in size and in their number of people.
"""

import numpy as np
from msgspec import Struct

from stylestream.vision.models import Outfit, Scene
from stylestream.vision.people import People
from stylestream.vision.pictures import Picture

DETECTOR, OUTFITS = "detector", "outfits"
JPEG, SCENE, ANSWER = "jpeg", "scene", "answer"
MAX_BATCH = 128

_Box = tuple[float, float, float, float]


class Boxes(Struct):
    """A scene without its picture."""

    outfits: list[tuple[int, int, int, int]]
    everyone: list[_Box]

    @classmethod
    def of(cls, scene: Scene) -> "Boxes":
        return cls(scene.outfits_xyxy, scene.everyone_xyxy.tolist())

    def on(self, picture: Picture) -> Scene:
        return Scene(picture, self.outfits, np.reshape(self.everyone, (-1, 4)))


class Detected(Struct, tag=True):
    boxes: list[_Box]
    scores: list[float]

    @classmethod
    def of(cls, people: People) -> "Detected":
        return cls(people.xyxy.tolist(), people.scores.tolist())

    def as_people(self) -> People:
        return People(np.reshape(self.boxes, (-1, 4)), np.array(self.scores))


class Described(Struct, tag=True):
    heads: str
    outfits: list[Outfit]


class Failed(Struct, tag=True):
    """The answer for one photo. The others in its batch get their own."""

    unreadable: bool
    detail: str
