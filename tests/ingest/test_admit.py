import io
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from stylestream.demo.drawing import Look, draw_street
from stylestream.errors import Reason
from stylestream.ingest.admit import Admission
from stylestream.ingest.offers import Offer
from stylestream.places.sphere import Position
from stylestream.settings import Settings
from tests.made_up import blotches

NOON = datetime(2024, 7, 1, 12)
admit = Admission(Settings()).admit


def offered(path, **said):
    return Admission(Settings()).identify(Offer(path, str(path), **said))


@pytest.fixture
def path(tmp_path):
    blotches(1).save(tmp_path / "photo.jpg", comment="secret")
    return tmp_path / "photo.jpg"


def test_a_time_without_a_zone_is_the_citys(path):
    facts = offered(path, position=Position(35.6, 139.7), taken_at=NOON).facts
    assert (facts.city.name, facts.taken_at) == ("Tokyo", datetime(2024, 7, 1, 3, tzinfo=UTC))


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ({"taken_at": NOON}, Reason.NO_PLACE),
        ({"city": "Paris"}, Reason.NO_DATE),
        ({"position": Position(-40, -130), "taken_at": NOON}, Reason.NO_CITY),
    ],
)
def test_what_lacks_a_place_or_a_date_is_rejected(path, said, reason):
    assert offered(path, **said).reason == reason


def test_an_admitted_photo_has_no_metadata(path):
    photo = admit(offered(path, city="Paris", taken_at=NOON))
    assert b"secret" in path.read_bytes()
    assert b"secret" not in photo.jpeg
    assert not Image.open(io.BytesIO(photo.jpeg)).getexif()


def test_a_copy_has_another_id_and_nearly_the_same_hash(tmp_path):
    street = draw_street([Look("coat", (40, 52, 96), None)], np.random.default_rng(0))
    shots = {"a": street, "copy": street.reduce(2), "b": blotches(2).convert("L")}
    for name, image in shots.items():
        image.save(tmp_path / f"{name}.jpg")
    a, copy, b = (admit(offered(tmp_path / f"{n}.jpg", city="Paris", taken_at=NOON)) for n in shots)

    def bits_from_a(photo):
        differing = int.from_bytes(a.perceptual_hash) ^ int.from_bytes(photo.perceptual_hash)
        return differing.bit_count()

    assert a.facts.photo_id != copy.facts.photo_id
    assert bits_from_a(copy) <= 15 < bits_from_a(b)
    assert (a.greyscale, b.greyscale) == (False, True)
