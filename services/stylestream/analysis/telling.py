"""Telling cities by samples of their outfits. No photographer is in two samples."""

from typing import NamedTuple

import numpy as np
from pandas import DataFrame
from sklearn.linear_model import RidgeClassifier
from sklearn.manifold import TSNE

from stylestream.analysis.answers import THIN_SIGHTINGS, TooLittleError, answer, share_columns
from stylestream.analysis.counts import Streets
from stylestream.analysis.question import Question
from stylestream.analysis.store import Store
from stylestream.arrays import Floats, Ints

# The paper has 500 training and 100 test vectors a city, of 10,000 sightings each.
_TRAINING, _TESTS, _SIZE = 500, 100, 10_000
_FOLDS = 5
_WANTED_SIZE = 30  # with less data there are fewer vectors, before there are smaller ones
_LEAST_SIGHTINGS = 25
_MOST_CITIES = 20
_MOST_ROWS = 5_000_000
_ON_THE_MAP = 400


class _Samples(NamedTuple):
    cities: list[str]
    city: Ints  # for each group of photographers: its city,
    group: Ints  # its number,
    counts: Ints  # and its histogram
    size: int
    left_out: str

    def vectors(self, rows: Ints, random: np.random.Generator) -> Floats:
        """Of one size, so that a city's volume does not give it away."""
        drawn = [random.multivariate_hypergeometric(self.counts[row], self.size) for row in rows]
        return np.sqrt(np.array(drawn, np.float32) / self.size)

    @property
    def large_enough(self) -> Ints:
        return np.flatnonzero(self.counts.sum(axis=1) >= self.size)


def perception(store: Store, asked: Question) -> DataFrame:
    """Each fifth of the photographers is tested by a classifier of the other four."""
    samples, random = _samples(Streets(store, asked)), np.random.default_rng(0)
    cities, tested = samples.cities, samples.large_enough
    confusion = np.zeros((len(cities),) * 2, int)
    each = min(_TRAINING, 5 * (samples.group.max() + 1)) // _FOLDS
    for fold in range(_FOLDS):
        held = samples.group % _FOLDS == fold
        pools = np.array(
            [samples.counts[~held & (samples.city == at)].sum(axis=0) for at in range(len(cities))]
        )
        rows = tested[held[tested]]
        if not len(rows) or not pools.any(axis=1).all():
            continue
        drawn = [random.multinomial(samples.size, pool / pool.sum(), each) for pool in pools]
        training = np.sqrt(np.concatenate(drawn).astype(np.float32) / samples.size)
        classifier = RidgeClassifier().fit(training, np.arange(len(cities)).repeat(each))
        np.add.at(
            confusion, (samples.city[rows], classifier.predict(samples.vectors(rows, random))), 1
        )
    if not (vectors := confusion.sum(axis=1)).all():
        raise TooLittleError("this takes more photographers, or more days, in each city")

    truth, guess = np.indices(confusion.shape).reshape(2, -1)
    frame = DataFrame({"city": np.take(cities, truth), "taken_for": np.take(cities, guess)})
    frame = frame.assign(
        vectors=confusion.ravel(), **share_columns(confusion.ravel(), vectors[truth])
    )
    frame["thin"] = vectors[truth] * samples.size < 3 * THIN_SIGHTINGS
    accuracy, chance = float(np.mean(confusion.diagonal() / vectors)), 1 / len(cities)
    worth = len(cities) ** 2 / np.sum(1 / vectors)  # so many vectors, if they were evenly spread
    _, low, high = map(float, share_columns(accuracy * worth, worth).values())
    notes = (
        f"Accuracy {accuracy:.1%} ({low:.0%} to {high:.0%}), where chance gives {chance:.1%}."
        + " These data do not tell the cities apart." * (low <= chance),
        f"{vectors.sum()} test vectors of {samples.size:,} outfits each, which share no "
        f"photographer with each other or with the {each * _FOLDS} training vectors of a city.",
    )
    title = f"Which city a sample of outfits is taken for{asked.when}"
    return answer(frame, title, *notes, samples.left_out, accuracy=accuracy, chance=chance)


def tsne(store: Store, asked: Question) -> DataFrame:
    samples = _samples(Streets(store, asked))
    rows = samples.large_enough
    rows = rows[samples.group[rows] < min(_ON_THE_MAP // len(samples.cities), 40)]
    if len(rows) < 6:
        raise TooLittleError("this takes more photographers, or more days, in each city")
    vectors = samples.vectors(rows, np.random.default_rng(0))
    mapping = TSNE(
        perplexity=min(30, (len(rows) - 1) / 3), init="random", max_iter=500, random_state=0
    )
    x, y = mapping.fit_transform(vectors).T.astype(float)
    frame = DataFrame({"city": np.take(samples.cities, samples.city[rows]), "x": x, "y": y})
    frame["thin"] = samples.size < _WANTED_SIZE / 2
    note = (
        f"A point is {samples.size:,} outfits. Cities that dress "
        "alike mingle; the axes mean nothing."
    )
    return answer(
        frame, f"Samples of each city's outfits, by t-SNE{asked.when}", note, samples.left_out
    )


def _samples(streets: Streets) -> _Samples:
    every = streets.by_city("codeword").rows
    rows = every[every["total"] >= _LEAST_SIGHTINGS].nlargest(_MOST_CITIES, "total")
    if len(rows) < 2:
        raise TooLittleError(
            f"this takes two cities with {_LEAST_SIGHTINGS} outfits each{streets.asked.when}"
        )
    cities = sorted(rows["city"])
    groups = _FOLDS * int(
        np.clip(rows["total"].min() // _WANTED_SIZE // _FOLDS, 2, _TESTS // _FOLDS)
    )
    totals = rows.set_index("city")["total"][cities]
    kept = (min(_MOST_ROWS / len(cities), 2 * _SIZE * _TESTS) / totals).tolist()
    asked = streets.selection() | {"cities": cities, "groups": groups, "kept": kept}
    store = streets.store
    found = store.shared(("samples", asked), lambda: store.frame("samples", **asked))
    ids = streets.codewords["codeword"].to_numpy()
    counts = np.zeros((len(found), len(ids)), int)
    for row, bins in enumerate(found["bins"]):
        counts[row, np.searchsorted(ids, list(bins))] = list(bins.values())
    city, sizes = found["place"].to_numpy(int), counts.sum(axis=1)
    size = min(int(np.quantile(sizes[city == at], 0.1)) for at in np.unique(city))
    left_out = f"{len(every) - len(rows)} smaller cities are left out." * (len(every) > len(rows))
    group = found["group"].to_numpy(int)
    return _Samples(cities, city, group, counts, min(max(size, 1), _SIZE), left_out)
