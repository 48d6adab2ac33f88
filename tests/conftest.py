import os
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from stylestream.settings import Settings
from stylestream.store.origin import settle_origin
from stylestream.store.schema import open_store
from tests.analysis.worlds import control, plant
from tests.servers import clickhouse_front
from tests.streams import Stream

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

DATA = Path(os.environ.pop("STYLESTREAM_TEST_DATA", "") or "no-test-data").resolve()
CLICKHOUSE_URL = os.environ.pop("STYLESTREAM_TEST_CLICKHOUSE_URL", "")
_MAY_SKIP_IN_CI = ("needs a GPU", "needs a ClickHouse server", "needs a mount namespace")
_MODEL_VARIABLES = {f"STYLESTREAM_{name}" for name in ("CACHE", "DETECTOR", "TRUNK")}

# A developer's own servers and folders must never be touched by a test.
for variable in [name for name in os.environ if name.upper().startswith("STYLESTREAM_")]:
    if variable not in _MODEL_VARIABLES:
        del os.environ[variable]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail where a test would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    unexpected = report.skipped and not any(why in str(report.longrepr) for why in _MAY_SKIP_IN_CI)
    if unexpected and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def own_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data():
    if not (DATA / "photos").is_dir():
        pytest.skip("needs real photos: set STYLESTREAM_TEST_DATA")
    return DATA


@pytest.fixture(params=["embedded", "http", "server"])
def store_settings(request, tmp_path):
    """An empty store by each route. `http` is the server's driver, on an HTTP front to chDB."""
    name = f"test_{uuid.uuid4().hex}"
    if request.param == "embedded":
        yield Settings(data=tmp_path / "data")
    elif request.param == "http":
        with clickhouse_front(tmp_path / "engine") as port:
            yield Settings(clickhouse_url=f"http://127.0.0.1:{port}/{name}")
    elif not CLICKHOUSE_URL:
        pytest.skip("needs a ClickHouse server: set STYLESTREAM_TEST_CLICKHOUSE_URL")
    else:
        on_server = Settings(clickhouse_url=f"{CLICKHOUSE_URL.rstrip('/')}/{name}")
        yield on_server
        with open_store(on_server, create=True) as database:
            database.run(f"DROP DATABASE {name}")


@pytest.fixture
def database(store_settings):
    with open_store(store_settings, create=True) as opened:
        yield opened


@pytest.fixture
def origin(database):
    return settle_origin(database, None)


@pytest.fixture
def stream(own_working_folder):
    """On the embedded store alone, in the default data folder."""
    with open_store(Settings(), create=True) as opened:
        yield Stream(opened, settle_origin(opened, None))


@pytest.fixture(scope="session")
def worlds(tmp_path_factory):
    """The folders of two stores: `planted` and `control`."""
    folder = tmp_path_factory.mktemp("worlds")
    plant(folder / "planted")
    control(folder / "control")
    return folder
