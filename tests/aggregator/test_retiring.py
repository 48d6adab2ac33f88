from datetime import UTC, datetime
from itertools import permutations

import pytest
from PIL import ImageDraw

from stylestream.aggregator.forgetting import Forgettable
from stylestream.aggregator.retiring import Retirer
from stylestream.aggregator.writer import Writer
from stylestream.ingest.appearance import fine_hash
from stylestream.vision.pictures import Picture, to_jpeg
from tests.aggregator.test_forgetting import counted, forget
from tests.made_up import blotches, facts, seen

PICTURE, NEARLY, ANOTHER = b"a" * 32, b"a" * 31 + b"z", b"z" * 32
APRIL = int(datetime(2024, 4, 1, tzinfo=UTC).timestamp())


@pytest.fixture
def offer(origin):
    def made(number, second, looks=PICTURE, source="/a.jpg", **more):
        """Photo n has the codeword n, and a day of its own."""
        more = {"taken_at": f"2024-03-{number:02}", "fine_hash": looks[:8]} | more
        about = facts(number, (APRIL + second) * 10**9, source=source, **more)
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


def test_a_street_camera_loses_no_frame_and_a_corrected_one_counts_once(database, origin, offer):
    frames = [blotches(1, (640, 480)) for _ in range(4)]
    for at, frame in enumerate(frames[1:], 1):
        ImageDraw.Draw(frame).rectangle((150 * at, 300, 150 * at + 12, 336), "black")
    frames.append(Picture(to_jpeg(frames[-1], 75)).image)
    for at, frame in enumerate(frames, 1):
        Writer(database, origin).write([offer(at, at, fine_hash=fine_hash(frame))])
    assert counted(database) == [1, 2, 3, 5]


def test_a_live_camera_loses_no_frame_of_an_empty_street(database, origin, offer):
    for at in (1, 2, 3):
        taken_at = datetime.fromtimestamp(APRIL + 60 * at, UTC)
        Writer(database, origin).write([offer(at, 60 * at + 5, taken_at=taken_at)])
    assert counted(database) == [1, 2, 3]


def test_a_retouched_photo_of_the_same_time_replaces_its_first_version(database, origin, offer):
    retouched = offer(2, 2, taken_at="2024-03-01", city="Tokyo", fine_hash=ANOTHER[:8])
    Writer(database, origin).write([offer(1, 1), retouched])
    assert counted(database) == [2]


def test_a_file_that_was_moved_can_be_corrected(database, origin, offer):
    moved = offer(1, 2, source="/b.jpg", fine_hash=bytes(8)).facts
    for outcome in (offer(1, 1), moved, offer(2, 3, source="/b.jpg")):
        Writer(database, origin).write([outcome])
    assert counted(database) == [2]
