from datetime import UTC, datetime
from itertools import count
from types import SimpleNamespace

import pytest

from stylestream.aggregator import rollup
from stylestream.aggregator.rollup import Pace, roll_up
from stylestream.aggregator.writer import Writer
from stylestream.store.database import statement
from stylestream.store.schema import open_store
from tests.made_up import facts, seen

MONTHLY = "SELECT codeword, sightings FROM histograms WHERE period = 'month' ORDER BY codeword"
LOOKS = bytes(range(32))


def flipped(bits):
    """One bit in each band, which is the worst case for finding it."""
    return (int.from_bytes(LOOKS) ^ sum(1 << 16 * band for band in range(bits))).to_bytes(32)


@pytest.fixture
def put(database, origin):
    numbers = count()

    def put(codewords, looks=None, size=(640, 480), **about):
        photo = seen(origin, facts(next(numbers), **about), codewords, looks, size)
        Writer(database, origin).write([photo])

    return put


def test_a_copy_is_found_in_a_second_with_many_photos(database, origin):
    looks = [LOOKS, flipped(15), *[None] * 40]
    photos = [seen(origin, facts(number), [1], one) for number, one in enumerate(looks)]
    Writer(database, origin).write(photos)
    roll_up(database)
    assert database.rows(MONTHLY) == [(1, 41)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_resaved_copy_counts_once_whichever_came_first(database, put, order):
    for photo in [([1], LOOKS, (4000, 3000)), ([2], flipped(15), (800, 600))][::order]:
        put(*photo)
        roll_up(database)
    assert database.rows(MONTHLY) == [(1, 1)]
    assert database.rows("SELECT width FROM photos") == [(4000,)]


def test_a_look_alike_of_another_second_city_or_content_is_no_copy(database, put):
    put([1], LOOKS)
    put([1], LOOKS, taken_at="2024-03-15T12:00:01")
    put([1], LOOKS, city="London")
    put([1], flipped(16))
    roll_up(database)
    assert database.rows("SELECT count() FROM sightings") == [(4,)]


def test_a_change_of_exactly_the_threshold_is_steady(database, put, store_settings):
    put([0] * 30 + [1] * 60 + [2] * 10, taken_at="2024-01-15")
    put([0] * 31 + [1] * 57 + [2] * 12, taken_at="2024-02-15")
    roll_up(database)
    kinds = (
        "SELECT groupArray(kind) FROM (SELECT * FROM ftd WHERE period = 'month' ORDER BY codeword)"
    )
    assert database.rows(kinds) == [(["steady", "disappearing", "appearing"],)]
    with open_store(store_settings.model_copy(update={"ftd_threshold": 0.025})):
        assert database.rows(kinds) == [(["steady", "disappearing", "steady"],)]


def test_only_a_window_that_has_not_ended_is_provisional(database, put):
    now = datetime.now(UTC)
    for years_ago in (0, 1, 2):
        put([0], taken_at=now.replace(year=now.year - years_ago, month=6, day=15), city="London")
    roll_up(database)
    query = "SELECT provisional FROM ftd WHERE period = 'year' ORDER BY window_start"
    assert database.rows(query) == [(False,), (True,)]


@pytest.mark.parametrize("step", ["find_copies", "roll_up"])
def test_neither_a_crash_nor_a_photo_in_mid_rollup_is_lost(database, put, monkeypatch, step):
    run = database.run

    def after_step(action):
        def interrupted(query, **parameters):
            run(query, **parameters)
            if query == statement(step):
                monkeypatch.setattr(database, "run", run)
                action()

        monkeypatch.setattr(database, "run", interrupted)

    put([1])
    after_step(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        roll_up(database)
    after_step(lambda: put([2]))
    roll_up(database)
    roll_up(database)
    assert database.rows(MONTHLY) == [(1, 1), (2, 1)]
    assert not database.rows(statement("due_days"), coding=128)


def test_a_stale_rollup_cannot_win(database, put):
    put([1])
    roll_up(database)
    database.run("CREATE TABLE stale ENGINE = Log AS SELECT * FROM window_rows")
    put([2])
    roll_up(database)
    database.run("INSERT INTO window_rows SELECT * FROM stale")
    assert database.rows(MONTHLY) == [(1, 1), (2, 1)]


def test_lookups_and_due_days_do_not_scan_the_photos(database, put):
    put([1])
    plan = database.run("EXPLAIN " + statement("due_days"), coding=128)
    assert b"day_stamps" in plan


@pytest.mark.parametrize(
    ("took", "behind", "pause"),
    [(0, False, 1), (1, False, 4), (100, False, 60), (1, True, 30), (4, True, 60), (70, True, 840)],
)
def test_rollups_leave_most_of_the_time_to_waiting_photos(monkeypatch, took, behind, pause):
    clock = iter([0, took, took + pause - 0.1, took + pause])
    monkeypatch.setattr(rollup, "time", SimpleNamespace(monotonic=clock.__next__))
    monkeypatch.setattr(rollup, "roll_up", lambda *_: True)
    pace = Pace(None)
    pace.roll_up()
    assert [pace.is_time(behind), pace.is_time(behind)] == [False, True]


def test_a_year_too_large_for_one_batch_and_a_week_in_two_years(database, put, monkeypatch):
    monkeypatch.setattr(rollup, "_ROWS_PER_QUERY", 1)
    for day in ("2020-06-01", "2020-12-31", "2021-01-01"):
        put([1], taken_at=f"{day}T12:00", photographer="ann")
    roll_up(database)
    query = "SELECT sightings, photographers FROM histograms WHERE period IN ('week', 'year')"
    assert database.rows(f"{query} ORDER BY period, window_start") == [
        (1, 1),
        (2, 1),
        (2, 1),
        (1, 1),
    ]
