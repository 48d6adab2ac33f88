import numpy as np
import torch
from PIL import Image, ImageDraw

from stylestream.settings import ModelSettings
from stylestream.training.detector.fitting import Lesson, fit
from stylestream.training.detector.scenes import Targets, Taught, compose
from stylestream.vision import weights
from stylestream.vision.networks import Detector
from stylestream.vision.people import People, iou
from stylestream.vision.small_detr import Finder


def test_a_scenes_boxes_lie_on_its_people(tmp_path):
    photo = Image.new("RGB", (400, 300))
    ImageDraw.Draw(photo).rectangle((120, 60, 199, 239), "white")
    photo.save(tmp_path / "photo.png")
    taught = Taught(tmp_path / "photo.png", People(np.array([[0.3, 0.2, 0.5, 0.8]]), np.ones(1)))
    for seed in range(20):
        scene, targets = compose([taught], 1.5, (448, 224), np.random.default_rng(seed))
        boxed = np.zeros((224, 448), bool)
        for x0, y0, x1, y1 in (targets.xyxy * (scene.size * 2)).round().astype(int):
            boxed[y0:y1, x0:x1] = True
        assert (boxed == (np.asarray(scene.convert("L")) > 127)).mean() > 0.99


def test_a_saved_tuning_gives_a_fresh_detector_what_was_taught():
    def finder():
        detector = Detector(weights.locate(ModelSettings().detector, "detector"), tuned=False)
        return Finder(detector.model, detector.person).requires_grad_(False)

    grid = np.random.default_rng(0).normal(size=(256, 3, 4)).astype(np.float32)
    box = np.array([[0.2, 0.1, 0.4, 0.9]])
    tuned = finder()
    tuned.apply_tuning(fit(finder(), [Lesson(grid, Targets(box, np.ones(1, bool)))], 60, seed=0))
    with torch.no_grad():
        (logits,), (boxes,) = tuned(torch.from_numpy(grid)[None])
    found = People.from_queries(logits.sigmoid().numpy(), boxes.numpy(), (1, 1)).certain()
    assert iou(box, found.xyxy).max(initial=0) > 0.7
