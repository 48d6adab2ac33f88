import itertools
import json
import os
import signal
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from stylestream.aggregator.erasing import erase_forgotten
from stylestream.aggregator.forgetting import Forgettable, add_rules
from stylestream.aggregator.rollup import catch_up
from stylestream.aggregator.writer import Writer
from stylestream.errors import OutageError
from stylestream.ingest.bookmarks import Bookmarks
from stylestream.settings import Settings
from stylestream.store import backup
from stylestream.store.origin import settle_origin
from stylestream.store.schema import FORMAT, open_store
from tests.commands import records, stylestream
from tests.made_up import facts, seen
from tests.store.sample import fill, in_order, public_queries

CONTENTS = "stylestream-backup.json"
STALLED_RESTORE = """
import sys, time
from stylestream.cli import backing_up, main
backing_up.catch_up = lambda _: (print("loaded", flush=True), time.sleep(120))
main.main()
"""


def shown(database):
    queries = public_queries(database).items()
    return {view: in_order(map(json.loads, database.json_lines(sql))) for view, sql in queries}


def tables(database):
    """Every row in ClickHouse's own binary form. A restore rolls some days up anew."""
    names = backup._columns(database).keys() - {"rolled_day_rows"}
    every = "SELECT hex(formatRow('RowBinary', *)) FROM {table:Identifier} SETTINGS final = 1"
    return {name: sorted(database.rows(every, table=name)) for name in names}


