"""One real Kafka and one real Triton serve all tests. Each test has its own topics and store."""

import shutil
import sys
import uuid
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from infra.stack.kafka import kafka
from infra.stack.processes import free_port
from infra.stack.triton import triton
from tests.commands import some_of_the_photos, stylestream, views_of
from tests.stack.cluster import Cluster

PHOTOS = 48


@pytest.fixture(scope="session")
def can_run():
    if not (shutil.which("java") and shutil.which("mvn")):
        pytest.skip("Kafka needs Java and Maven")
    if sys.platform != "linux" or sys.version_info >= (3, 13):
        pytest.skip("Triton's wheel needs Linux and Python 3.11 or 3.12")


@pytest.fixture(scope="session")
def servers(can_run, tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("servers"), (free_port(), free_port())
    with kafka(folder, ports[0]) as broker, triton(folder, ports[1]) as models:
        yield SimpleNamespace(
            kafka=broker.wait_until_ready(),
            triton=models.wait_until_ready(),
            variables={
                "STYLESTREAM_KAFKA": f"127.0.0.1:{ports[0]}",
                "STYLESTREAM_TRITON_URL": f"grpc://127.0.0.1:{ports[1]}",
            },
        )


@pytest.fixture(scope="session")
def clean(data, tmp_path_factory):
    """An embedded run, with the models in its process."""
    folder = tmp_path_factory.mktemp("clean")
    manifest = some_of_the_photos(data, folder / "manifest.csv", PHOTOS)
    stylestream("run", manifest, "--data", folder / "data")
    return SimpleNamespace(manifest=manifest, views=views_of(folder / "data"), count=PHOTOS)


@pytest.fixture
def cluster(servers, tmp_path):
    for server in (servers.kafka, servers.triton):
        if server.process.poll() is not None:  # a test failed while it was down
            server.start().wait_until_ready()
    own = {
        "STYLESTREAM_KAFKA_PREFIX": uuid.uuid4().hex,
        "STYLESTREAM_DATA": str(tmp_path / "data"),
        "STYLESTREAM_KAFKA_PARTITIONS": "4",
        "STYLESTREAM_KAFKA_SESSION_SECONDS": "6",
        # Small batches leave more moments at which a fault can strike.
        "STYLESTREAM_TRITON_BATCH": "2",
        "STYLESTREAM_TRITON_REQUESTS": "2",
    }
    with ExitStack() as running:
        yield Cluster(tmp_path, servers.variables | own, running)
    for log in sorted(tmp_path.glob("*.log")):
        print(f"--- {log.name}\n{log.read_text()[-4000:]}")
