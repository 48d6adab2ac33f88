"""From admitted photos to their sightings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stylestream.events import Photo, SeenPhoto, Sighting
from stylestream.vision.models import Models, Outfit, Scene
from stylestream.vision.people import outfit_sized, with_margin
from stylestream.vision.pictures import Picture


class Person(NamedTuple):
    unit_xyxy: tuple[float, ...]  # in fractions of the picture
    score: float
    outfit: Outfit | None  # only an outfit-sized person is described

    def box(self, original_wh: tuple[int, int]) -> tuple[int, int, int, int]:
        x0, y0, x1, y1 = map(round, np.multiply(self.unit_xyxy, original_wh * 2).tolist())
        return x0, y0, x1, y1


def find_people(models: Models, pictures: Sequence[Picture]) -> list[list[Person]]:
    """Everyone in each picture, by falling score."""
    scenes, found = [], []
    for picture, maybe in zip(pictures, models.detect(pictures), strict=True):
        people, size = maybe.certain(), picture.image.size
        sized = outfit_sized(people.xyxy, size[1], models.preset.small_outfit)
        scenes.append(
            Scene(picture, [with_margin(b, size) for b in people.xyxy[sized]], maybe.xyxy)
        )
        found.append(zip(people.xyxy / (size * 2), people.scores.tolist(), sized, strict=True))
    return [
        [
            Person(tuple(box), score, next(outfits) if sized else None)
            for box, score, sized in people
        ]
        for people, outfits in zip(found, map(iter, models.describe(scenes)), strict=True)
    ]


def see(models: Models, photos: Sequence[Photo], gate: bool = True) -> list[SeenPhoto]:
    """A black-and-white photo is kept, with no sighting: it does not show grey clothes."""
    in_colour = [Picture(photo.jpeg) for photo in photos if not photo.greyscale]
    everyone = iter(find_people(models, in_colour))
    seen = []
    for photo in photos:
        people, size = [] if photo.greyscale else next(everyone), photo.original_wh
        sightings = [
            Sighting(index, person.box(size), outfit.descriptor, outfit.styles, outfit.thumbnail)
            for index, person in enumerate(people)
            if (outfit := person.outfit) and (outfit.passes_gate or not gate)
        ]
        heads = models.heads_fingerprint
        seen.append(
            SeenPhoto(photo.facts, size, photo.perceptual_hash, len(people), sightings, heads)
        )
    return seen


def whole_pictures(models: Models, pictures: Sequence[Picture]) -> list[list[Person]]:
    """As `find_people`, where each picture is one outfit."""
    scenes = [Scene(one, [(0, 0, *one.image.size)], np.zeros((0, 4))) for one in pictures]
    return [[Person((0, 0, 1, 1), 1.0, outfit)] for (outfit,) in models.describe(scenes)]
