import shutil
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from stylestream.aggregator.rollup import catch_up
from stylestream.alerter.judge import Judge
from tests.analysis.worlds import new_world
from tests.commands import serving
from tests.made_up import facts, seen
from tests.web.hostile import HOSTILE


@pytest.fixture(scope="session")
def site(worlds, tmp_path_factory):
    """The planted world with its alerts, and with markup wherever a feed could put it."""
    folder = shutil.copytree(
        worlds / "planted", tmp_path_factory.mktemp("site") / "data", symlinks=True
    )
    with new_world(folder) as world:
        world.skip_numbers(10**6)
        said = {"credit": HOSTILE, "licence": HOSTILE, "page": "javascript:alert(1)"}
        world.runway(HOSTILE, "2020 FW", world.mixes(sporty=90), **said)
        world.write([seen(world.origin, facts(10**7, city="Seoul", taken_at="2023-05-01"), [1])])
        catch_up(world.store.database)
        Judge(world.store.database, world.origin.heads).run(datetime(2022, 11, 5, tzinfo=UTC))
    with serving("serve", "--data", folder) as url:
        yield SimpleNamespace(url=url, folder=folder)
