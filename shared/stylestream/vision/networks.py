"""The pretrained networks in PyTorch, from RGB bytes. A GPU runs them; a CPU runs their export."""

import json
from itertools import pairwise
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file
from torch import Tensor, nn

from stylestream.errors import UserError
from stylestream.vision.pictures import PATCH
from stylestream.vision.small_detr import Backbone, Finder
from stylestream.vision.weights import TUNINGS, fingerprint

# Only these weights were measured, so only they are tuned or quantised.
STOCK_DETR = "c1e0cd0e0264ae46"
_STOCK_TRUNK = "c323e901ac246ecc"

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Normalise(nn.Module):
    """(batch, height, width, 3) bytes to what the model was trained on."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, folder: Path) -> None:
        super().__init__()
        config = json.loads((folder / "preprocessor_config.json").read_text())
        plain = not config.get("do_normalize", True)
        mean, deviation = ([0.0], [1.0]) if plain else (config["image_mean"], config["image_std"])
        self.register_buffer("mean", torch.tensor(mean).view(-1, 1, 1) * 255)
        self.register_buffer("deviation", torch.tensor(deviation).view(-1, 1, 1) * 255)

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / self.deviation


class Detector(nn.Module):
    """For each query, the score of a person and an xyxy box in fractions of the image."""

    def __init__(self, folder: Path, tuned: bool) -> None:
        super().__init__()
        self.fingerprint = fingerprint(folder)
        self.is_stock = self.fingerprint == STOCK_DETR
        self.normalise = Normalise(folder)
        self.model = transformers.AutoModelForObjectDetection.from_pretrained(
            folder, dtype=torch.float32
        )
        names = {name.lower(): int(index) for index, name in self.model.config.id2label.items()}
        if "person" not in names:
            raise UserError(f"the detector in {folder} has no class named person")
        self.person = names["person"]
        self.classes = self.model.config.num_labels
        if self.model.config.model_type == "detr":
            _fold_batch_norms(self.model)
        self.is_tuned = tuned and self.is_stock
        if self.is_tuned:
            finder = Finder(self.model, self.person)
            finder.apply_tuning(load_file(TUNINGS["tuned-detector"]))
            self.model = nn.Sequential(Backbone(self.model), finder)
        self.eval().requires_grad_(False)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        if self.is_tuned:
            logits, xyxy = self.model(self.normalise(pixels))
            return logits.sigmoid(), xyxy
        output = self.model(pixel_values=self.normalise(pixels))
        logits = output.logits.float()
        has_nothing_class = logits.shape[-1] > self.classes
        scores = logits.softmax(-1) if has_nothing_class else logits.sigmoid()
        centre, size = output.pred_boxes.float().split(2, dim=-1)
        return scores[..., self.person], torch.cat([centre - size / 2, centre + size / 2], dim=-1)


def _fold_batch_norms(model: nn.Module) -> None:
    """Merge each frozen batch norm into the convolution before it: fewer passes over memory."""
    for parent in list(model.modules()):
        for (_, layer), (norm_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d) and "FrozenBatchNorm" in type(norm).__name__:
                state = norm.state_dict()
                layer.weight, layer.bias = nn.utils.fuse_conv_bn_weights(
                    layer.weight,
                    layer.bias,
                    state["running_mean"],
                    state["running_var"],
                    1e-5,
                    state["weight"],
                    state["bias"],
                )
                setattr(parent, norm_name, nn.Identity())


class Trunk(nn.Module):
    """The class token, then a token for each patch."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.fingerprint = fingerprint(folder)
        self.is_stock = self.fingerprint == _STOCK_TRUNK
        self.normalise = Normalise(folder)
        self.model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        if self.model.config.model_type != "dinov2" or self.model.config.patch_size != PATCH:
            raise UserError(f"the trunk in {folder} is not a DINOv2 model")
        self.eval().requires_grad_(False)

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        return (self.model(pixel_values=self.normalise(pixels)).last_hidden_state.float(),)
