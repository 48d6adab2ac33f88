"""Labelled images as crops, plain or augmented, through the engine that serves."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from more_itertools import chunked
from PIL import Image, ImageEnhance
from threadpoolctl import threadpool_limits

from stylestream.arrays import Floats
from stylestream.errors import UnusableError, UserError
from stylestream.images import shrink, to_jpeg
from stylestream.progress import progress_bar
from stylestream.vision.engines import Engine
from stylestream.vision.models import Embedded, detect, embed
from stylestream.vision.people import area, with_margin
from stylestream.vision.pictures import Crop, Picture

_WIDEST_CROP = 224  # pixels; a wider image that is not tall like a person is a whole photo


def load_picture(path: Path) -> Picture:
    try:
        return Picture(to_jpeg(shrink(path).image))
    except UnusableError as error:
        raise UserError(f"{path}: {error.detail}") from None


def load_crop(engine: Engine, path: Path) -> Crop:
    """The image itself or, of a whole photo, its largest person."""
    picture = load_picture(path)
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
    shrunk = random.uniform(min(1, 130 / height), min(1, 400 / height))
    size = max(1, round(width * shrunk)), max(1, round(height * shrunk))
    image = crop.picture.image.resize(size, box=tuple(crop.xyxy + trim))
    image = ImageEnhance.Brightness(image).enhance(random.uniform(0.8, 1.2))
    if view % 2:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return Crop.whole(Picture(to_jpeg(image, quality=int(random.integers(60, 95)))))


def in_batches(
    engine: Engine, work: Callable[[list[int]], Sequence[Floats]], count: int, title: str
) -> list[Floats]:
    """Run `work` over batches of the indices below `count`, and join each of its arrays."""
    results = []
    batches = list(chunked(range(count), engine.batch_size))
    pool = ThreadPoolExecutor(engine.concurrency)
    try:
        with progress_bar(title, count) as advance, threadpool_limits(1, "blas"):
            for batch, result in zip(batches, pool.map(work, batches), strict=True):
                results.append(result)
                advance(len(batch))
    finally:
        pool.shutdown(cancel_futures=True)
    return [np.concatenate(parts) for parts in zip(*results, strict=True)]


def embed_views(
    engine: Engine, paths: Sequence[Path], probe: Floats, views: int, seed: int
) -> list[Embedded]:
    """One Embedded for each view. The first view is the plain crop."""

    def work(indices: list[int]) -> list[Floats]:
        crops = []
        for index in indices:
            crop, random = load_crop(engine, paths[index]), np.random.default_rng([seed, index])
            crops += [crop, *(augmented(crop, view, random) for view in range(1, views))]
        embedded = embed(engine, crops, probe)
        return [embedded.pooled, embedded.histograms, embedded.regions]

    arrays = in_batches(engine, work, len(paths), "Describing outfits")
    return [Embedded(*(array[view::views] for array in arrays)) for view in range(views)]
