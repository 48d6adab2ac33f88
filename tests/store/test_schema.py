from dataclasses import replace

import pytest

from stylestream.codebook.codewords import CODEBOOK_FILE
from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store.origin import Origin, settle_origin
from stylestream.store.schema import FORMAT, open_store
from stylestream.vision.heads import HEADS_FILE
from stylestream.vision.weights import SHIPPED


def test_a_folder_from_a_newer_version_is_refused_untouched(tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    with open_store(Settings(data=tmp_path), create=True):
        (tmp_path / f"format-{FORMAT + 1}").touch()
    before = files()
    with pytest.raises(UserError, match="newer StyleStream"), open_store(Settings(data=tmp_path)):
        pass
    assert files() == before


def test_a_database_from_a_newer_version_is_refused(store_settings):
    with open_store(store_settings, create=True) as database:
        database.insert("migrations", [(FORMAT + 1,)])
        with pytest.raises(UserError, match="newer StyleStream"), open_store(store_settings):
            pass
        database.run("TRUNCATE TABLE migrations")


def test_a_migration_that_was_cut_short_runs_again(store_settings, database, origin):
    database.run("TRUNCATE TABLE migrations")
    database.run("DROP VIEW ftd")
    with open_store(store_settings) as again:
        assert again.rows("SELECT count() FROM ftd") == [(0,)]
        assert settle_origin(again, None).salt == origin.salt


def test_a_store_keeps_the_heads_that_it_was_filled_with(tmp_path, database):
    shipped = Origin.from_folder(None)
    older = replace(shipped.heads, gate=shipped.heads.gate * 2)
    (tmp_path / HEADS_FILE).write_bytes(older.to_bytes())
    (tmp_path / CODEBOOK_FILE).write_bytes(shipped.codebook.to_bytes())
    settle_origin(database, tmp_path)
    assert settle_origin(database, None).heads.fingerprint == older.fingerprint
    with pytest.raises(UserError, match="other heads"):
        settle_origin(database, SHIPPED)
