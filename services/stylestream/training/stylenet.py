"""StyleNet (Simo-Serra and Ishikawa, 2016): 128 floats, by ranking and classification jointly."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, softplus

from stylestream.arrays import Floats, unit_length
from stylestream.training.projection import principal_axes

SIZE = 128
_HIDDEN = 256
_STEPS = 600
_BATCH = 512
_TRIPLETS_PER_ANCHOR = 32
_NEAR = 12  # in a batch, an outfit's nearest by the trunk are its positives
_SHARPNESS = 12
_CLASSIFICATION_WEIGHT = 0.1
_LABEL_WEIGHT = 0.25  # in choosing triplets, beside the trunk's features at one
# Of the class token, the upper and the lower garments. The class token knows the whole figure,
# but also the backdrop and the pose.
_PART_WEIGHTS = (4.0, 1.0, 1.0)


class StyleNetWeights(NamedTuple):
    direct: Floats
    hidden: Floats
    output: Floats


class StyleNet(nn.Module):
    """A projection that starts as the trunk's principal axes, with one hidden layer beside it."""

    def __init__(self, start: Floats, labels: int) -> None:
        super().__init__()
        self.direct = nn.Parameter(torch.tensor(start, dtype=torch.float32))
        self.hidden = nn.Linear(len(start), _HIDDEN)
        self.output = nn.Parameter(torch.zeros(_HIDDEN, SIZE))
        self.dropout = nn.Dropout(0.2)
        self.classifier = nn.Linear(SIZE, labels)

    def forward(self, features: Tensor) -> Tensor:
        features = self.dropout(features)
        return normalize(features @ self.direct + self.hidden(features).relu() @ self.output)


def train_stylenet(views: Floats, targets: Floats) -> StyleNetWeights:
    """From (views, images, features). Triplets come mostly from the trunk and from augmentation:
    drawn from the labels alone, they would collapse the outfits into one blob for each label.
    """
    weights = np.repeat(_PART_WEIGHTS, views.shape[2] // len(_PART_WEIGHTS))
    by_trunk = views[0] * weights
    network = StyleNet(weights[:, None] * principal_axes(by_trunk, SIZE), targets.shape[1])
    likeness = np.hstack([unit_length(by_trunk), _LABEL_WEIGHT * targets])
    teacher = torch.tensor(unit_length(likeness), dtype=torch.float32)
    features, wanted = torch.tensor(views, dtype=torch.float32), torch.tensor(targets)

    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _STEPS)
    for _ in range(_STEPS):
        batch = torch.randperm(len(teacher))[:_BATCH]
        anchors, others = (network(features[v, batch]) for v in torch.randperm(len(views))[:2])
        ranking = _ranking_loss(anchors @ others.T, teacher[batch] @ teacher[batch].T)
        classification = cross_entropy(network.classifier(anchors * 8), wanted[batch])
        optimiser.zero_grad()
        (ranking + _CLASSIFICATION_WEIGHT * classification).backward()
        optimiser.step()
        schedule.step()
    hidden = torch.vstack([network.hidden.weight.T, network.hidden.bias])
    return StyleNetWeights(*(w.detach().numpy() for w in (network.direct, hidden, network.output)))


def _ranking_loss(similarity: Tensor, by_trunk: Tensor) -> Tensor:
    """Rank 0 is another view of the anchor. Negatives lean to the near ones, which teach most."""
    count = len(similarity)
    near = min(_NEAR, count // 4)
    ranked = similarity.gather(1, by_trunk.argsort(dim=1, descending=True))
    shape = (count, _TRIPLETS_PER_ANCHOR)
    positive = torch.randint(near, shape)
    negative = near + ((count - near) * torch.rand(shape) ** 3).long()
    return softplus(_SHARPNESS * (ranked.gather(1, negative) - ranked.gather(1, positive))).mean()
