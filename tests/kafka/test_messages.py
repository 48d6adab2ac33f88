import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from stylestream.aggregator import rows
from stylestream.errors import Reason, UnusableError
from stylestream.events import MAX_TEXT, Photo, Reject
from stylestream.ingest.admit import fitted
from stylestream.kafka import messages as wire
from stylestream.store.codebooks import Live
from stylestream.store.origin import Origin
from tests.made_up import facts, seen

ORIGIN = Origin.from_folder(None)
(SIGHTINGS,) = wire.sightings_messages([seen(ORIGIN, facts(1), [3])])


def arrived(value, topic="photos", headers=None):
    return wire.Incoming(topic, value, headers or {}, 1_700_000_000_000, 5)


def test_the_worst_photo_fits_a_default_broker():
    noise = np.random.default_rng(0).integers(0, 2, (1024, 1024, 3), np.uint8) * 255
    longest = dict.fromkeys(["source", "photographer", "licence", "brand"], "🧥" * MAX_TEXT)
    photo = Photo(facts(1, **longest), fitted(Image.fromarray(noise)), (1, 1), bytes(32), False)
    message = wire.photo_message(photo)
    assert len(message.value) <= wire.MAX_BYTES
    assert wire.read_photo(arrived(message.value)) == photo


def test_many_sightings_are_split_in_order():
    photos = [seen(ORIGIN, facts(number), [3] * 20) for number in range(400)]
    messages = list(wire.sightings_messages(photos))
    assert len(messages) > 1
    assert [one for part in messages for one in wire.read_sightings(arrived(part.value))] == photos


@given(st.integers(0, len(SIGHTINGS.value) - 1), st.binary(min_size=1, max_size=3))
def test_a_damaged_message_is_refused_or_can_be_stored(at, damage):
    value = SIGHTINGS.value[:at] + damage + SIGHTINGS.value[at + len(damage) :]
    try:
        photos = wire.read_sightings(arrived(value))
    except UnusableError as error:
        assert error.reason == Reason.BAD_MESSAGE  # noqa: PT017
    else:
        assert all(rows.filing_of(photo.facts, b"").shelf.city for photo in photos)
        assert len(rows.contents_of(photos, ORIGIN.heads, Live(*[ORIGIN.codebook] * 2))) == len(
            photos
        )


@pytest.mark.parametrize("timezone", ["Mars/Olympus", "../../etc/hostname", "", "Europe", "a\0b"])
def test_an_unknown_time_zone_is_refused(timezone):
    message = msgspec.msgpack.decode(SIGHTINGS.value)
    message["photos"][0]["facts"]["city"]["timezone"] = timezone
    with pytest.raises(UnusableError):
        wire.read_sightings(arrived(msgspec.msgpack.encode(message)))


def test_a_replayed_message_keeps_its_time_of_offer():
    cause = arrived(b"{}")
    reject = Reject("source", cause.offered_at, Reason.GONE, "")
    dead = wire.reject_message(reject, cause)
    again = wire.replay_of(arrived(dead.value, "rejects", dead.headers))
    later = arrived(again.value, again.topic, again.headers)._replace(timestamp_ms=2 * 10**12)
    assert (later.topic, later.value, later.offered_at) == ("photos", b"{}", cause.offered_at)
    assert wire.replay_of(arrived(wire.reject_message(reject).value, "rejects")) is None
