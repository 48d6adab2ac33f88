"""A worker is healthy while it has no lag or makes progress. Being alive is not enough."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import MetricsHandler

from stylestream.errors import OutageError, UserError
from stylestream.kafka.broker import Broker, Group
from stylestream.kafka.lag import Position, positions
from stylestream.runtimes.cluster import metrics

_LOOK_EVERY_SECONDS = 5

log = logging.getLogger(__name__)


class Health:
    def __init__(self, stall_seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._stall_seconds, self._clock = stall_seconds, clock
        self._well_at = clock()
        self._committed: dict[tuple[str, int], int] = {}
        self.assigned: Collection[tuple[str, int]] = ()

    @property
    def is_well(self) -> bool:
        """While Kafka does not answer, nothing is observed, and that counts as no progress."""
        return self._clock() - self._well_at < self._stall_seconds

    def note_progress(self) -> None:
        self._well_at = self._clock()

    def observe(self, group: Sequence[Position]) -> None:
        """A worker without partitions answers for the whole group: it may be the stuck one."""
        own = [one for one in group if one[:2] in self.assigned] or group
        moved = any(self._committed.get(one[:2], one.committed) != one.committed for one in own)
        if moved or not any(one.lag for one in own):
            self.note_progress()
        self._committed = {one[:2]: one.committed for one in group}


@contextmanager
def monitoring(broker: Broker, group: Group | None) -> Iterator[Health]:
    """Watches the lag, and serves /health and /metrics."""
    settings, done = broker.settings, threading.Event()
    health = Health(settings.stall_seconds)
    metrics.HEALTHY.set_function(lambda: health.is_well)
    try:
        server = ThreadingHTTPServer((settings.metrics_host, settings.metrics_port), _pages(health))
    except OSError as error:
        raise UserError(f"port {settings.metrics_port} for metrics: {error.strerror}") from None
    log.info("Serving /health and /metrics on port %d", server.server_port)
    threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
    if group:
        threading.Thread(target=_watch, args=[broker, group, health, done], daemon=True).start()
    try:
        yield health
    finally:
        done.set()
        server.shutdown()
        server.server_close()


def _watch(broker: Broker, group: Group, health: Health, done: threading.Event) -> None:
    counted_to: Counter[tuple[str, int]] = Counter()
    while not done.is_set():
        try:
            now = positions(broker, group)
        except OutageError as error:
            log.warning("The lag is unknown. %s", error)
        else:
            health.observe(now)
            for topic in {one.topic for one in now}:
                metrics.LAG.labels(topic).set(sum(one.lag for one in now if one.topic == topic))
            for one in now:
                if (lost := one.first - max(one.committed, counted_to[one[:2]])) > 0:
                    counted_to[one[:2]] = one.first
                    metrics.EXPIRED.inc(lost)
                    log.error("%d messages left %s unread: produce them --again", lost, one.topic)
        done.wait(min(_LOOK_EVERY_SECONDS, broker.settings.stall_seconds / 4))


def _pages(health: Health) -> type[BaseHTTPRequestHandler]:
    class Pages(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            page = self.path.partition("?")[0]
            if page == "/metrics":
                super().do_GET()
            elif page != "/health":
                self.send_error(404)
            elif health.is_well:
                self.send_response(200)
                self.end_headers()
            else:
                self.send_error(503, "There is lag and no progress")

    return Pages
