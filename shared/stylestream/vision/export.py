"""Turns a pretrained network into an OpenVINO model: `python -m ... ROLE WEIGHTS OUTPUT`.

It is a process of its own, so that PyTorch's memory and threads are gone when serving starts.
"""

import sys
from pathlib import Path

import nncf
import numpy as np
import openvino as ov
import torch
from PIL import Image, ImageDraw

from stylestream.arrays import Pixels
from stylestream.vision.networks import Detector, Trunk
from stylestream.vision.pictures import CROP_WH

_CALIBRATION_IMAGES = 24


def export_detector(folder: Path) -> ov.Model:
    detector = Detector(folder)
    model = _convert(detector, example=(1, 320, 448, 3), free_axes=(1, 2))
    return _int8_backbone(model) if detector.is_stock else model


def export_trunk(folder: Path) -> ov.Model:
    trunk = Trunk(folder)
    model = _convert(trunk, example=(2, CROP_WH[1], CROP_WH[0], 3), free_axes=(0,))
    model.set_rt_info(trunk.fingerprint, "fingerprint")
    return model


def _convert(
    network: torch.nn.Module, example: tuple[int, ...], free_axes: tuple[int, ...]
) -> ov.Model:
    program = torch.export.export(
        network,
        (torch.zeros(example, dtype=torch.uint8),),
        dynamic_shapes=(dict.fromkeys(free_axes, torch.export.Dim.AUTO),),
    )
    shape = [-1 if axis in free_axes else size for axis, size in enumerate(example)]
    return ov.convert_model(program, input=[shape])


def _int8_backbone(model: ov.Model) -> ov.Model:
    """Quantise all that leads up to the last convolution. The transformer stays in floats."""
    operations = model.get_ordered_ops()
    last = [one for one in operations if one.get_type_name() == "Convolution"][-1]
    backbone = {last.get_friendly_name()}
    for operation in reversed(operations):
        if operation.get_friendly_name() in backbone:
            backbone.update(one.get_node().get_friendly_name() for one in operation.input_values())
    rest = [name for one in operations if (name := one.get_friendly_name()) not in backbone]
    return nncf.quantize(
        model,
        nncf.Dataset([_dead_leaves(seed)[None] for seed in range(_CALIBRATION_IMAGES)]),
        subset_size=_CALIBRATION_IMAGES,
        ignored_scope=nncf.IgnoredScope(names=rest, validate=False),
        advanced_parameters=nncf.AdvancedQuantizationParameters(disable_bias_correction=True),
    )


def _dead_leaves(seed: int) -> Pixels:
    """Overlapping shapes of all sizes, which have the edge statistics of photos.

    They calibrate the activations' ranges as well as photos do, and need no data to be shipped.
    """
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (640, 480), "grey")
    draw = ImageDraw.Draw(image)
    for radius in np.sort(3 / np.sqrt(random.uniform(2e-4, 1, 6000)))[::-1]:
        centre = random.uniform((0, 0), image.size)
        reach = radius * random.lognormal(0, 0.6) ** np.array([1, -1])
        colour = (random.uniform(0, 255) + random.normal(0, 35, 3)).clip(0, 255).astype(int)
        shape = draw.ellipse if random.random() < 0.5 else draw.rectangle
        shape([*(centre - reach), *(centre + reach)], fill=tuple(colour.tolist()))
    return np.array(image.resize((448, 320), Image.Resampling.BILINEAR))


if __name__ == "__main__":
    role, weights, output = sys.argv[1:]
    try:
        exported = {"detector": export_detector, "trunk": export_trunk}[role](Path(weights))
        ov.save_model(exported, output, compress_to_fp16=False)
    except Exception as error:  # the parent shows this last line to the user
        sys.exit("\n" + (str(error).strip() or repr(error)).splitlines()[0])
