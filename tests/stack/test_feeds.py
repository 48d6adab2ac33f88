"""Sources, push and forgetting, through `produce` and the workers."""

import re
import signal

import urllib3

from stylestream.errors import Reason
from stylestream.events import Reject
from stylestream.kafka.messages import reject_message
from tests.commands import serving, start, wait_until
from tests.ingest.sources.live_services import Commons, Flickr
from tests.ingest.sources.test_archives import pack, sidecar
from tests.ingest.sources.test_folders import dated
from tests.made_up import jpeg


def cities(cluster):
    cluster.views()
    return [one["city"] for one in cluster.records("sql", "SELECT city FROM photos ORDER BY 1")]


def test_a_push_is_on_kafka_when_it_is_confirmed_and_429_says_that_workers_are_behind(
    cluster, tmp_path
):
    env = cluster.variables | {"STYLESTREAM_PUSH_TOKEN": "secret", "STYLESTREAM_MAX_BACKLOG": "2"}
    (tmp_path / "in").mkdir()
    with start("produce", "in", "--listen", 0, "--city", "Tokyo", env=env) as process:
        try:
            url = re.search(
                r"http://\S+/photos", next(one for one in process.stderr if "Taking" in one)
            )[0]

            def push(seed):
                options = {"body": jpeg(seed), "headers": {"Authorization": "Bearer secret"}}
                return urllib3.request(
                    "POST", f"{url}?date=2024-03-15", retries=False, **options
                ).status

            assert (push(1), cluster.lag("vision")) == (202, 1)
            dated(tmp_path / "in" / "a.jpg")
            wait_until(lambda: cluster.lag("vision") == 2, 30)
            wait_until(lambda: push(1) == 429, 30)
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    cluster.start("store")
    with serving("serve", env=cluster.variables) as url:
        assert urllib3.request("GET", f"{url}/api/status").json()["rows"][0]["vision_lag"] >= 2
        cluster.start("vision")
        assert cities(cluster) == ["Tokyo", "Tokyo"]
        assert urllib3.request("GET", f"{url}/api/places").json()["rows"][0]["photos"] == 2


def test_sources_are_produced_retried_and_forgotten_for_good(cluster, tmp_path):
    pack(tmp_path / "t.tgz", {"a.jpg": jpeg(1), "a.jpg.json": sidecar(1)})
    (tmp_path / "private").mkdir()
    for seed, name in enumerate(("b.jpg", "private/c.jpg")):
        dated(tmp_path / name, seed)
    spot = {"lat": 51.5, "lon": -0.12, "uploaded": 1_500_000_000}
    with (
        Flickr([{"id": 1, **spot}]).running() as flickr,
        Commons([{"id": 2, **spot}]).running() as commons,
    ):
        cluster.variables |= {
            "STYLESTREAM_FLICKR_URL": flickr,
            "STYLESTREAM_COMMONS_URL": commons,
            "STYLESTREAM_FLICKR_KEY": "key",
            "STYLESTREAM_CONTACT": "tester@example.org",
            "STYLESTREAM_PRIVATE_NETWORKS": "127.0.0.1/32",
        }
        assert "2 sent" in cluster.command("produce", "t.tgz", "b.jpg", "flickr:London")
        assert "1 sent" in cluster.command("produce", "commons:London", "--limit", 1)
        forged = Reject(f"{tmp_path}/private/c.jpg", 1, Reason.NO_PLACE, "", f"{tmp_path}/private")
        cluster.send(reject_message(forged))
        store, _ = cluster.start("store", "vision")
        assert cities(cluster) == ["London", "London", "Paris"]
        assert "1 sent" in cluster.command("rejects", "--retry", "--city", "Seoul")
    assert cities(cluster) == ["London", "London", "Paris", "Seoul"]

    assert "1 photos" in cluster.command("forget", "--photographer", "1@N00")
    assert "1 photos" in cluster.command("forget", "--source", "t.tgz")
    store.stop()
    cluster.command("replay", "sightings")
    cluster.start("store")
    assert cities(cluster) == ["London", "Seoul"]
