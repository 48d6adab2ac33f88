"""Each fault strikes in mid-stream, with two vision workers, and the views must not show it."""

import signal
import time

import pytest

from infra.stack.processes import free_port
from tests.commands import start, wait_until
from tests.servers import clickhouse_front
from tests.stack.cluster import metric, page


@pytest.fixture
def streaming(cluster, clean):
    def begin():
        store, first, second = cluster.start("store", "vision", "vision")
        cluster.command("produce", clean.manifest)
        cluster.wait_for_some(first)
        return store, first, second

    return begin


def assert_unharmed(cluster, clean):
    assert cluster.views() == clean.views
    assert cluster.records("rejects") == []


def test_kill_9_of_a_vision_worker(cluster, clean, streaming):
    _, first, _ = streaming()
    first.kill()
    assert_unharmed(cluster, clean)


def test_kill_9_of_the_store_worker(cluster, clean, streaming):
    store, *_ = streaming()
    wait_until(lambda: metric(store, "stylestream_photos_total"))
    store.kill()
    cluster.start("store")
    assert_unharmed(cluster, clean)


def test_kill_9_of_triton(cluster, clean, streaming, servers):
    _, first, _ = streaming()
    servers.triton.kill()
    wait_until(lambda: "Trying again" in first.log.read_text())
    servers.triton.start().wait_until_ready()
    assert_unharmed(cluster, clean)


def test_kill_9_of_kafka(cluster, clean, streaming, servers):
    workers = streaming()
    servers.kafka.kill()
    time.sleep(3)
    servers.kafka.start().wait_until_ready()
    assert_unharmed(cluster, clean)
    assert [one.process.poll() for one in workers] == [None] * 3
    lag = f'stylestream_lag_messages{{topic="{cluster.broker.named("photos")}"}}'
    wait_until(lambda: metric(workers[1], lag) == 0)


def test_kill_9_of_the_producer(cluster, clean):
    _, first, _ = cluster.start("store", "vision", "vision")
    held_back = cluster.variables | {"STYLESTREAM_MAX_BACKLOG": "8"}
    with start("produce", clean.manifest, env=held_back) as producer:
        wait_until(lambda: metric(first, "stylestream_photos_total") >= 6)
        assert cluster.lag("vision") <= 8
        assert producer.poll() is None
        producer.kill()
    sent, before = map(int, cluster.command("produce", clean.manifest).split()[5:8:2])
    assert (sent + before, sent > 0, before > 0) == (clean.count, True, True)
    assert_unharmed(cluster, clean)


def test_a_worker_joins_and_one_leaves(cluster, clean):
    _, first, _ = cluster.start("store", "vision", "vision")
    for _ in range(3):  # enough work to outlast a worker's start
        cluster.command("produce", clean.manifest, "--again")
    cluster.start("vision")
    cluster.wait_for_some(first)
    first.stop()
    assert first.process.returncode == 0
    assert_unharmed(cluster, clean)


def test_replaying_the_topics_from_the_start(cluster, clean, streaming):
    workers = streaming()
    assert "stop the vision workers" in cluster.command("replay", "photos", status=1)
    for worker in workers:
        worker.stop()
    assert f"{clean.count} messages" in cluster.command("replay", "photos")
    cluster.command("replay", "sightings")
    assert cluster.lag("vision") == clean.count
    cluster.start("store", "vision", "vision")
    assert_unharmed(cluster, clean)


def test_a_second_store_worker_on_an_embedded_store(cluster, clean, streaming):
    store, *_ = streaming()
    cluster.start("store")
    store.kill()  # it held the store
    assert_unharmed(cluster, clean)


def test_a_frozen_store_worker_wakes_after_another_took_over(cluster, clean, streaming, tmp_path):
    with clickhouse_front(tmp_path / "server") as port:
        cluster.variables["STYLESTREAM_CLICKHOUSE_URL"] = f"http://127.0.0.1:{port}"
        frozen, *_ = streaming()
        wait_until(lambda: metric(frozen, "stylestream_photos_total"))
        frozen.send(signal.SIGSTOP)
        (second,) = cluster.start("store")
        assert_unharmed(cluster, clean)
        frozen.send(signal.SIGCONT)
        wait_until(lambda: frozen.log.read_text().count("Working on") > 1)
        second.stop()
        frozen.stop()
        assert frozen.process.returncode == 0
        assert_unharmed(cluster, clean)


def test_an_outage_of_clickhouse_is_waited_out_and_fails_the_health_check(cluster, clean, tmp_path):
    port = free_port()
    cluster.variables["STYLESTREAM_CLICKHOUSE_URL"] = f"http://me:hush@127.0.0.1:{port}"
    with clickhouse_front(tmp_path / "server", port):
        store, *_ = cluster.start("store", "vision", "vision", stall_seconds=4)
        wait_until(lambda: page(store, "/health").status == 200)
    cluster.command("produce", clean.manifest)
    wait_until(lambda: page(store, "/health").status == 503)
    assert "Trying again" in store.log.read_text()
    assert "hush" not in store.log.read_text()
    with clickhouse_front(tmp_path / "server", port):
        assert_unharmed(cluster, clean)
        wait_until(lambda: page(store, "/health").status == 200)
        store.stop()
