from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from stylestream.aggregator import forgetting
from stylestream.aggregator.erasing import erase_forgotten, wait_for_the_disk
from stylestream.aggregator.forgetting import Forgettable
from stylestream.aggregator.rollup import catch_up
from stylestream.aggregator.writer import Writer
from stylestream.errors import Reason, UserError
from stylestream.events import Reject
from stylestream.runtimes.review import Review
from stylestream.settings import Settings
from stylestream.store.schema import open_store
from tests.made_up import facts, seen


@pytest.fixture
def photos(database, origin):
    """Photo n has the codeword n, and 4 is a smaller copy of 1."""
    abouts = [
        facts(1, photographer="Ann", credit="Ann Lee", source="/a/1.jpg", feed="/m.csv"),
        facts(2, photographer="Bob", source="/a/b/2.jpg", feed="/a"),
        facts(3, photographer="Bob", source="/ab/3.jpg", feed="/m.csv"),
        facts(4, source="/copies/1.jpg"),
    ]
    made = [seen(origin, about, [number]) for number, about in enumerate(abouts, 1)]
    made[3] = replace(made[3], perceptual_hash=made[0].perceptual_hash, original_wh=(64, 48))
    for number, photo in enumerate(made, 1):
        photo.sightings[0] = replace(photo.sightings[0], thumbnail=b"pixels of %d" % number)
        Writer(database, origin).write([photo])
    catch_up(database)
    return made


def forget(database, what):
    forgetting.add_rules(database, what)
    erase_forgotten(database)
    catch_up(database)
    wait_for_the_disk(database)


def counted(database):
    catch_up(database)
    query = "SELECT codeword FROM histograms WHERE period = 'month' ORDER BY 1"
    found = [one for (one,) in database.rows(query)]
    assert [one for (one,) in database.rows("SELECT codeword FROM sightings ORDER BY 1")] == found
    return found


def on_disk(folder, content):
    return any(content in path.read_bytes() for path in folder.rglob("*.bin"))


@pytest.mark.parametrize(
    ("kind", "name", "left"),
    [
        ("photo", f"{1:032x}", [2, 3]),
        ("photographer", " BOB ", [1]),
        ("photographer", "ann lee", [2, 3]),
        ("source", "/a", [3, 4]),
        ("source", "/m.csv", [2, 4]),
        ("source", "/nothing", [1, 2, 3]),
    ],
)
def test_what_is_forgotten_leaves_the_views_and_a_replay_does_not_bring_it_back(
    database, origin, photos, kind, name, left
):
    writer, what = Writer(database, origin), Forgettable(kind, name)
    if kind == "photographer":
        what = forgetting.photographer_named(database, name, origin.salt)
    forget(database, what)
    assert counted(database) == left
    thumbnails = database.rows("SELECT jpeg FROM thumbnails ORDER BY 1")
    assert {int(one[-1]) for (one,) in thumbnails} - {4} == set(left) - {4}
    writer.write(photos)
    writer.write([replace(one, facts=replace(one.facts, offered_at=2**62)) for one in photos])
    assert counted(database) == left
    assert database.rows("SELECT jpeg FROM thumbnails ORDER BY 1") == thumbnails
    assert not database.rows("SELECT 1 FROM rejects WHERE source LIKE '%.jpg'")


def test_it_leaves_the_disk(tmp_path, store_settings, database, origin, photos):
    if store_settings.clickhouse_url and not (tmp_path / "engine").exists():
        pytest.skip("needs a ClickHouse server whose files can be read")
    database.run("OPTIMIZE TABLE thumbnail_rows FINAL")
    assert on_disk(tmp_path, b"pixels of 1")
    assert on_disk(tmp_path, b"Ann Lee")
    forget(database, Forgettable("photo", f"{1:032x}"))
    assert on_disk(tmp_path, b"pixels of 2")
    assert not on_disk(tmp_path, b"pixels of 1")
    assert not on_disk(tmp_path, b"Ann Lee")


def test_a_photographers_other_photos_stay_out_until_it_is_undone(database, origin, photos):
    forget(database, bob := forgetting.photographer_named(database, "Bob", origin.salt))
    new, unnamed = facts(5, 2**62, photographer="bob"), facts(2, 2**62)
    again = [seen(origin, new, [5]), seen(origin, unnamed, [2])]
    assert [one.reason for one in Writer(database, origin).write(again).ends] == [
        Reason.FORGOTTEN
    ] * 2
    assert forgetting.lift_rules(database, bob)
    Writer(database, origin).write(again)
    assert counted(database) == [1, 2, 5]
    assert not database.rows("SELECT * FROM rejects")


def test_a_batch_that_is_under_way_does_not_slip_through(database, origin):
    writer = Writer(database, origin)
    writer.add_cities = lambda _: forget(database, Forgettable("source", "/photos"))
    writer.write([seen(origin, facts(1), [1]), Reject("/photos/2.jpg", 1, Reason.NO_DATE, "")])
    for table in ("photos", "thumbnails", "rejects"):
        assert not database.rows(f"SELECT 1 FROM {table}")


def test_a_credit_that_two_share_is_not_enough(database, origin, photos):
    Writer(database, origin).write(
        [seen(origin, facts(5, photographer="Al", credit="Ann Lee"), [])]
    )
    with pytest.raises(UserError, match="2 photographers"):
        forgetting.photographer_named(database, "Ann Lee", origin.salt)


def test_retention_removes_old_street_photos_also_for_commands_that_are_not_told(
    store_settings, database, origin, photos
):
    now = datetime.now(UTC)
    fresh = seen(origin, facts(5, taken_at=now - timedelta(29)), [5])
    runway = seen(origin, facts(6, city=None, brand="Acme", season="2020 FW"), [])
    writer = Writer(database, origin)
    with open_store(store_settings.model_copy(update={"retention_days": 31})):
        pass
    writer.write([fresh, runway])
    Review(database, origin, Settings()).judge(now)
    assert {one.reason for one in writer.write(photos).ends} == {Reason.EXPIRED}
    assert counted(database) == [5]
    assert database.rows("SELECT (SELECT count() FROM photos), count() FROM thumbnails") == [(2, 1)]


def test_a_forgotten_photo_leaves_the_rejects(database, origin):
    rejects = [Reject(f"/{n}.jpg", 1, Reason.NO_PLACE, "", photo_id=f"{n:032x}") for n in (1, 2)]
    Writer(database, origin).write(rejects)
    forget(database, Forgettable("photo", f"{1:032x}"))
    assert database.rows("SELECT source FROM rejects") == [("/2.jpg",)]
