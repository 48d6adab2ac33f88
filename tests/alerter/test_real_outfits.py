"""Real outfits of the test split, through the real models, on invented places and dates."""

import csv
import itertools
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from stylestream.aggregator.rollup import catch_up
from stylestream.aggregator.writer import Writer
from stylestream.curator import versions
from stylestream.events import SeenPhoto, Sighting
from stylestream.runtimes.review import Review
from stylestream.settings import Settings
from stylestream.threads import in_order
from stylestream.vision.engines import open_engine
from stylestream.vision.heads import Heads
from stylestream.vision.models import LocalModels, Scene
from stylestream.vision.pictures import Picture
from stylestream.vision.weights import SHIPPED
from tests.commands import stylestream
from tests.curator.test_versions import assert_coded_exactly
from tests.made_up import facts
from tests.streams import JULY

MONTHS = range(1, 7)
CITIES = ("Paris", "Tokyo")


@pytest.fixture(scope="module")
def outfits(data):
    """Each with its model-labelled main style."""
    rows = csv.DictReader((data / "outfits" / "labels.csv").read_text().splitlines())
    rows = [row for row in rows if row["split"] == "test" and row["main"] != "none"]
    models = LocalModels(open_engine(Settings()), Heads.from_folder(SHIPPED))

    def describe(row):
        picture = Picture((data / "outfits" / row["file"]).read_bytes())
        scene = Scene(picture, [(0, 0, *picture.image.size)], np.zeros((0, 4)))
        return row["main"], models.describe([scene])[0][0]

    return list(in_order(describe, rows, models.concurrency))


class Street:
    def __init__(self, stream):
        self.database, self.origin, self.random = stream.database, stream.origin, stream.random
        self.label_of, self._numbers = {}, itertools.count()

    def show(self, outfits, city, month):
        photos = []
        for number, (label, outfit) in zip(self._numbers, outfits, strict=False):
            taken_at = datetime(2024, month, self.random.integers(1, 29), 12, tzinfo=UTC)
            about = facts(
                number, number, city, taken_at, photographer=str(self.random.integers(500))
            )
            sighting = Sighting(0, (0, 0, 1, 1), outfit.descriptor, outfit.styles, outfit.thumbnail)
            heads = self.origin.heads.fingerprint
            photos.append(SeenPhoto(about, (9, 9), self.random.bytes(32), 1, [sighting], heads))
            self.label_of[f"{about.photo_id}/0"] = label
        Writer(self.database, self.origin).write(photos)

    def drawn(self, outfits, count, favoured=""):
        weights = np.array([4.0 if label == favoured else 1 for label, _ in outfits])
        chosen = self.random.choice(len(outfits), count, p=weights / weights.sum())
        return [outfits[index] for index in chosen]

    def alerts(self):
        catch_up(self.database)
        return Review(self.database, self.origin, Settings()).judge(JULY)

    def share_showing(self, label, alerts):
        return np.mean([self.label_of[one] == label for alert in alerts for one in alert.examples])


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_kind_made_four_times_as_common_raises_an_alert_that_shows_it(stream, outfits, shuffled):
    street, slots = Street(stream), list(itertools.product(CITIES, MONTHS))
    favoured = ["sporty" if slot == ("Tokyo", 6) else "" for slot in slots]
    shown = [one for kind in favoured for one in street.drawn(outfits, 400, kind)]
    if shuffled:
        street.random.shuffle(shown)
    for at, slot in enumerate(slots):
        street.show(shown[400 * at : 400 * (at + 1)], *slot)
    alerts = street.alerts()
    assert {(one.city, one.window_start.month) for one in alerts} == (
        set() if shuffled else {("Tokyo", 6)}
    )
    if not shuffled:
        assert street.share_showing("sporty", alerts) >= 0.5
        stylestream("alerts", "show", alerts[0].id, "--save", "examples.png")
        assert Image.open("examples.png").height == 160


def test_a_kind_left_out_of_the_codebook_raises_a_novel_alert(stream, outfits):
    street = Street(stream)
    known = [one for one in outfits if one[0] != "sporty"]
    for month in MONTHS:
        street.show(known[month - 1 :: len(MONTHS)], "Paris", month)
    catch_up(stream.database)
    versions.start_promotion(
        stream.database, versions.fit(stream.database, stream.origin.heads, 32, 0)
    )
    assert street.alerts() == []

    street.show([one for one in outfits if one[0] == "sporty"], "Paris", 6)
    novel = [one for one in street.alerts() if one.kind == "novel"]
    assert {(one.window_start.month, one.state) for one in novel} == {(6, "firing")}
    assert street.share_showing("sporty", novel) >= 0.7
    assert_coded_exactly(stream.database)
    assert street.alerts() == []
    query = (
        "SELECT sum(sightings) FROM histograms JOIN codewords USING (codebook, codeword) "
        "WHERE novel AND period = 'year'"
    )
    assert stream.database.rows(query)[0][0] >= 12
