"""Admits photos and puts them on Kafka."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import takewhile
from threading import Event

from stylestream.errors import UserError
from stylestream.events import Facts, Photo, Reject
from stylestream.ingest.admit import Identified, admit
from stylestream.kafka.broker import Broker
from stylestream.kafka.lag import lag_of, positions
from stylestream.kafka.messages import photo_message, reject_message
from stylestream.kafka.sender import Sender
from stylestream.retries import patiently
from stylestream.runtimes.cluster.ledger import Ledger
from stylestream.runtimes.tally import Tally
from stylestream.threads import cores, in_order

_PATIENCE_SECONDS = 300
_LOOK_EVERY_PHOTOS = 5000  # at the lag, since other producers add to it too

log = logging.getLogger(__name__)


def produce(
    broker: Broker,
    identified: Iterable[Identified | Reject],
    advance: Callable[[int], None],
    stop: Event,
    again: bool,
) -> Tally:
    """`Tally.stored` counts the photos that Kafka confirmed."""
    broker.create_topics()
    with closing(_open_ledger(broker, again)) as ledger, Sender(broker) as sender:
        outbox = _Outbox(broker, sender, ledger, stop)

        def unsent() -> Iterator[Identified | Reject]:
            for item in takewhile(lambda _: not stop.is_set(), identified):
                outbox.tally.offered += 1
                advance(1)
                if isinstance(item, Reject) or ledger.claim(item.facts):
                    yield item

        for item in in_order(_admit, unsent(), cores()):
            outbox.send(item)
        outbox.settle(wait=True)
    return outbox.tally


def _admit(item: Identified | Reject) -> Photo | Reject:
    return admit(item) if isinstance(item, Identified) else item


def _open_ledger(broker: Broker, again: bool) -> Ledger:
    if not (topic := broker.described("photos")):
        raise UserError("the photos topic was deleted just now")
    if expired := any(position.expired for position in positions(broker, "vision")):
        log.warning("Some photos left the topic unread, so everything is sent again.")
    ledger = Ledger(broker.settings.data, str(topic.topic_id))
    if again or expired:
        ledger.distrust_the_past()
    return ledger


class _Outbox:
    def __init__(self, broker: Broker, sender: Sender, ledger: Ledger, stop: Event) -> None:
        self._broker, self._sender, self._ledger, self._stop = broker, sender, ledger, stop
        self._unconfirmed: deque[tuple[Future[None], Facts | Reject]] = deque()
        self._room = 0
        self.tally = Tally()

    def send(self, item: Photo | Reject) -> None:
        if isinstance(item, Photo):
            self._wait_for_room()
            self._unconfirmed.append((self._sender.send(photo_message(item)), item.facts))
        else:
            self._unconfirmed.append((self._sender.send(reject_message(item)), item))
        self.settle(wait=False)

    def settle(self, wait: bool) -> None:
        while self._unconfirmed and (wait or self._unconfirmed[0][0].done()):
            confirmed, item = self._unconfirmed.popleft()
            confirmed.result()
            if isinstance(item, Reject):
                self.tally.rejects[item.reason] += 1
            else:
                self._ledger.confirm(item)
                self.tally.stored += 1

    def _wait_for_room(self) -> None:
        """Far ahead of the workers, photos would pass the topic's retention before their turn."""
        waited_seconds = 0
        while self._room <= 0 and not self._stop.is_set():
            self.settle(wait=True)
            lag = patiently(lambda: lag_of(self._broker, "vision"), self._stop, _PATIENCE_SECONDS)
            self._room = min(self._broker.settings.max_backlog - lag, _LOOK_EVERY_PHOTOS)
            if self._room <= 0:
                if waited_seconds % 60 == 0:
                    log.info("Waiting for the vision workers, which are %d photos behind.", lag)
                self._stop.wait(1)
                waited_seconds += 1
        self._room -= 1
