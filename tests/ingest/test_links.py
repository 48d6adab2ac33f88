from stylestream.errors import Reason
from stylestream.ingest.links import offer_of_link
from stylestream.kafka.messages import PhotoLink


def dated(text):
    return offer_of_link(PhotoLink(version=1, url="https://example.org/a.jpg", taken_at=text), 1)


def test_an_events_date_never_gives_way_to_the_exif_unread():
    assert dated("25/03/2024").taken_at.isoformat() == "2024-03-25T00:00:00"
    assert dated("04/03/2024").reason == Reason.BAD_ROW
