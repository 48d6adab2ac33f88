"""How good the heads are on held-out labelled images, through the engine that serves."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from sklearn.neighbors import NearestNeighbors

from stylestream.arrays import Flags, Floats, Ints, unit_length
from stylestream.events import DESCRIPTOR_SIZE
from stylestream.training.compare_descriptors import compare_descriptors
from stylestream.training.crops import embed_views
from stylestream.training.figures import Figure
from stylestream.training.labels import Example, label_set
from stylestream.training.leakage import source_leakage
from stylestream.vision.heads import Heads
from stylestream.vision.models import Embedded, LocalModels

_NEIGHBOURS = 20
_CALIBRATION_BINS = 5
_ALL = "all"

log = logging.getLogger(__name__)


def evaluate_heads(models: LocalModels, examples: Sequence[Example]) -> list[Figure]:
    """The descriptors are compared on any labels, and the classifier measured on its own."""
    heads, outfits = models.heads, [example for example in examples if example.usable]
    labels, tested = {one.main for one in outfits}, any(one.held_out for one in outfits)
    measurable = tested and labels <= set(heads.style_names)
    comparable = not measurable or len({one.main for one in outfits if not one.held_out}) > 1
    if not measurable:
        label_set(outfits)
        log.info(
            "The classifier is measured only on a test split of %s.", ", ".join(heads.style_names)
        )
    paths = [example.path for example in examples]
    (embedded,) = embed_views(models.engine, paths, heads.region_probe, views=1, seed=0)
    descriptors = heads.descriptors(heads.standardise(embedded.pooled), embedded.histograms)
    figures = list(figures_of(examples, embedded, heads)) if measurable else []
    return figures + (list(compare_descriptors(examples, descriptors / 1.0)) if comparable else [])


def figures_of(examples: Sequence[Example], embedded: Embedded, heads: Heads) -> Iterator[Figure]:
    features = heads.standardise(embedded.pooled)
    held_out = np.array([example.held_out for example in examples])
    usable = np.array([example.usable for example in examples])
    main = np.array([example.main for example in examples])
    second = np.array([example.second for example in examples])
    sources = np.array([example.source for example in examples])
    tested = held_out & usable

    styles = heads.named_styles(heads.styles(features))
    ranked = np.array(heads.style_names)[np.argsort(-styles, axis=1)]
    is_main = ranked[:, 0] == main
    is_either = (ranked == main[:, None]) | (ranked == second[:, None])
    passes = heads.passes_gate(features)

    for source in dict.fromkeys([_ALL, *sorted(set(sources[tested].tolist()))]):
        rows = tested & ((sources == source) | (source == _ALL))
        count = int(rows.sum())
        recalls = [is_main[rows & (main == label)].mean() for label in sorted(set(main[rows]))]
        yield Figure("main-style accuracy", source, is_main[rows].mean(), count)
        yield Figure("balanced accuracy", source, float(np.mean(recalls)), count)
        for top in (1, 2, 3):
            yield Figure(f"paper's top-{top}", source, is_either[rows, :top].any(1).mean(), count)
        error = calibration_error(styles[rows].max(axis=1), is_main[rows])
        yield Figure("calibration error", source, error, count)
        yield Figure("usable outfits kept by the gate", source, passes[rows].mean(), count)
    if (dropped := ~passes[held_out & ~usable]).size:
        yield Figure("unusable crops dropped by the gate", _ALL, dropped.mean(), dropped.size)

    count, voters = int(tested.sum()), usable & ~held_out
    descriptors = heads.descriptors(features, embedded.histograms).astype(np.float32)
    if voters.sum() >= _NEIGHBOURS:
        ballots = main[voters][_nearest(descriptors[voters], descriptors[tested])]
        votes = np.array([Counter(ballot).most_common(1)[0][0] for ballot in ballots.tolist()])
        yield Figure("vote of 20 nearest descriptors", _ALL, (votes == main[tested]).mean(), count)
    yield from source_leakage(list(compress(examples, tested)), descriptors[tested])
    if count > 2 * _NEIGHBOURS:
        ours = _nearest(descriptors[tested, : DESCRIPTOR_SIZE // 2])
        by_trunk = {"class token": embedded.pooled[:, 0], "pooled features": features}
        for name, vectors in by_trunk.items():
            theirs = _nearest(unit_length(vectors[tested]))
            kept = (theirs[:, :, None] == ours[:, None]).any(axis=2).mean()
            yield Figure(f"neighbours kept, by the trunk's {name}", _ALL, kept, count)


def calibration_error(claimed: Floats, right: Flags) -> float:
    """How far the top probability is from how often it is right, in five bins of equal size."""
    bins = np.array_split(np.argsort(claimed), _CALIBRATION_BINS)
    return float(sum(abs(claimed[rows].sum() - right[rows].sum()) for rows in bins) / len(right))


def _nearest(pool: Floats, queries: Floats | None = None) -> Ints:
    """Without queries, the neighbours of each member of the pool, itself left out."""
    index = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(pool)
    return np.asarray(index.kneighbors(queries, return_distance=False))
