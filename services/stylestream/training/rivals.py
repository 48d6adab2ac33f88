"""The paper's two other models: a ResNet-50's features, and a small CNN from scratch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from torch import nn

from stylestream.arrays import Floats, Ints
from stylestream.training.crops import in_batches, load_crop
from stylestream.vision import weights
from stylestream.vision.engines import Engine
from stylestream.vision.networks import Normalise
from stylestream.vision.pictures import CROP_WH

_RESNET = "microsoft/resnet-50"
_SMALL_WH = (24, 48)
_EPOCHS, _BATCH = 6, 64


def inputs_of(engine: Engine, paths: Sequence[Path]) -> tuple[Floats, Floats]:
    """The ResNet's pooled features, spread as the trunk's are, and small crops."""
    folder = weights.locate(_RESNET, "ResNet")
    network = transformers.AutoModel.from_pretrained(folder).eval()
    normalise, threads = Normalise(folder), torch.get_num_threads()

    def work(indices: list[int]) -> list[Floats]:
        crops = (load_crop(engine, paths[index]) for index in indices)
        images = [picture.image.crop(xyxy) for picture, xyxy in crops]
        large, small = (
            np.stack([np.asarray(one.resize(size, Image.Resampling.BICUBIC)) for one in images])
            for size in (CROP_WH, _SMALL_WH)
        )
        with torch.inference_mode():
            pooled = network(normalise(torch.from_numpy(large))).pooler_output
        return [pooled.flatten(1).numpy(), small.astype(np.float32) / 64 - 2]

    torch.set_num_threads(1)  # the batches run side by side
    try:
        features, crops = in_batches(engine, work, len(paths), "ResNet-50")
    finally:
        torch.set_num_threads(threads)
    return (features - features.mean(axis=0)) / np.sqrt(features.var(axis=0).sum()), crops


def small_cnn(crops: Floats, targets: Floats, learned: Ints, tested: Ints) -> Floats:
    layers: list[nn.Module] = []
    for before, after in ((3, 16), (16, 32), (32, 64)):
        layers += [
            nn.Conv2d(before, after, 3, padding=1),
            nn.MaxPool2d(2),
            nn.BatchNorm2d(after),
            nn.ReLU(),
        ]
    flat = 64 * _SMALL_WH[0] * _SMALL_WH[1] // 8**2
    network = nn.Sequential(
        *layers, nn.Flatten(), nn.Dropout(0.5), nn.Linear(flat, targets.shape[1])
    )
    images, wanted = torch.tensor(crops).permute(0, 3, 1, 2), torch.tensor(targets)
    batches = [one for _ in range(_EPOCHS) for one in torch.randperm(len(learned)).split(_BATCH)]
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=len(batches))
    for step, batch in enumerate(batches):
        some = images[learned[batch.numpy()]]
        loss = nn.functional.cross_entropy(
            network(some.flip(3) if step % 2 else some), wanted[batch]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return np.asarray(network.eval()(images[tested]).detach())
