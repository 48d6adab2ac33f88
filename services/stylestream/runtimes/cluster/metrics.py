"""Everything that a worker tells Prometheus."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from prometheus_client import Counter, Gauge, Histogram

from stylestream.errors import Reason
from stylestream.events import SeenPhoto

PHOTOS = Counter("stylestream_photos", "Photos that this worker has finished")
SIGHTINGS = Counter("stylestream_sightings", "Sightings in those photos")
REJECTS = Counter("stylestream_rejects", "Rejects that this worker made or stored", ["reason"])
LAG = Gauge("stylestream_lag_messages", "Messages that the group has not finished", ["topic"])
EXPIRED = Counter("stylestream_expired_messages", "Messages that Kafka deleted unread")
ALERTS = Counter("stylestream_alerts", "Rising and novel alerts that this worker raised")
WAITING = Gauge("stylestream_notifications_waiting", "Not yet taken by their receivers")
HEALTHY = Gauge("stylestream_healthy", "0 while there is lag and no progress")
_STAGE_SECONDS = Histogram(
    "stylestream_stage_seconds",
    "Time that a batch spends in a stage, with any waiting for a server",
    ["stage"],
    buckets=(0.005, 0.02, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120),
)

for _reason in Reason:  # a series that starts above zero hides its first rise
    REJECTS.labels(_reason)


def stage(name: str) -> AbstractContextManager[object]:
    return _STAGE_SECONDS.labels(name).time()


def count_photos(photos: Sequence[SeenPhoto]) -> None:
    PHOTOS.inc(len(photos))
    SIGHTINGS.inc(sum(len(photo.sightings) for photo in photos))