def variables(settings):
    url = settings.clickhouse_url and settings.clickhouse_url.get_secret_value()
    return {"STYLESTREAM_CLICKHOUSE_URL": url} if url else {"STYLESTREAM_DATA": str(settings.data)}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Backed up by a second process, while this one holds the store."""
    folder = tmp_path_factory.mktemp("source")
    with open_store(Settings(data=folder / "data"), create=True) as database:
        fill(database)
        stylestream("backup", folder / "store.backup", "--data", folder / "data")
        return SimpleNamespace(
            file=folder / "store.backup", views=shown(database), tables=tables(database)
        )


def rewritten(path, change):
    """A copy of the backup, with `change` applied to its members."""
    with ZipFile(path) as old, ZipFile("changed.backup", "w") as new:
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return Path("changed.backup")


def with_contents(path, change):
    def of_members(members):
        change(contents := json.loads(members[CONTENTS]))
        return members | {CONTENTS: json.dumps(contents)}

    return rewritten(path, of_members)


def test_a_store_moves_to_any_other_and_back(source, store_settings):
    assert stat.S_IMODE(source.file.stat().st_mode) == 0o600
    output = stylestream("restore", source.file, env=variables(store_settings))
    assert f"{len(source.views['photos'])} photos with {len(source.views['sightings'])}" in output
    with open_store(store_settings) as database:
        assert shown(database) == source.views
        assert tables(database) == source.tables
    assert "not empty" in stylestream(
        "restore", source.file, env=variables(store_settings), status=1
    )
    stylestream("backup", "again.backup", env=variables(store_settings))
    stylestream("restore", "again.backup", "--data", "back")
    query = "SELECT count() AS n FROM thumbnails"
    assert records("sql", query, "--data", "back") == [{"n": len(source.views["thumbnails"])}]


def test_a_backup_during_ingest_and_forgetting_restores_to_a_consistent_store(stream, monkeypatch):
    database, origin, numbers = stream.database, stream.origin, itertools.count(1)
    writer, read = Writer(database, origin), backup._rows
    writer.write([seen(origin, facts(1000 + number), [1]) for number in range(40)])

    def busy_before_each_table(database, table):
        number, cities = next(numbers), ["Paris", "Tokyo", "London"]
        about = facts(number, city=cities[number % 3], taken_at=f"{1990 + number}-03-15T12:00")
        writer.write([seen(origin, about, [2, 3]), seen(origin, facts(2000 + number), [4])])
        if table in ("window_rows", "photo_rows", "setting_rows"):
            forgotten.append(facts(1000 + number).photo_id)
            add_rules(database, Forgettable("photo", forgotten[-1]))
            erase_forgotten(database)
        catch_up(database)
        return read(database, table)

    forgotten = []
    monkeypatch.setattr(backup, "_rows", busy_before_each_table)
    monkeypatch.setattr(backup, "_PART_BYTES", 2000)
    backup.back_up(database, Path("busy.backup"))
    database.close()
    stylestream("restore", "busy.backup", "--data", "new")

    with open_store(Settings(data="new")) as new:

        def rows(query):
            return sorted(new.rows(query))

        counted = rows("SELECT city, toYear(day), codeword, count() FROM sightings GROUP BY ALL")
        of_years = "SELECT city, toYear(window_start), codeword, sightings FROM histograms"
        assert rows(f"{of_years} WHERE period = 'year'") == counted
        assert {city for city, *_ in counted} == {
            city for (city,) in rows("SELECT city FROM cities")
        }
        outfits = rows("SELECT photo_id, person FROM sightings")
        assert rows("SELECT photo_id, person FROM thumbnails") == outfits
        assert len(outfits) > 40
        assert not {photo for photo, _ in outfits} & set(forgotten)
        again = [seen(origin, facts(int(one, 16), 2**62), [1]) for one in forgotten]
        assert Writer(new, settle_origin(new, None)).write(again).new == 0


def test_a_backup_that_fails_leaves_the_last_one(stream, monkeypatch):
    def failing(database, table):
        raise OutageError("ClickHouse is gone")

    Path("backups").mkdir()
    Path("backups/last").write_text("whole")
    monkeypatch.setattr(backup, "_rows", failing)
    with pytest.raises(OutageError):
        backup.back_up(stream.database, Path("backups/last"))
    assert [one.read_text() for one in Path("backups").iterdir()] == ["whole"]


def test_a_backup_needs_a_store_and_a_plain_file(stream):
    os.mkfifo("pipe")
    for path in ("pipe", ".", "absent/store.backup"):
        assert "name a file" in stylestream("backup", path, status=1)
    assert "no store" in stylestream("backup", "file", "--data", "absent", status=1)


def test_a_file_that_is_no_whole_backup_is_refused_before_a_store_is_made(source):
    def refusal(path):
        line = stylestream("restore", path, status=1)
        assert not Settings().data.exists()
        return line

    for content in (b"", b"path,city\n", source.file.read_bytes()[:-30]):
        Path("other").write_bytes(content)
        assert "no StyleStream backup" in refusal("other")
    for lost in (CONTENTS, "photo_rows/0.msgpack"):
        lacking = rewritten(source.file, lambda it, lost=lost: {n: it[n] for n in it if n != lost})
        assert "no StyleStream backup" in refusal(lacking)
    newer = with_contents(source.file, lambda it: it.update(format=FORMAT + 1, tables=None))
    assert "newer StyleStream" in refusal(newer)
    assert "No such file" in refusal("absent")


def test_a_failed_restore_leaves_an_empty_store_that_takes_the_next(source):
    content = bytearray(source.file.read_bytes())
    content[content.index(b"thumbnail_rows/0.msgpack") + 200] ^= 1
    Path("damaged").write_bytes(content)
    assert "damaged" in stylestream("restore", "damaged", status=1)
    other = with_contents(source.file, lambda it: it["tables"]["photo_rows"]["columns"].pop())
    assert "tables differ" in stylestream("restore", other, status=1)
    assert records("sql", "SELECT photo_id FROM photos") == []
    stylestream("restore", source.file)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_an_interrupted_restore_does_not_pass_for_a_store(source, ending):
    command = [sys.executable, "-c", STALLED_RESTORE, "restore", source.file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"loaded\n"
            assert "has not ended" in stylestream("status", status=1)
        finally:
            process.send_signal(ending)
    assert process.returncode
    if ending == signal.SIGKILL:
        assert "has not ended" in stylestream("status", status=1)
    else:
        assert records("sql", "SELECT photo_id FROM photos") == []


def test_bookmarks_from_after_the_backup_do_not_hide_photos(source):
    with closing(Bookmarks(Settings().data)) as bookmarks:
        bookmarks.put("later.jpg", b"stamp")
        bookmarks.settle({})
        assert bookmarks.get("later.jpg")
        stylestream("restore", source.file)
        assert not bookmarks.get("later.jpg")


def test_new_tables_are_found_and_a_users_own_are_not_restored(stream):
    stream.database.run("CREATE TABLE notes ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
    stylestream("backup", "store.backup")
    with ZipFile("store.backup") as archive:
        assert archive.read("notes/0.msgpack") == b"\x01"
    stylestream("restore", "store.backup", "--data", "new")
