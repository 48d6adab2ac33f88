"""Admits photos and puts them on Kafka."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import takewhile

from stylestream.errors import UserError
from stylestream.events import Facts, Photo, Reject
from stylestream.ingest.admit import Identified
from stylestream.ingest.bookmarks import Bookmarks
from stylestream.ingest.feed import Feed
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


def produce(broker: Broker, feed: Feed, tally: Tally) -> None:
    """`Tally.stored` counts the photos that Kafka confirmed."""
    topic_id, data = _topic_id(broker), broker.settings.data
    if any(position.expired for position in positions(broker, "vision")):
        log.warning("Some photos left the topic unread, so everything is sent again.")
        feed.mode = feed.mode._replace(again=True)
    with (
        closing(Ledger(data, topic_id)) as ledger,
        closing(Bookmarks(data, topic_id)) as bookmarks,
        Sender(broker) as sender,
    ):
        if feed.mode.again or feed.mode.retry:
            ledger.distrust_the_past()
        outbox = _Outbox(broker, sender, ledger, feed, tally)
        for offers in feed.rounds(bookmarks, tally.count_known):
            with closing(feed.admission.identify_all(offers)) as identified:
                for item in in_order(feed.admission.admit, outbox.unsent(identified), cores()):
                    outbox.send(item)
            outbox.settle(wait=True)


def _topic_id(broker: Broker) -> str:
    broker.create_topics()
    if not (topic := broker.described("photos")):
        raise UserError("the photos topic was deleted just now")
    return str(topic.topic_id)


class _Outbox:
    def __init__(
        self, broker: Broker, sender: Sender, ledger: Ledger, feed: Feed, tally: Tally
    ) -> None:
        self._broker, self._sender, self._ledger = broker, sender, ledger
        self._feed, self._stop, self._tally = feed, feed.stop, tally
        self._unconfirmed: deque[tuple[Future[None], Facts | Reject]] = deque()
        self._room = 0

    def unsent(
        self, items: Iterable[Identified | Photo | Reject]
    ) -> Iterator[Identified | Photo | Reject]:
        for item in takewhile(lambda _: not self._stop.is_set(), items):
            if isinstance(item, Reject) or self._ledger.claim(item.facts):
                yield item
            else:
                self._tally.count_known(None)
                self._feed.settle([item.facts])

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
            if isinstance(item, Facts):
                self._ledger.confirm(item)
            self._tally.advance(1)
            self._tally.count([item], stored=isinstance(item, Facts))
            self._feed.settle([item])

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
