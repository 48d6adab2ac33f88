"""python -m stylestream.training.detector PHOTOS OUTPUT.safetensors"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import openvino as ov
import torch
from PIL import Image
from safetensors.torch import save_file
from torch import nn

from stylestream.arrays import Floats
from stylestream.images import SUFFIXES, shrink
from stylestream.settings import ModelSettings
from stylestream.threads import cores, in_order
from stylestream.training.detector.fitting import Lesson, fit
from stylestream.training.detector.scenes import Taught, compose, random_aspect
from stylestream.vision import export, int8, weights
from stylestream.vision.cpu import Network
from stylestream.vision.networks import Detector
from stylestream.vision.people import People
from stylestream.vision.pictures import detector_input_wh, tuned_input_wh
from stylestream.vision.small_detr import Backbone, Finder

_TEACHER_SIZE, _TEACHER_LAYERS = 512, 6
_SCENES, _EPOCHS = 4800, 2


def tune(paths: list[Path], detector: Detector, backbone: Network) -> dict[str, torch.Tensor]:
    teacher = Finder(detector.model, detector.person, _TEACHER_LAYERS).requires_grad_(False)

    def grid_of(image: Image.Image) -> Floats:
        return np.asarray(backbone(np.array(image)[None])[0][0])

    def taught(path: Path) -> Taught:
        image = shrink(path).image
        size = detector_input_wh(image.size, _TEACHER_SIZE, tuned=False)
        grid = grid_of(image.resize(size, Image.Resampling.BILINEAR))
        (logits,), (xyxy,) = teacher(torch.from_numpy(grid)[None])
        return Taught(path, People.from_queries(logits.sigmoid().numpy(), xyxy.numpy(), (1, 1)))

    photos = [one for one in in_order(taught, paths, cores()) for _ in range(_turns(one))]

    def lesson(index: int) -> Lesson:
        random = np.random.default_rng([0, index])
        aspect = random_aspect(random)
        scene, targets = compose(photos, aspect, tuned_input_wh(aspect), random)
        return Lesson(grid_of(scene), targets)

    lessons = list(in_order(lesson, range(_SCENES), cores()))
    return fit(Finder(detector.model, detector.person), lessons, _EPOCHS, seed=0)


def _turns(photo: Taught) -> int:
    """Crowded photos are the hard ones, so they are drawn more often."""
    people = len(photo.people.certain().scores)
    return 1 + (people > 0) + min(people, 6) // 2


def main() -> None:
    parser = argparse.ArgumentParser(description="Tunes the detector on photos without labels.")
    parser.add_argument("photos", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    paths = sorted(one for one in arguments.photos.rglob("*") if one.suffix.lower() in SUFFIXES)
    detector = Detector(weights.locate(ModelSettings().detector, "detector"), tuned=False)
    # In 8 bits, as it is served: so the transformer also learns to bear the rounding.
    backbone = export.convert_detector(nn.Sequential(detector.normalise, Backbone(detector.model)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "backbone.xml")
        ov.save_model(int8.quantised_detector(backbone, 0), path, compress_to_fp16=False)
        save_file(tune(paths, detector, Network(path, cores())), arguments.output)


if __name__ == "__main__":
    main()
