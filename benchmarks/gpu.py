"""Checks the GPU path against the CPU's arithmetic, and times it.

    python -m benchmarks.gpu [--photos FOLDER] [--random-weights] [--device cpu]

With random weights the real architectures run without a download. They find nobody, so the
middle of every photo is described as one outfit, with real weights too.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from more_itertools import chunked
from PIL import Image

from benchmarks.random_weights import write_random_weights
from stylestream.arrays import unit_length
from stylestream.demo.drawing import Look, draw_street
from stylestream.presets import FAST
from stylestream.threads import in_order
from stylestream.vision import networks
from stylestream.vision.gpu import GpuEngine
from stylestream.vision.heads import Heads, descriptors_from
from stylestream.vision.models import LocalModels, Outfit, Scene, embed
from stylestream.vision.pictures import Crop, Picture, to_jpeg
from stylestream.vision.weights import SHIPPED, fingerprint

_COMPARED = 24


def middle(picture: Picture) -> tuple[int, int, int, int]:
    width, height = picture.image.size
    return width // 3, height // 8, 2 * width // 3, height


def outfits_in(models: LocalModels, jpegs: Sequence[bytes]) -> list[Outfit]:
    pictures = list(map(Picture, jpegs))
    models.detect(pictures)
    scenes = [Scene(one, [middle(one)], np.zeros((0, 4))) for one in pictures]
    return [outfit for (outfit,) in models.describe(scenes)]


def to_descriptors(models: LocalModels, jpegs: Sequence[bytes]) -> None:
    pictures, heads = list(map(Picture, jpegs)), models.heads
    models.detect(pictures)
    embedded = embed(
        models.engine, [Crop(one, middle(one)) for one in pictures], heads.region_probe
    )
    heads.descriptors(heads.standardise(embedded.pooled), embedded.histograms)


def compare(gpu: LocalModels, cpu: LocalModels, jpegs: Sequence[bytes]) -> None:
    raw = [models.engine.detect(list(map(Picture, jpegs))) for models in (gpu, cpu)]
    for part, name in enumerate(("person scores", "boxes")):
        on_gpu, on_cpu = (np.stack([answer[part] for answer in answers]) for answers in raw)
        error, spread = (on_gpu - on_cpu).std(), on_cpu.std(axis=0).mean()
        print(f"{name} differ from the CPU's by {error:.1e}, and between photos by {spread:.1e}")
    ours, theirs = outfits_in(gpu, jpegs), outfits_in(cpu, jpegs)
    first, second = (
        unit_length(descriptors_from([one.descriptor for one in outfits]).astype(float))
        for outfits in (ours, theirs)
    )
    print(f"descriptors, lowest cosine with the CPU's: {(first * second).sum(axis=1).min():.4f}")
    alone = [outfits_in(gpu, [jpeg])[0].descriptor for jpeg in jpegs]
    print(f"same alone as in a batch: {alone == [outfit.descriptor for outfit in ours]}")


def rate(
    work: Callable[[LocalModels, Sequence[bytes]], object],
    models: LocalModels,
    jpegs: list[bytes],
    count: int,
) -> float:
    batches = list(chunked(islice(cycle(jpegs), count), models.batch_size))
    work(models, jpegs[:count])  # captures a graph for each shape
    started = time.perf_counter()
    for _ in in_order(lambda batch: work(models, batch), batches, models.concurrency):
        pass
    return count / (time.perf_counter() - started)


def photos_from(folder: Path | None) -> list[bytes]:
    if folder:
        return [to_jpeg(Image.open(path).convert("RGB")) for path in sorted(folder.glob("*.jpg"))]
    looks = [Look("coat", (40, 52, 96), None)] * 3
    return [to_jpeg(draw_street(looks, np.random.default_rng(seed))) for seed in range(64)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, help="a folder of JPEGs; drawings if not given")
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument("--device", default="cuda", help="cpu tries this command without a GPU")
    parser.add_argument("--count", type=int, default=6000, help="of photos to time")
    arguments = parser.parse_args()
    count = arguments.count
    jpegs, heads = photos_from(arguments.photos), Heads.from_folder(SHIPPED)
    with tempfile.TemporaryDirectory() as folder:
        detector, trunk = "facebook/detr-resnet-50", "facebook/dinov2-small"
        if arguments.random_weights:
            detector, trunk = write_random_weights(Path(folder))
            networks.STOCK_DETR = fingerprint(Path(detector))  # so that it is cut like the real one
        engines = [GpuEngine(detector, trunk, FAST, one) for one in (arguments.device, "cpu")]
        heads = replace(heads, trunk=np.array(engines[0].trunk_fingerprint))
        gpu, cpu = (LocalModels(engine, heads) for engine in engines)
        print("No GPU" if arguments.device == "cpu" else torch.cuda.get_device_name())
        compare(gpu, cpu, jpegs[: min(_COMPARED, count)])
        print(f"JPEG bytes to descriptors: {rate(to_descriptors, gpu, jpegs, count):.0f} photos/s")
        print(f"the same with thumbnails: {rate(outfits_in, gpu, jpegs, count):.0f} photos/s")


if __name__ == "__main__":
    main()
