from stylestream.errors import Reason
from stylestream.ingest.links import offer_of_link
from stylestream.kafka.messages import Incoming, PhotoLink, read_photo


def dated(text):
    return offer_of_link(PhotoLink(version=1, url="https://example.org/a.jpg", taken_at=text), 1)


def test_an_events_date_never_gives_way_to_the_exif_unread():
    assert dated("25/03/2024").taken_at.isoformat() == "2024-03-25T00:00:00"
    assert dated("04/03/2024").reason == Reason.BAD_ROW


def test_a_json_event_names_a_url_and_never_a_file():
    event = b"""\xef\xbb\xbf {"version": 1, "url": "https://me:pw@example.org/a.jpg",
        "latitude": 48.85, "longitude": "2.35", "taken_at": 1709640000, "path": "/a.jpg"}"""
    offer = offer_of_link(read_photo(Incoming("photos", event, {}, 0, 0)), 1)
    assert (offer.source, offer.position) == ("https://example.org/a.jpg", (48.85, 2.35))
    assert isinstance(offer.place, str)
    assert offer.taken_at.isoformat() == "2024-03-05T12:00:00+00:00"
