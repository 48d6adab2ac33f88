"""Kafka as the place where pushed photos become durable."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from stylestream.errors import OutageError
from stylestream.events import Photo
from stylestream.kafka.broker import Broker
from stylestream.kafka.lag import lag_of
from stylestream.kafka.messages import photo_message
from stylestream.kafka.sender import Sender
from stylestream.runtimes.tally import Tally

_LOOK_EVERY_SECONDS = 2
_CONFIRM_SECONDS = 20


@contextmanager
def pushing_to(broker: Broker, tally: Tally) -> Iterator["PhotosTopic"]:
    broker.create_topics()
    with Sender(broker) as sender:
        yield PhotosTopic(Broker(broker.settings), sender, tally)  # with clients of its own


class PhotosTopic:
    def __init__(self, broker: Broker, sender: Sender, tally: Tally) -> None:
        self._broker, self._sender, self._tally = broker, sender, tally
        self._lag, self._looked_at, self._looking = 0, -math.inf, threading.Lock()

    def is_behind(self) -> bool:
        """One request looks at the lag now and then. The others do not wait for it."""
        is_stale = time.monotonic() - self._looked_at > _LOOK_EVERY_SECONDS
        if is_stale and self._looking.acquire(blocking=False):
            try:
                self._lag, self._looked_at = lag_of(self._broker, "vision"), time.monotonic()
            finally:
                self._looking.release()
        return self._lag >= self._broker.settings.max_backlog

    def accept(self, photo: Photo) -> None:
        try:
            self._sender.send(photo_message(photo)).result(_CONFIRM_SECONDS)
        except TimeoutError:
            raise OutageError(f"Kafka confirmed nothing in {_CONFIRM_SECONDS} s") from None
        self._lag += 1
        self._tally.advance(1)
        self._tally.count([photo.facts], stored=1)
