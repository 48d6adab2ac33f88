"""Detection and description: an engine's networks with the trained heads on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from more_itertools import split_into

from stylestream.arrays import Floats
from stylestream.presets import Preset
from stylestream.vision import colour
from stylestream.vision.engines import Engine
from stylestream.vision.heads import Heads
from stylestream.vision.people import People
from stylestream.vision.pictures import Crop, Picture
from stylestream.vision.regions import find_regions, garment_weights, pool
from stylestream.vision.thumbnails import thumbnail


class Scene(NamedTuple):
    picture: Picture
    outfits_xyxy: list[tuple[int, int, int, int]]  # what to describe
    everyone_xyxy: Floats  # whose heads to blur


class Outfit(NamedTuple):
    descriptor: bytes
    styles: list[float]  # as `Heads.styles` gives them
    passes_gate: bool
    thumbnail: bytes


class Models(Protocol):
    """In this process, or on a Triton server. Thread-safe."""

    batch_size: int  # photos a call, and
    concurrency: int  # calls at once, to keep the hardware busy
    preset: Preset

    @property
    def heads_fingerprint(self) -> str: ...

    def detect(self, pictures: Sequence[Picture]) -> list[People]: ...

    def describe(self, scenes: Sequence[Scene]) -> list[list[Outfit]]: ...


@dataclass(frozen=True)
class Embedded:
    """What the heads start from, a row for each crop."""

    pooled: Floats
    histograms: Floats
    regions: Floats


def embed(engine: Engine, crops: Sequence[Crop], region_probe: Floats) -> Embedded:
    tokens, samples = engine.embed(crops)
    regions = find_regions(tokens, region_probe)
    histograms = colour.histograms(samples, garment_weights(regions))
    return Embedded(pool(tokens, regions), histograms, regions)


def detect(engine: Engine, pictures: Sequence[Picture]) -> list[People]:
    answers = engine.detect(pictures) if pictures else []
    return [
        People.from_queries(scores, boxes, picture.image.size)
        for picture, (scores, boxes) in zip(pictures, answers, strict=True)
    ]


class LocalModels:
    def __init__(self, engine: Engine, heads: Heads) -> None:
        heads.check_trunk(engine.trunk_fingerprint)
        self.engine = engine
        self.heads = heads
        self.heads_fingerprint = heads.fingerprint
        self.batch_size = engine.batch_size
        self.concurrency = engine.concurrency
        self.preset = engine.preset

    def detect(self, pictures: Sequence[Picture]) -> list[People]:
        return detect(self.engine, pictures)

    def describe(self, scenes: Sequence[Scene]) -> list[list[Outfit]]:
        cut = [(one, Crop(one.picture, xyxy)) for one in scenes for xyxy in one.outfits_xyxy]
        if not cut:
            return [[] for _ in scenes]
        embedded = embed(self.engine, [crop for _, crop in cut], self.heads.region_probe)
        features = self.heads.standardise(embedded.pooled)
        outfits = map(
            Outfit,
            map(bytes, self.heads.descriptors(features, embedded.histograms)),
            self.heads.styles(features).tolist(),
            self.heads.passes_gate(features).tolist(),
            (
                thumbnail(crop, regions, scene.everyone_xyxy)
                for (scene, crop), regions in zip(cut, embedded.regions, strict=True)
            ),
        )
        return list(split_into(outfits, [len(scene.outfits_xyxy) for scene in scenes]))
