import pytest

from stylestream.errors import UserError
from stylestream.settings import Settings
from stylestream.store import schema, server
from stylestream.store.schema import open_store
from tests.servers import clickhouse_front


def test_a_server_that_is_too_old_is_refused_by_its_version(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "_OLDEST", "99.10")
    with clickhouse_front(tmp_path / "engine") as port:
        settings = Settings(clickhouse_url=f"http://127.0.0.1:{port}/new")
        with pytest.raises(UserError, match=r"needs 99\.10"), open_store(settings, create=True):
            pass


@pytest.mark.parametrize(("since", "tuned"), [((1, 1), True), ((99, 1), False)])
def test_projections_are_tuned_only_where_the_engine_can(monkeypatch, since, tuned):
    monkeypatch.setattr(schema, "_TUNES_PROJECTIONS", since)
    with open_store(Settings(), create=True) as database:
        table = database.run("SHOW CREATE TABLE photo_rows")
    assert b"PROJECTION by_id" in table
    assert (b"WITH SETTINGS" in table) == tuned
