from itertools import permutations

import pytest

from stylestream.aggregator.forgetting import Forgettable
from stylestream.aggregator.retiring import Retirer
from stylestream.aggregator.writer import Writer
from tests.aggregator.test_forgetting import counted, forget
from tests.made_up import facts, seen

PICTURE, NEARLY, ANOTHER = b"a" * 32, b"a" * 31 + b"z", b"z" * 32


@pytest.fixture
def offer(origin):
    def made(number, second, looks=PICTURE, source="/a.jpg", **more):
        """Photo n has the codeword n, and a day of its own."""
        about = facts(
            number, second * 10**9, "Paris", f"2024-03-{number:02}", source=source, **more
        )
        return seen(origin, about, [number], looks)

    return made


@pytest.mark.parametrize("store_settings", ["embedded"], indirect=True)
def test_a_corrected_file_counts_once_in_any_order(database, origin, offer):
    old = offer(1, 1, licence="CC BY")
    history = [old, offer(2, 2, NEARLY), offer(2, 3, NEARLY, "/copy.jpg")]
    for batches in [[history], *([[one] for one in order] for order in permutations(history))]:
        for table in ("photo", "offer", "thumbnail", "copy", "window", "rolled_day"):
            database.run(f"TRUNCATE TABLE {table}_rows")
        for batch in [*batches, [old]]:
            Writer(database, origin).write(batch)
        assert counted(database) == [2]
        assert database.rows("SELECT licence FROM photos") == [("CC BY",)]
        assert database.rows("SELECT photo_id FROM thumbnails") == [(f"{2:032x}",)]


def test_a_correction_can_be_taken_back(database, origin, offer):
    for second, number in enumerate([1, 2, 1], 1):
        Writer(database, origin).write([offer(number, second)])
        assert counted(database) == [number]
        assert database.rows("SELECT photo_id FROM thumbnails") == [(f"{number:032x}",)]


def test_other_pictures_and_those_from_elsewhere_stay(database, origin, offer):
    writer = Writer(database, origin)
    writer.write([offer(1, 1), offer(2, 2, ANOTHER), offer(3, 3, source="push")])
    writer.write([offer(4, 4, source="push"), offer(1, 5, source="/b.jpg"), offer(5, 6)])
    writer.write([offer(6, 7, PICTURE[:8] + ANOTHER[8:])])
    assert counted(database) == [1, 2, 3, 4, 5, 6]


def test_a_run_that_was_killed_before_retiring_is_made_good(database, origin, offer, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Retirer, "retire", lambda *_: None)
        Writer(database, origin).write([offer(1, 1), offer(2, 2)])
    Writer(database, origin).write([offer(2, 3).facts])
    assert counted(database) == [2]


def test_forgetting_leaves_nothing_of_an_earlier_version(database, origin, offer):
    writer = Writer(database, origin)
    writer.write([offer(1, 1), offer(2, 2), offer(3, 3, ANOTHER)])
    forget(database, Forgettable("photo", f"{2:032x}"))
    writer.write([offer(1, 1)])
    assert counted(database) == [3]
    assert database.rows("SELECT count() FROM thumbnails") == [(1,)]
    query = "SELECT perceptual_hash FROM offer_rows FINAL WHERE notEmpty(perceptual_hash)"
    assert database.rows(query) == [(ANOTHER[:8],)]
