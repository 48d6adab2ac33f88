"""Runs the heavy layers in 8 bits. They are calibrated on images that need no download."""

from collections.abc import Collection, Iterable, Iterator

import nncf
import numpy as np
import openvino as ov
from PIL import Image, ImageDraw
from sklearn.datasets import load_sample_images
from torch import Tensor, nn

from stylestream.arrays import Pixels
from stylestream.vision.pictures import CROP_WH

_CALIBRATION_IMAGES = 24


class AsConvolutions(nn.Module):
    """A linear layer, or a perceptron of them, as 1x1 convolutions over the tokens.

    On a CPU without VNNI, OpenVINO has fast 8-bit kernels for convolutions only.
    """

    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.layers = _convolutional(layers)

    def forward(self, tokens: Tensor) -> Tensor:
        planes: Tensor = self.layers(tokens[:, None].permute(0, 3, 1, 2))
        return planes.permute(0, 2, 3, 1)[:, 0]


def _convolutional(module: nn.Module) -> nn.Module:
    if isinstance(module, nn.Linear):
        convolution = nn.Conv2d(module.in_features, module.out_features, 1)
        convolution.load_state_dict({"weight": module.weight[..., None, None], "bias": module.bias})
        return convolution.requires_grad_(False)
    for name, child in module.named_children():
        setattr(module, name, _convolutional(child))
    return module


def convolve(network: nn.Module, linear_layers_too: bool) -> int:
    """Turns the transformer's perceptrons into convolutions, in place, and counts them."""
    count = 0
    for name, child in network.named_children():
        if name == "mlp" or (linear_layers_too and isinstance(child, nn.Linear)):
            setattr(network, name, AsConvolutions(child))
            count += name == "mlp"
        else:
            count += convolve(child, linear_layers_too)
    return count


def quantised_detector(model: ov.Model, perceptrons: int) -> ov.Model:
    """All that leads up to the backbone's last convolution, and the perceptrons after it."""
    convolutions = _convolutions(model)
    backbone = {convolutions[-2 * perceptrons - 1]}
    for operation in reversed(model.get_ordered_ops()):
        if operation.get_friendly_name() in backbone:
            backbone.update(one.get_node().get_friendly_name() for one in operation.input_values())
    images = map(_dead_leaves, range(_CALIBRATION_IMAGES))
    return _quantised(model, backbone.union(convolutions), images)


def quantised_trunk(model: ov.Model) -> ov.Model:
    _, *after_the_patches = _convolutions(model)
    return _quantised(model, after_the_patches, _parts_of_photos(), transformer=True)


def _convolutions(model: ov.Model) -> list[str]:
    operations = model.get_ordered_ops()
    return [one.get_friendly_name() for one in operations if one.get_type_name() == "Convolution"]


def _quantised(
    model: ov.Model,
    chosen: Collection[str],
    images: Iterable[Pixels],
    transformer: bool = False,
) -> ov.Model:
    rest = [
        name for op in model.get_ordered_ops() if (name := op.get_friendly_name()) not in chosen
    ]
    return nncf.quantize(
        model,
        nncf.Dataset([image[None] for image in images]),
        subset_size=_CALIBRATION_IMAGES,
        model_type=nncf.ModelType.TRANSFORMER if transformer else None,
        ignored_scope=nncf.Scope(names=rest, validate=False),
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            disable_bias_correction=True,
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(convolution=-1),  # it does harm
            # Without VNNI, sums of 8-bit products saturate unless the weights keep to 7 bits.
            overflow_fix=nncf.OverflowFix.ENABLE if transformer else nncf.OverflowFix.FIRST_LAYER,
        ),
    )


def _parts_of_photos() -> Iterator[Pixels]:
    """From scikit-learn's two sample photos. Drawn shapes leave the trunk's ranges too narrow."""
    random, photos = np.random.default_rng(0), load_sample_images().images
    for turn in range(_CALIBRATION_IMAGES):
        photo = Image.fromarray(photos[turn % len(photos)])
        size = np.multiply(CROP_WH, random.uniform(0.3, 1.6))
        corner = random.uniform((0, 0), photo.size - size)
        yield np.array(photo.resize(CROP_WH, box=(*corner, *(corner + size))))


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
