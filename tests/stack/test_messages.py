"""What goes in, good or bad, and where it ends."""

import csv
import json
from collections import Counter
from dataclasses import replace as replace_field
from pathlib import Path

import msgspec
from confluent_kafka import Producer
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource
from msgspec.structs import replace

from stylestream.codebook.codewords import CODEBOOK_FILE
from stylestream.events import Photo
from stylestream.kafka.messages import Outgoing, photo_message
from stylestream.store.origin import Origin
from stylestream.vision.heads import HEADS_FILE
from stylestream.vision.pictures import to_jpeg
from tests.commands import wait_until
from tests.made_up import blotches, facts
from tests.servers import website
from tests.stack.cluster import metric, page


def test_the_cluster_gives_the_views_of_an_embedded_run(cluster, clean):
    assert f"{clean.count} sent, 0 sent before" in cluster.command("produce", clean.manifest)
    assert cluster.records("status") == [
        {"vision_lag": clean.count, "store_lag": 0, "expired_unread": 0}
    ]
    store, vision = cluster.start("store", "vision")
    assert cluster.views() == clean.views
    assert f"0 sent, {clean.count} sent before" in cluster.command("produce", clean.manifest)
    for worker in (store, vision):
        assert metric(worker, "stylestream_photos_total") == clean.count
        assert page(worker, "/health").status == 200
        assert all("level" in json.loads(line) for line in worker.log.read_text().splitlines())
    topic = ConfigResource("topic", cluster.broker.named("photos"))
    config = cluster.broker.admin.describe_configs([topic])[topic].result()
    assert config["retention.ms"].value == str(24 * 3600 * 1000)


def test_an_embedded_run_can_call_triton(cluster, clean):
    cluster.variables["STYLESTREAM_DETECTOR"] = "no/such-model"
    cluster.command("run", clean.manifest)
    assert cluster.views() == clean.views


def send_oversized(cluster):
    """As a producer may, where an operator has raised the topic's limit."""
    name, limit = cluster.broker.named("photos"), 4_000_000
    entry = ConfigEntry(
        "max.message.bytes", str(limit), incremental_operation=AlterConfigOpType.SET
    )
    topic = ConfigResource("topic", name, incremental_configs=[entry])
    cluster.broker.admin.incremental_alter_configs([topic])[topic].result()
    producer = Producer(cluster.broker.client_options() | {"message.max.bytes": limit})
    producer.produce(name, None)
    errors = []

    def delivered():
        producer.produce(name, b"x" * 3_000_000, on_delivery=lambda error, _: errors.append(error))
        producer.flush()
        return not errors[-1]

    wait_until(delivered)


def test_garbage_and_oversized_messages_among_good_ones(cluster, clean):
    _, first, _ = cluster.start("store", "vision", "vision")
    cluster.command("produce", clean.manifest)
    cluster.wait_for_some(first)
    good = Photo(facts(1), to_jpeg(blotches(1)), (320, 240), bytes(32), False)
    cluster.send(
        Outgoing("photos", b"\xc1 garbage"),
        Outgoing("photos", b'{"version": 2, "url": "x"}'),
        Outgoing("photos", b'{"version": 1, "url": "file:///photo.jpg"}'),
        photo_message(replace(good, facts=facts(2), jpeg=good.jpeg[:900])),
        photo_message(replace(good, facts=facts(3), jpeg=b"")),
        photo_message(replace(good, facts=facts(4), jpeg=to_jpeg(blotches(1, (2100, 20))))),
        Outgoing("sightings", msgspec.msgpack.encode({"version": 1, "photos": [7]})),
        Outgoing("rejects", b"not JSON"),
    )
    send_oversized(cluster)
    cluster.command("produce", clean.manifest, "--again")
    expected = {"bad_message": 5, "forbidden_url": 1, "unreadable": 3, "too_large": 1}
    assert cluster.views() == clean.views
    assert Counter(row["reason"] for row in cluster.records("rejects")) == expected

    assert "7 messages sent back" in cluster.command("replay", "rejects")
    assert cluster.views() == clean.views
    assert Counter(row["reason"] for row in cluster.records("rejects")) == expected


def test_json_events_are_fetched_and_a_rejected_one_can_be_replayed(cluster, clean):
    rows = list(csv.DictReader(clean.manifest.read_text().splitlines()))
    pages = {f"/{number}": Path(row.pop("path")).read_bytes() for number, row in enumerate(rows)}
    late = {"/0": pages.pop("/0")}
    with website(pages) as site:
        events = [{"version": 1, "url": f"{site}/{n}", **row} for n, row in enumerate(rows)]
        cluster.send(*(Outgoing("photos", json.dumps(event).encode()) for event in events))
        cluster.start("store", "vision", private_networks="127.0.0.1/32")
        cluster.views()
        (reject,) = cluster.records("rejects")
        assert (reject["source"], reject["reason"]) == (f"{site}/0", "gone")
        pages |= late
        cluster.command("replay", "rejects")
        views = cluster.views()
    assert cluster.records("rejects") == []
    but_the_sources = [row for row in clean.views if row[0] != "photos"]
    assert [row for row in views if row[0] != "photos"] == but_the_sources


def test_sightings_of_other_heads_halt_the_store_worker(cluster, clean, tmp_path):
    shipped = Origin.from_folder(None)
    other = replace_field(shipped.heads, gate=shipped.heads.gate * 2)
    (tmp_path / HEADS_FILE).write_bytes(other.to_bytes())
    (tmp_path / CODEBOOK_FILE).write_bytes(shipped.codebook.to_bytes())
    (store,) = cluster.start("store", heads=tmp_path)
    cluster.start("vision")
    cluster.command("produce", clean.manifest)
    assert store.process.wait(120) == 1
    assert "stylestream repository" in store.log.read_text()
    assert other.fingerprint in cluster.command("repository", "models")
    cluster.start("store", flags=["--reject-other-heads"])
    assert cluster.views() == []
    assert len(cluster.records("rejects", "--reason", "other_heads")) == clean.count
