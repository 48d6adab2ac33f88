"""Turns a pretrained network into an OpenVINO model: `python -m ... KIND WEIGHTS OUTPUT`.

It is a process of its own, so that PyTorch's memory and threads are gone when serving starts.
"""

import sys
from pathlib import Path

import openvino as ov
import torch

from stylestream.vision import int8
from stylestream.vision.networks import Detector, Trunk
from stylestream.vision.pictures import CROP_WH


def export_detector(folder: Path, tuned: bool) -> ov.Model:
    detector = Detector(folder, tuned)
    perceptrons = int8.convolve(detector, linear_layers_too=False) if detector.is_stock else 0
    model = convert_detector(detector)
    model = int8.quantised_detector(model, perceptrons) if detector.is_stock else model
    if detector.is_tuned:
        model.set_rt_info("yes", "tuned")
    return model


def export_trunk(folder: Path) -> ov.Model:
    """For one crop at a time: only with a fixed shape are the convolutions' transposes free."""
    trunk = Trunk(folder)
    if trunk.is_stock:
        int8.convolve(trunk, linear_layers_too=True)
    model = _convert(trunk, example=(1, CROP_WH[1], CROP_WH[0], 3), free_axes=())
    model = int8.quantised_trunk(model) if trunk.is_stock else model
    model.set_rt_info(trunk.fingerprint, "fingerprint")
    return model


def convert_detector(network: torch.nn.Module) -> ov.Model:
    return _convert(network, example=(1, 320, 448, 3), free_axes=(1, 2))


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


if __name__ == "__main__":
    kind, weights, output = sys.argv[1:]
    try:
        if kind == "trunk":
            exported = export_trunk(Path(weights))
        else:
            exported = export_detector(Path(weights), tuned=kind == "tuned-detector")
        ov.save_model(exported, output, compress_to_fp16=False)
    except Exception as error:  # the parent shows this last line to the user
        sys.exit("\n" + (str(error).strip() or repr(error)).splitlines()[0])
