"""The two roles, with a list in place of Kafka."""

from threading import Event
from types import SimpleNamespace

import pytest

from stylestream.events import Photo
from stylestream.kafka import messages as wire
from stylestream.runtimes.cluster.bad_messages import Triage
from stylestream.runtimes.cluster.store import Store
from stylestream.runtimes.cluster.vision import Vision
from tests.made_up import facts, jpeg, seen


@pytest.mark.parametrize("reader", ["read_photo", "read_sightings"])
def test_a_message_stays_listed_until_its_replay_is_understood(stream, monkeypatch, reader):
    database, origin, waiting, dead_letters = stream.database, stream.origin, [], []
    sender = SimpleNamespace(send_all=waiting.extend)
    vision = Vision(None, None, sender, Triage(9), Event())
    vision._see = lambda photos: [seen(origin, photo.facts, [1]) for photo in photos]
    store = Store(database, origin, sender, Triage(9), Event(), reject_other_heads=False)

    def reasons_after(message):
        waiting.append(message)
        while waiting:
            sent = waiting.pop(0)
            arrived = wire.Incoming(sent.topic, sent.value, sent.headers, 1_700_000_000_000, 5)
            dead_letters.extend([arrived] if sent.topic == "rejects" else [])
            (vision if sent.topic == "photos" else store).handle([arrived])
        return database.rows("SELECT reason FROM rejects")

    photo = wire.photo_message(Photo(facts(1), jpeg(1), (64, 48), bytes(32), False))
    with monkeypatch.context() as bad_release:
        bad_release.setattr(wire, reader, lambda message: 1 / 0)
        assert reasons_after(photo) == [("internal_error",)]
        assert reasons_after(wire.replay_of(dead_letters[-1])) == [("internal_error",)]
    assert reasons_after(wire.replay_of(dead_letters[-1])) == []
    store.handle(dead_letters)
    assert database.rows("SELECT count(), (SELECT count() FROM rejects) FROM photos") == [(1, 0)]
