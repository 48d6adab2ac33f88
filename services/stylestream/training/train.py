"""From labelled images to a folder with heads and a starter codebook."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from stylestream.arrays import Floats
from stylestream.codebook.codewords import CODEBOOK_FILE, Codebook
from stylestream.codebook.learning import learn_codebook
from stylestream.errors import UserError
from stylestream.training.crops import OWN_BACKDROP_VIEWS, embed_views
from stylestream.training.gate import MIN_UNUSABLE, train_gate
from stylestream.training.labels import Example, label_set, soft_targets
from stylestream.training.leakage import source_remover
from stylestream.training.mlgcn import train_calibrated
from stylestream.training.projection import principal_axes, train_colour_pca
from stylestream.training.region_probe import train_region_probe
from stylestream.training.stylenet import SIZE, train_stylenet
from stylestream.vision.engines import Engine
from stylestream.vision.heads import HEADS_FILE, STYLES, Heads
from stylestream.vision.models import Embedded
from stylestream.vision.weights import SHIPPED

_VIEWS = 4
_BACKDROP_AXES = 3
_CODEWORDS = 128
_OUTFITS_PER_CODEWORD = 5

log = logging.getLogger(__name__)


def train(
    engine: Engine, examples: Sequence[Example], output: Path, seed: int, from_scratch: bool
) -> None:
    examples = [example for example in examples if not example.held_out]
    labels = label_set(examples)
    base = None if from_scratch else Heads.from_folder(SHIPPED)
    if base and str(base.trunk) != engine.trunk_fingerprint:
        base = None
    if not base and (labels != list(STYLES) or not _teaches_gate(examples)):
        raise UserError(
            f"from scratch, or on another trunk, training needs the labels {', '.join(STYLES)} "
            f"and {MIN_UNUSABLE} images labelled none"
        )
    output.mkdir(parents=True, exist_ok=True)
    outfits = [example.path for example in examples if example.usable]
    probe = base.region_probe if base else train_region_probe(engine, outfits, seed)
    views = embed_views(engine, [example.path for example in examples], probe, _VIEWS, seed)
    log.info("Training the heads")
    heads = fit_heads(examples, views, base or _untrained(engine, probe, views[0].pooled), seed)
    codebook = fit_codebook(examples, views[0], heads, seed)
    (output / HEADS_FILE).write_bytes(heads.to_bytes())
    (output / CODEBOOK_FILE).write_bytes(codebook.to_bytes())


def _teaches_gate(examples: Sequence[Example]) -> bool:
    unusable = sum(not example.usable for example in examples)
    return min(unusable, len(examples) - unusable) >= MIN_UNUSABLE


def _untrained(engine: Engine, probe: Floats, pooled: Floats) -> Heads:
    """Each of the pooled parts gets the same spread, and the three together a length of one."""
    spread = pooled.var(axis=0).sum(axis=-1, keepdims=True) * pooled.shape[1]
    nothing = np.zeros((0, 0), np.float32)
    return Heads(
        trunk=np.array(engine.trunk_fingerprint),
        region_probe=probe,
        feature_mean=pooled.mean(axis=0),
        feature_scale=np.sqrt(spread),
        stylenet_direct=nothing,
        stylenet_hidden=nothing,
        stylenet_output=nothing,
        backdrop_axes=nothing,
        colour_pca=nothing,
        gate=nothing,
        style_classifier=nothing,
        own_labels=np.array([], np.str_),
        own_classifier=nothing,
    )


def fit_heads(
    examples: Sequence[Example], views: Sequence[Embedded], base: Heads, seed: int
) -> Heads:
    """What the examples cannot teach, a gate or the five styles, stays as it is in `base`."""
    torch.manual_seed(seed)
    labels = label_set(examples)
    usable = np.array([example.usable for example in examples])
    outfits = [example for example in examples if example.usable]
    targets = soft_targets(outfits, labels)
    features = np.stack([base.standardise(view.pooled) for view in views])

    # Swapped backdrops help the classifier, but cost StyleNet too many of the trunk's neighbours.
    stylenet = train_stylenet(features[:OWN_BACKDROP_VIEWS, usable], targets)
    heads = replace(
        base,
        stylenet_direct=stylenet.direct,
        stylenet_hidden=stylenet.hidden,
        stylenet_output=stylenet.output,
        colour_pca=train_colour_pca(np.vstack([view.histograms[usable] for view in views]), SIZE),
    )
    remover = source_remover(outfits, heads.stylenet(features[0, usable]))
    heads = replace(
        heads, stylenet_direct=stylenet.direct @ remover, stylenet_output=stylenet.output @ remover
    )
    moved = heads.stylenet(features[OWN_BACKDROP_VIEWS:]) - heads.stylenet(features[0])
    axes = principal_axes(np.concatenate(moved[:, usable]), _BACKDROP_AXES)
    heads = replace(heads, backdrop_axes=axes.astype(np.float32))
    if _teaches_gate(examples):
        sources = [example.source for example in examples]
        heads = replace(heads, gate=train_gate(features, usable, sources, seed))
    classifier = train_calibrated(features[:, usable], targets, seed)
    if labels == list(STYLES):
        return replace(heads, style_classifier=classifier)
    return replace(heads, own_labels=np.array(labels), own_classifier=classifier)


def fit_codebook(examples: Sequence[Example], plain: Embedded, heads: Heads, seed: int) -> Codebook:
    usable = np.array([example.usable for example in examples])
    features = heads.standardise(plain.pooled[usable])
    descriptors = heads.descriptors(features, plain.histograms[usable])
    styles = heads.named_styles(heads.styles(features))
    size = min(_CODEWORDS, len(descriptors) // _OUTFITS_PER_CODEWORD)
    return learn_codebook(descriptors, styles, heads, size, seed)
