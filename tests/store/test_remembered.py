import pytest

from stylestream.aggregator.rollup import catch_up
from stylestream.aggregator.writer import Writer
from stylestream.settings import Settings
from stylestream.store.origin import settle_origin
from stylestream.store.remembered import DEFAULTS
from stylestream.store.schema import open_store
from stylestream.windows import Period
from tests.made_up import facts, seen


@pytest.mark.parametrize("name", sorted(DEFAULTS.keys() & Settings.model_fields.keys()))
def test_a_setting_tells_the_default_that_the_store_has(name):
    default = f"`{list(Period)[DEFAULTS[name]]}`" if name == "alert_period" else DEFAULTS[name]
    assert Settings.model_fields[name].description.endswith(f"a new store has {default}")


def test_the_views_take_their_threshold_from_the_defaults(monkeypatch):
    monkeypatch.setitem(DEFAULTS, "ftd_threshold", 0.6)
    with open_store(Settings(), create=True) as database:
        origin = settle_origin(database, None)
        before, after = facts(1, taken_at="2024-02-15"), facts(2)
        Writer(database, origin).write([seen(origin, before, [1]), seen(origin, after, [1, 2])])
        catch_up(database)
        assert database.rows("SELECT DISTINCT kind FROM ftd") == [("steady",)]
