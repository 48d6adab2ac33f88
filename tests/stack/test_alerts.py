import json
from datetime import UTC, datetime

import numpy as np
from confluent_kafka import TopicPartition

from stylestream.kafka.messages import sightings_messages
from stylestream.store.origin import Origin
from tests.commands import wait_until
from tests.made_up import facts, seen
from tests.stack.cluster import metric, page


def test_a_rise_on_the_sightings_topic_comes_out_on_the_alerts_topic(cluster):
    origin, random, now, photos = (
        Origin.from_folder(None),
        np.random.default_rng(0),
        datetime.now(UTC),
        [],
    )
    for ago in range(1, 6):
        year, month = divmod(now.year * 12 + now.month - 1 - ago, 12)
        for codeword in [*random.integers(0, 30, 300), *[7] * 45 * (ago == 1)]:
            taken_at = datetime(year, month + 1, random.integers(1, 29), 12, tzinfo=UTC)
            photos.append(seen(origin, facts(len(photos), taken_at=taken_at), [codeword]))
    cluster.send(*sightings_messages(photos))
    _, alerts = cluster.start("store", "alerts")
    reader = cluster.broker.consumer("replay")
    reader.assign([TopicPartition(cluster.broker.named("alerts"), 0, 0)])
    message = wait_until(lambda: reader.poll(1))
    notification = json.loads(message.value())
    assert notification["groupKey"] == message.key().decode()
    assert notification["commonLabels"]["codeword"] == "7"
    wait_until(lambda: metric(alerts, "stylestream_alerts_total") >= 1)  # counted after sending
    assert page(alerts, "/health").status == 200
    alerts.stop()
    assert alerts.process.returncode == 0
