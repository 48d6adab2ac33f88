"""DETR, tuned to find people in a small input. The tuning ships as changes to its weights."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

DECODER_LAYERS = 4  # of six. DETR's authors trained each of them to answer.
DOWN, UP = ".down", ".up"  # the two factors of a matrix's change

# DETR puts each cell at its far edge. On the grids of about 28 cells that it was trained on that
# is a small error, which it has learned to expect; on a grid of 7 it drags every box along.
_CELL_CENTRE, _TRAINED_CELLS = 0.75, 28


class Backbone(nn.Module):
    """From normalised pixels to a grid of features, a cell for every 32 pixels."""

    def __init__(self, detr: Any) -> None:
        super().__init__()
        self.resnet, self.projection = detr.model.backbone.model, detr.model.input_projection

    def forward(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.projection(self.resnet(pixels)[-1])
        return features


class Finder(nn.Module):
    """From a grid of features to each query's person logit and xyxy box, in fractions."""

    def __init__(self, detr: Any, person: int, layers: int = DECODER_LAYERS) -> None:
        super().__init__()
        self.encoder, self.decoder = detr.model.encoder.layers, detr.model.decoder.layers[:layers]
        self.queries = nn.Parameter(detr.model.query_position_embeddings.weight.detach())
        self.norm, self.boxes = detr.model.decoder.layernorm, detr.bbox_predictor
        self.classes, self.person = detr.class_labels_classifier, person

    def forward(self, grid: Tensor) -> tuple[Tensor, Tensor]:
        cells, places = grid.flatten(2).transpose(1, 2), _places(grid)
        for layer in self.encoder:
            cells = layer(cells, None, places)
        queries = self.queries.expand(len(grid), -1, -1)
        found = torch.zeros_like(queries)
        for layer in self.decoder:
            found = layer(found, None, places, queries, cells, None)
        found = self.norm(found)
        logits, at = self.classes(found).float(), self.person
        others = torch.cat([logits[..., :at], logits[..., at + 1 :]], dim=-1).logsumexp(-1)
        centre, size = self.boxes(found).float().sigmoid().split(2, dim=-1)
        return logits[..., at] - others, torch.cat([centre - size / 2, centre + size / 2], dim=-1)

    def apply_tuning(self, tuning: Mapping[str, Tensor]) -> None:
        """A parameter in `tuning` replaces ours. A pair of factors is added to its layer."""
        self.queries = nn.Parameter(tuning["queries"].float())  # there are fewer
        for name, parameter in self.named_parameters():
            layer = name.removesuffix(".weight")
            if layer + DOWN in tuning:
                parameter.data += tuning[layer + UP].float() @ tuning[layer + DOWN].float()
            elif name in tuning:
                parameter.data = tuning[name].float()


def _places(grid: Tensor) -> Tensor:
    """DETR's sine waves for the row and the column of each cell."""
    waves = torch.arange(grid.shape[1] // 2, device=grid.device)
    frequencies = 2 * math.pi / 10_000 ** (waves // 2 * 2 / len(waves))
    height, width = grid.shape[2:]

    def along(cells: int) -> Tensor:
        centres = (torch.arange(cells, device=grid.device) + _CELL_CENTRE) / cells
        centres += (1 - _CELL_CENTRE) / _TRAINED_CELLS
        return (centres[:, None] * frequencies + waves % 2 * math.pi / 2).sin().to(grid.dtype)

    rows, columns = (
        along(height)[:, None].expand(-1, width, -1),
        along(width).expand(height, -1, -1),
    )
    return torch.cat([rows, columns], dim=-1).flatten(0, 1)[None]
