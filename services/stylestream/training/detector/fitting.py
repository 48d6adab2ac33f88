"""Fits low-rank changes to DETR's transformer, on grids from its frozen backbone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from more_itertools import chunked
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torchvision.ops import box_iou, generalized_box_iou

from stylestream.arrays import Floats
from stylestream.progress import progress_bar
from stylestream.training.detector.scenes import Targets
from stylestream.vision.small_detr import DOWN, UP, Finder

_RANK, _QUERIES, _BATCH, _RATE = 16, 40, 12, 6e-4
_NOBODY_WEIGHT = 0.25
_SCENES_FOR_QUERIES = 600
# Recall and precision balance at a score of 0.63. This moves it to the stock detector's 0.8.
_LOGIT_SHIFT = 0.85


class Lesson(NamedTuple):
    grid: Floats
    targets: Targets


class _LowRank(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer
        self.down = nn.Parameter(torch.randn(_RANK, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, _RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.layer(inputs) + inputs @ self.down.T @ self.up.T
        return outputs


def fit(finder: Finder, lessons: Sequence[Lesson], epochs: int, seed: int) -> dict[str, Tensor]:
    """What `Finder.apply_tuning` takes. The finder is used up."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    finder.queries = nn.Parameter(finder.queries[_busiest_queries(finder, lessons, random)])
    for name, layer in list(finder.named_modules()):
        if isinstance(layer, nn.Linear):
            finder.set_submodule(name, _LowRank(layer))
    tuned = {
        name.replace(".layer.", "."): parameter.requires_grad_()
        for name, parameter in finder.named_parameters()
        if parameter.ndim == 1 or name.endswith((DOWN, UP, "queries"))
    }
    batches = [batch for _ in range(epochs) for batch in _batches(lessons, random)]
    optimiser = torch.optim.AdamW(tuned.values(), _RATE, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, len(batches), pct_start=0.05, anneal_strategy="linear"
    )
    with progress_bar("Tuning", len(batches)) as advance:
        for batch in batches:
            optimiser.zero_grad()
            losses = [_loss(*answer) for answer in _answers(finder, batch)]
            torch.stack(losses).mean().backward()
            nn.utils.clip_grad_norm_(tuned.values(), 1.0)
            optimiser.step()
            schedule.step()
            advance(1)
    tuned["classes.bias"].data[finder.person] += _LOGIT_SHIFT
    return {name: parameter.detach().half() for name, parameter in tuned.items()}


def _batches(lessons: Sequence[Lesson], random: np.random.Generator) -> list[list[Lesson]]:
    by_shape = defaultdict(list)
    for index in random.permutation(len(lessons)):
        by_shape[lessons[index].grid.shape].append(lessons[index])
    batches = [batch for alike in by_shape.values() for batch in chunked(alike, _BATCH)]
    return [batches[index] for index in random.permutation(len(batches))]


def _answers(finder: Finder, batch: Sequence[Lesson]) -> Iterator[tuple[Tensor, Tensor, Targets]]:
    logits, boxes = finder(torch.from_numpy(np.stack([lesson.grid for lesson in batch])))
    return zip(logits, boxes, (lesson.targets for lesson in batch), strict=True)


@torch.no_grad()
def _busiest_queries(
    finder: Finder, lessons: Sequence[Lesson], random: np.random.Generator
) -> Tensor:
    """Each query has its own kind of box, and few of them are like a person's."""
    used = torch.zeros(len(finder.queries))
    for batch in _batches(lessons[:_SCENES_FOR_QUERIES], random):
        for logits, boxes, targets in _answers(finder, batch):
            used[_match(logits, boxes, torch.tensor(targets.xyxy[targets.sure]).float())[0]] += 1
    return used.topk(_QUERIES).indices


def _box_costs(boxes: Tensor, true: Tensor) -> Tensor:
    costs: Tensor = 2.5 * torch.cdist(boxes, true, 1) + 2 * (1 - generalized_box_iou(boxes, true))
    return costs


def _match(logits: Tensor, boxes: Tensor, true: Tensor) -> tuple[Tensor, Tensor]:
    costs = _box_costs(boxes, true) - logits.sigmoid()[:, None]
    queries, people = linear_sum_assignment(costs.detach())
    return torch.from_numpy(queries), torch.from_numpy(people)


def _loss(logits: Tensor, boxes: Tensor, targets: Targets) -> Tensor:
    """DETR's loss, but a poor box is not taught a high score, and unsure people teach nothing."""
    true, sure = torch.tensor(targets.xyxy).float(), torch.tensor(targets.sure)
    queries, people = _match(logits, boxes, true)
    overlap = box_iou(boxes[queries].detach(), true[people]).diagonal()
    wanted, weights = torch.zeros_like(logits), torch.full_like(logits, _NOBODY_WEIGHT)
    wanted[queries] = ((overlap - 0.25) / 0.35).clamp(0, 1)
    weights[queries] = torch.where(sure[people], 1, _NOBODY_WEIGHT * (overlap < 0.25))
    scores = binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum")
    places = _box_costs(boxes[queries], true[people]).diagonal()[sure[people]].sum()
    return (scores + places) / (2 + sure.sum()).sqrt()
