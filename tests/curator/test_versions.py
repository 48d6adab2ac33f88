import random
import subprocess
from contextlib import suppress

import numpy as np
import pytest

from stylestream.aggregator import rollup
from stylestream.aggregator.rollup import catch_up, roll_up
from stylestream.alerter.silences import silence, unsilenced
from stylestream.curator import versions
from stylestream.runtimes.review import Review
from stylestream.settings import Settings
from stylestream.store.codebooks import Codebooks
from stylestream.store.origin import settle_origin
from stylestream.store.schema import open_store
from tests.commands import records, start, stylestream, views_of
from tests.streams import JULY, RISER, Stream

SHOWN = """
    SELECT (SELECT (groupUniqArray(codebook), count()) FROM sightings),
        (SELECT (groupUniqArray(codebook), sum(sightings)) FROM histograms WHERE period = 'week'),
        (SELECT groupUniqArray(codebook) FROM codewords)
"""


def assert_coded_exactly(database):
    rows = database.rows("SELECT codeword, descriptor FROM sightings")
    descriptors = (np.array([descriptor for _, descriptor in rows]) * 127).round().astype(np.int8)
    nearest = Codebooks(database).live().shown.nearest(descriptors)
    assert [codeword for codeword, _ in rows] == [one.id for one in nearest]


def test_a_promotion_under_arriving_photos_shows_one_version_at_a_time(
    database, origin, monkeypatch
):
    monkeypatch.setattr(rollup, "_RECODED_ROWS", 300)
    stream, count, shown = Stream(database, origin), 1200, []
    stream.usual(range(1, 5))
    catch_up(database)
    versions.start_promotion(database, versions.fit(database, origin.heads, 12, seed=0))
    while 2 not in shown:
        stream.add(2, [1, 2, 3], day=5)
        count += 3
        roll_up(database)
        ((sightings, histograms, books),) = database.rows(SHOWN)
        assert sightings == histograms == (books, count)
        shown += books
    assert shown.count(1) >= 2
    assert_coded_exactly(database)
    assert database.rows("SELECT min(codeword) FROM codewords")[0][0] > 127


def test_a_promotion_survives_kill_9_and_can_be_rolled_back():
    with open_store(Settings(), create=True) as database:
        stream = Stream(database, settle_origin(database, None))
        stream.rise()
        stream.judge()
    before, alerts = views_of("stylestream-data"), [row["id"] for row in records("alerts")]
    stylestream("codebook", "fit", "--size", 30)
    moments = random.Random(0)
    for _ in range(5):
        with start("codebook", "promote") as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(moments.uniform(1, 2.5))
            process.kill()
        with open_store(Settings()) as database:
            ((sightings, histograms, books),) = database.rows(SHOWN)
        assert sightings == histograms == (books, 1845)
    stylestream("codebook", "promote")
    assert [row["state"] for row in records("codebook", "list")] == ["spare", "shown"]
    assert [row["id"] for row in records("alerts")] == alerts
    stylestream("codebook", "promote", 1)
    assert views_of("stylestream-data") == before
    assert [row["id"] for row in records("alerts")] == alerts
    assert "no version 9" in stylestream("codebook", "promote", 9, status=1)


@pytest.mark.parametrize("enough", [1000, 5000])
def test_the_starter_is_replaced_once_and_silences_move_over(stream, monkeypatch, enough):
    monkeypatch.setattr(versions, "ENOUGH_TO_REPLACE_THE_STARTER", enough)
    monkeypatch.setattr(versions, "_USUAL_EACH", 61)  # as many codewords as the stream has looks
    stream.rise()
    catch_up(stream.database)
    review = Review(stream.database, stream.origin, Settings())
    (first,) = (one for one in review.judge(JULY) if one.level == "codeword")
    assert review.judge(JULY) == []
    assert (first.codebook, Codebooks(stream.database).live().shown.version) == (
        1,
        1 + (enough < 1845),
    )

    silence(stream.database, first, JULY, JULY.replace(year=2026))
    for month in range(7, 13):
        stream.usual([month])
        stream.add(month, [RISER] * (300 if month == 12 else 45) + [3] * 150 * (month == 12))
    now = JULY.replace(year=2025, month=1)
    later = [one for one in stream.judge(now) if one.level == "codeword"]
    assert (len(later), len(unsilenced(stream.database, later, now))) == (2, 1)


def test_the_starter_stays_while_the_sightings_are_too_few_to_learn_from(stream, monkeypatch):
    monkeypatch.setattr(versions, "ENOUGH_TO_REPLACE_THE_STARTER", 20)
    stream.add(3, [5] * 30)
    catch_up(stream.database)
    assert not versions.replace_starter_if_due(stream.database, stream.origin.heads)
