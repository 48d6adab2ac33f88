"""Labelled images as crops, plain or augmented, through the engine that serves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from more_itertools import chunked
from PIL import Image, ImageEnhance

from stylestream.arrays import Floats
from stylestream.errors import UnusableError, UserError
from stylestream.images import shrink
from stylestream.progress import progress_bar
from stylestream.threads import in_order
from stylestream.vision.engines import Engine
from stylestream.vision.models import Embedded, detect, embed
from stylestream.vision.people import area, with_margin
from stylestream.vision.pictures import GRID_HW, Crop, Picture, to_jpeg
from stylestream.vision.regions import Region

OWN_BACKDROP_VIEWS = 2
_WIDEST_CROP = 224  # pixels; a wider image that is not tall like a person is a whole photo
_HEIGHTS = (110, 400)  # pixels, of an augmented crop
_SIDE = 0.18  # of a crop's width; this much on each side is mostly backdrop


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """A labelled image that cannot be read ends the command: skipping it would bend the figures."""
    try:
        yield
    except UnusableError as error:
        raise UserError(f"{path}: {error.detail}") from None


def load_crop(engine: Engine, path: Path) -> Crop:
    """The image itself or, of a whole photo, its largest person."""
    with readable(path):
        picture = Picture(to_jpeg(shrink(path).image))
    width, height = picture.image.size
    if width > _WIDEST_CROP and height < 2 * width:
        boxes = detect(engine, [picture])[0].certain().xyxy
        if len(boxes):
            return Crop(picture, with_margin(boxes[area(boxes).argmax()], (width, height)))
    return Crop.whole(picture)


def augmented(crop: Crop, view: int, random: np.random.Generator) -> Crop:
    """The same outfit with another box, light and resolution, and mirrored in odd views."""
    width, height = crop.xyxy[2] - crop.xyxy[0], crop.xyxy[3] - crop.xyxy[1]
    trim = random.uniform(0, (0.08, 0.04, 0.08, 0.1)) * (width, height, -width, -height)
    shrunk = min(1, np.exp(random.uniform(*np.log(_HEIGHTS))) / height)
    size = max(1, round(width * shrunk)), max(1, round(height * shrunk))
    image = crop.picture.image.resize(size, box=tuple(crop.xyxy + trim))
    image = ImageEnhance.Brightness(image).enhance(random.uniform(0.8, 1.2))
    if view % 2:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return Crop.whole(Picture(to_jpeg(image, quality=int(random.integers(60, 95)))))


def with_backdrop_of(other: Crop, crop: Crop, regions: Floats) -> Crop:
    """The outfit before another crop's sides: a tennis court must not be what makes it sporty."""
    image = crop.picture.image.crop(crop.xyxy)
    x0, y0, x1, y1 = other.xyxy
    side, half = (x1 - x0) * _SIDE, (image.width + 1) // 2
    backdrop = Image.new("RGB", image.size)
    for left, box in ((0, (x0, y0, x0 + side, y1)), (half, (x1 - side, y0, x1, y1))):
        backdrop.paste(other.picture.image.resize((half, image.height), box=box), (left, 0))
    behind = Image.fromarray(regions[:, Region.BACKDROP].reshape(GRID_HW).astype(np.float32))
    mask = (np.asarray(behind.resize(image.size)) * 4 - 1.5).clip(0, 1) * 255
    swapped = Image.composite(backdrop, image, Image.fromarray(mask.astype(np.uint8)))
    return Crop.whole(Picture(to_jpeg(swapped)))


def in_batches(
    engine: Engine, work: Callable[[list[int]], Sequence[Floats]], count: int, title: str
) -> list[Floats]:
    """Run `work` over batches of the indices below `count`, and join each of its arrays."""
    results = []
    batches = list(chunked(range(count), engine.batch_size))
    with progress_bar(title, count) as advance:
        for batch, result in zip(batches, in_order(work, batches, engine.concurrency), strict=True):
            results.append(result)
            advance(len(batch))
    return [np.concatenate(parts) for parts in zip(*results, strict=True)]


def embed_views(
    engine: Engine, paths: Sequence[Path], probe: Floats, views: int, seed: int
) -> list[Embedded]:
    """One Embedded for each view. The first is the plain crop."""

    def work(indices: list[int]) -> list[Floats]:
        crops = [load_crop(engine, paths[index]) for index in indices]
        embedded = [embed(engine, crops, probe)]
        for view in range(1, views):
            changed = []
            for index, crop, regions in zip(indices, crops, embedded[0].regions, strict=True):
                random = np.random.default_rng([seed, index, view])
                if view >= OWN_BACKDROP_VIEWS:
                    other = load_crop(engine, paths[int(random.integers(len(paths)))])
                    crop = with_backdrop_of(other, crop, regions)
                changed.append(augmented(crop, view, random))
            embedded.append(embed(engine, changed, probe))
        return [array for one in embedded for array in (one.pooled, one.histograms, one.regions)]

    arrays = in_batches(engine, work, len(paths), "Describing outfits")
    return [Embedded(*view) for view in chunked(arrays, 3)]
