"""ML-GCN (Chen et al., 2019): graph convolutions over the labels produce the classifier."""

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedKFold
from torch import Tensor, nn

from stylestream.arrays import Floats
from stylestream.vision.heads import affine

_EDGE_CUT = 0.03
_NEIGHBOUR_WEIGHT = 0.2
_HIDDEN = 256
_STEPS = 300
_WEIGHT_PENALTY = 1e-5
_RARITY_POWER = 0.4  # rare labels count more, but not so much that common ones suffer
_CALIBRATION_FOLDS, _SHARPNESS_RANGE = 4, (0.4, 2.0)


def label_graph(targets: Floats) -> Floats:
    """The normalised adjacency. An edge i -> j means that j often comes with i."""
    present = (targets > 0).astype(np.float64)
    together = present.T @ present
    edges = together / together.diagonal()[:, None].clip(1) >= _EDGE_CUT
    np.fill_diagonal(edges, False)
    neighbours = _NEIGHBOUR_WEIGHT * edges / edges.sum(axis=1, keepdims=True).clip(1)
    adjacency = neighbours + (1 - _NEIGHBOUR_WEIGHT) * np.eye(len(edges))
    degrees = adjacency.sum(axis=1)
    return np.asarray(adjacency / np.sqrt(np.outer(degrees, degrees)))


class LabelGcn(nn.Module):
    def __init__(self, graph: Floats, embeddings: Tensor, feature_size: int) -> None:
        super().__init__()
        self.graph = torch.tensor(graph, dtype=torch.float32)
        self.embeddings = embeddings
        self.first = nn.Linear(embeddings.shape[1], _HIDDEN, bias=False)
        self.second = nn.Linear(_HIDDEN, feature_size, bias=False)
        self.bias = nn.Parameter(torch.zeros(len(graph)))

    def forward(self) -> Tensor:
        """One classifier for each label, to be multiplied with an image's features."""
        hidden = nn.functional.leaky_relu(self.graph @ self.first(self.embeddings), 0.2)
        return torch.as_tensor(self.graph @ self.second(hidden))


class _Plain(nn.Module):
    def __init__(self, labels: int, feature_size: int) -> None:
        super().__init__()
        self.classifiers = nn.Parameter(torch.zeros(labels, feature_size))
        self.bias = nn.Parameter(torch.zeros(labels))

    def forward(self) -> Tensor:
        return self.classifiers


def train_mlgcn(views: Floats, targets: Floats) -> Floats:
    """From (views, images, features). The affine classifier that comes out needs no graph."""
    features = torch.tensor(np.concatenate(views), dtype=torch.float32)
    wanted = torch.tensor(np.tile(targets, (len(views), 1)))
    # A label's embedding is the mean of its images, which any label set has; a word vector is not.
    embeddings = nn.functional.normalize(wanted.T @ features)
    return _trained(
        LabelGcn(label_graph(targets), embeddings, features.shape[1]), features, wanted, 0.01
    )


def train_calibrated(views: Floats, targets: Floats, seed: int) -> Floats:
    """As `train_mlgcn`, scaled so that its probabilities hold on unseen images."""
    main, logits = targets.argmax(axis=1), np.zeros(targets.shape)
    folds = StratifiedKFold(_CALIBRATION_FOLDS, shuffle=True, random_state=seed)
    for rest, held_out in folds.split(main, main):
        logits[held_out] = affine(views[0, held_out], train_mlgcn(views[:, rest], targets[rest]))

    def surprise(sharpness: float) -> float:
        return float(-log_softmax(sharpness * logits, axis=1)[np.arange(len(main)), main].mean())

    return train_mlgcn(views, targets) * float(minimize_scalar(surprise, bounds=_SHARPNESS_RANGE).x)


def train_linear(views: Floats, targets: Floats) -> Floats:
    """The same loss without the graph, to see what the graph adds."""
    features = torch.tensor(np.concatenate(views), dtype=torch.float32)
    wanted = torch.tensor(np.tile(targets, (len(views), 1)))
    return _trained(_Plain(targets.shape[1], features.shape[1]), features, wanted, 0.1)


def _trained(network: LabelGcn | _Plain, features: Tensor, wanted: Tensor, rate: float) -> Floats:
    rarity = wanted.mean(0) ** -_RARITY_POWER
    rarity /= rarity @ wanted.mean(0)

    optimiser = torch.optim.Adam(network.parameters(), lr=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _STEPS)
    for _ in range(_STEPS):
        classifiers = network()
        loss = nn.functional.cross_entropy(features @ classifiers.T + network.bias, wanted, rarity)
        optimiser.zero_grad()
        (loss + _WEIGHT_PENALTY * classifiers.square().sum()).backward()
        optimiser.step()
        schedule.step()
    return torch.vstack([network().T, network.bias]).detach().numpy()
