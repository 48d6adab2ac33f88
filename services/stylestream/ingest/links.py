"""A JSON event from Kafka as a source. It names a URL, and can never name a local file."""

from msgspec.structs import asdict

from stylestream.errors import UnusableError
from stylestream.events import Reject
from stylestream.ingest.offers import Offer, source_name
from stylestream.ingest.rows import offer_of_cells
from stylestream.ingest.times import lone_time
from stylestream.kafka.messages import PhotoLink


def offer_of_link(link: PhotoLink, offered_at: int) -> Offer | Reject:
    texts = {name: str(value).strip() for name, value in asdict(link).items() if value is not None}
    cells, source = {name: text for name, text in texts.items() if text}, source_name(link.url)
    try:
        return offer_of_cells(link.url.strip(), source, cells, lone_time, offered_at)
    except UnusableError as error:
        return Reject.of(source, offered_at, error)
