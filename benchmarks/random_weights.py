"""The real architectures with seeded random weights, for machines that cannot download them."""

import json
from pathlib import Path

import torch
import transformers

_PREPROCESSOR = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


def write_random_weights(folder: Path) -> tuple[str, str]:
    """The folders of a DETR with a ResNet-50, and of DINOv2-small."""
    torch.manual_seed(0)
    detr = transformers.AutoConfig.for_model(
        "detr",
        backbone="resnet50",  # timm's, as in the published model
        use_pretrained_backbone=False,
        id2label={index: "person" if index == 1 else str(index) for index in range(91)},
    )
    dino = transformers.AutoConfig.for_model(
        "dinov2", hidden_size=384, num_attention_heads=6, image_size=518, patch_size=14
    )
    models = {
        "detector": transformers.AutoModelForObjectDetection.from_config(detr),
        "trunk": transformers.AutoModel.from_config(dino),
    }
    for name, model in models.items():
        model.save_pretrained(folder / name)
        (folder / name / "preprocessor_config.json").write_text(json.dumps(_PREPROCESSOR))
    return str(folder / "detector"), str(folder / "trunk")
