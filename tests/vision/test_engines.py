import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from stylestream.arrays import unit_length
from stylestream.demo.drawing import Look, draw_street
from stylestream.processor.see import find_people
from stylestream.settings import Settings
from stylestream.vision.engines import has_gpu, open_engine
from stylestream.vision.heads import Heads, descriptors_from
from stylestream.vision.models import LocalModels
from stylestream.vision.pictures import Picture, to_jpeg
from stylestream.vision.weights import SHIPPED

LOOKS = [Look("coat", (40, 52, 96), None), Look("dress", (205, 28, 40), None)]
JPEGS = [to_jpeg(draw_street(LOOKS, np.random.default_rng(seed))) for seed in range(3)]


def people_by(engine, jpegs):
    models = LocalModels(engine, Heads.from_folder(SHIPPED))
    everyone = find_people(models, list(map(Picture, jpegs)))
    return [one for people in everyone for one in sorted(people, key=lambda one: one.unit_xyxy)]


@pytest.fixture(scope="module")
def on_cpu():
    return open_engine(Settings(device="cpu"))


def test_a_result_does_not_depend_on_its_batch(on_cpu):
    alone = [person for jpeg in JPEGS for person in people_by(on_cpu, [jpeg])]
    assert len(alone) == len(JPEGS) * len(LOOKS)
    together = people_by(on_cpu, JPEGS)
    assert [one.outfit.descriptor for one in together] == [one.outfit.descriptor for one in alone]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_gpu_code_agrees_with_the_exported_models(on_cpu, device):
    if device == "cuda" and not has_gpu():
        pytest.skip("needs a GPU")
    from stylestream.vision.gpu import GpuEngine

    settings = Settings()
    engine = GpuEngine(settings.detector, settings.trunk, settings.looking, device)
    for ours, theirs in zip(people_by(engine, JPEGS), people_by(on_cpu, JPEGS), strict=True):
        assert ours.unit_xyxy == pytest.approx(theirs.unit_xyxy, abs=0.02)
        pair = descriptors_from([ours.outfit.descriptor, theirs.outfit.descriptor])
        assert np.dot(*unit_length(pair.astype(float))) > 0.93


def test_the_gpu_benchmark_runs_on_a_cpu():
    options = "--random-weights", "--device", "cpu", "--count", "2"
    command = sys.executable, "-m", "benchmarks.gpu", *options
    output = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert "lowest cosine with the CPU's: 1.0000" in output
    assert "same alone as in a batch: True" in output
