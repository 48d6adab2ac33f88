"""Detection and description: an engine's networks with the trained heads on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from stylestream.arrays import Flags, Floats, Pixels
from stylestream.errors import UserError
from stylestream.vision import colour
from stylestream.vision.heads import Descriptors, Heads, affine
from stylestream.vision.people import People
from stylestream.vision.pictures import GRID_HW, Crop, Picture
from stylestream.vision.regions import Region, find_regions, garment_weights, pool

if TYPE_CHECKING:
    from stylestream.vision.engines import Engine


@dataclass(frozen=True)
class Outfit:
    descriptor: Descriptors
    styles: Floats  # a probability for each of the heads' labels
    passes_gate: bool
    regions: Pixels  # (rows, columns, Region) probabilities, 0 to 255


@dataclass(frozen=True)
class Embedded:
    """What the heads start from, a row for each crop."""

    pooled: Floats
    histograms: Floats
    regions: Floats


def embed(engine: "Engine", crops: Sequence[Crop], region_probe: Floats) -> Embedded:
    tokens, samples = engine.embed(crops)
    regions = find_regions(tokens, region_probe)
    histograms = colour.histograms(samples, garment_weights(regions))
    return Embedded(pool(tokens, regions), histograms, regions)


def detect(engine: "Engine", pictures: Sequence[Picture]) -> list[People]:
    answers = engine.detect(pictures) if pictures else []
    return [
        People.from_queries(scores, boxes, picture.image.size)
        for picture, (scores, boxes) in zip(pictures, answers, strict=True)
    ]


def outfits_of(embedded: Embedded, heads: Heads) -> list[Outfit]:
    features = heads.standardise(embedded.pooled)
    usable: Flags = affine(features, heads.gate) >= 0
    regions = (embedded.regions * 255).astype(np.uint8).reshape(-1, *GRID_HW, len(Region))
    descriptors = heads.descriptors(features, embedded.histograms)
    return list(map(Outfit, descriptors, heads.styles(features), usable.tolist(), regions))


class LocalModels:
    def __init__(self, engine: "Engine", heads: Heads) -> None:
        if engine.trunk_fingerprint != str(heads.trunk):
            raise UserError(
                "the heads were trained on another trunk: set STYLESTREAM_TRUNK to that one, "
                "or `stylestream train` heads for this one and run into a new data folder"
            )
        self.engine = engine
        self.heads = heads

    def detect(self, pictures: Sequence[Picture]) -> list[People]:
        return detect(self.engine, pictures)

    def describe(self, crops: Sequence[Crop]) -> list[Outfit]:
        if not crops:
            return []
        return outfits_of(embed(self.engine, crops, self.heads.region_probe), self.heads)
