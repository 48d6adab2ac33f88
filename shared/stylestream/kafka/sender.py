"""Writes to Kafka. A message counts as sent only once the broker has confirmed it."""

import threading
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Self

from confluent_kafka import KafkaError, KafkaException, Producer

from stylestream.errors import OutageError
from stylestream.kafka.broker import Broker
from stylestream.kafka.messages import Outgoing

_OPTIONS = {
    "enable.idempotence": True,
    "partitioner": "murmur2_random",  # as Java's clients place keys
    "queue.buffering.max.kbytes": 65_536,
    "linger.ms": 2,
}


class Sender:
    """Thread-safe. `send` waits while the buffer is full."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._producer = Producer(broker.client_options() | _OPTIONS)
        self._closed = threading.Event()
        self._reporter = threading.Thread(target=self._report, daemon=True)

    def __enter__(self) -> Self:
        self._reporter.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        self._reporter.join()
        self._producer.purge()

    def send(self, message: Outgoing) -> Future[None]:
        confirmed: Future[None] = Future()

        def report(error: KafkaError | None, _: object) -> None:
            if error:
                confirmed.set_exception(OutageError(f"Kafka took no message: {error.str()}"))
            else:
                confirmed.set_result(None)

        topic = self._broker.named(message.topic)
        while True:
            try:
                self._producer.produce(
                    topic,
                    message.value,
                    message.key,
                    headers={**message.headers},
                    on_delivery=report,
                )
            except BufferError:
                self._closed.wait(0.02)
            except KafkaException as error:
                raise OutageError(f"Kafka took no message: {error.args[0].str()}") from error
            else:
                return confirmed

    def send_all(self, messages: Iterable[Outgoing]) -> None:
        for confirmed in list(map(self.send, messages)):
            confirmed.result()

    def _report(self) -> None:
        while not self._closed.is_set():
            self._producer.poll(0.1)
