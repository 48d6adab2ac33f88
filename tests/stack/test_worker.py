"""The Faust agent on a real broker, with roles that misbehave."""

import threading
import time
from dataclasses import dataclass, field

import pytest

from stylestream.errors import UserError
from stylestream.events import Photo
from stylestream.ingest.admit import Admission
from stylestream.kafka.messages import Outgoing, photo_message
from stylestream.kafka.sender import Sender
from stylestream.runtimes.cluster.bad_messages import Triage
from stylestream.runtimes.cluster.health import Health
from stylestream.runtimes.cluster.roles import Batching
from stylestream.runtimes.cluster.vision import Vision
from stylestream.runtimes.cluster.worker import work
from stylestream.triton.client import TritonModels
from tests.made_up import facts


@dataclass
class FailsSlowlyOnTheFirst:
    group = "store"
    batching = Batching(messages=1, within_seconds=0.1, at_once=4)
    finished: list = field(default_factory=list)

    def handle(self, messages):
        if messages[0].offset == 0:
            time.sleep(3)  # several commits pass
            raise RuntimeError("not durable")
        self.finished += messages

    def between_batches(self, assigned):
        pass


def test_no_offset_passes_a_batch_that_failed(cluster):
    cluster.send(*[Outgoing("sightings", b"x")] * 10)
    role = FailsSlowlyOnTheFirst()
    with pytest.raises(RuntimeError, match="not durable"):
        work(cluster.broker, role, Health(60), threading.Event())
    assert role.finished
    assert cluster.lag("store") == 10


def test_a_flood_of_unexpected_errors_halts_and_leaves_the_topic(cluster, monkeypatch):
    photos = [Photo(facts(n), b"jpeg", (1, 1), bytes(32), False) for n in range(100)]
    cluster.send(*map(photo_message, photos))
    stop = threading.Event()
    models = TritonModels(cluster.settings, stop, None)
    monkeypatch.setattr(models, "detect", lambda pictures: 1 / 0)
    with Sender(cluster.broker) as sender:
        role = Vision(models, Admission(cluster.settings), sender, Triage(20), stop)
        with pytest.raises(UserError, match="halted"):
            work(cluster.broker, role, Health(60), stop)
    assert cluster.lag("vision") >= 80
