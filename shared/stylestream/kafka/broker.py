"""The connection to Kafka, and our topics and consumer groups on it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, TopicDescription
from confluent_kafka.cimpl import NewTopic

from stylestream.errors import OutageError, UserError
from stylestream.settings import Settings

Topic = Literal["photos", "sightings", "rejects", "alerts"]
Group = Literal["vision", "store", "replay"]

CONSUMED: dict[Group, tuple[Topic, ...]] = {
    "vision": ("photos",),
    "store": ("sightings", "rejects"),
    "replay": ("rejects",),
}
PATIENCE_SECONDS = 10
LOCAL_KAFKA = "127.0.0.1:9092"
_HOUR_MS = 3_600_000

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.addresses = [one.strip() for one in (settings.kafka or LOCAL_KAFKA).split(",")]
        self._last_error = ""
        self._consumers: dict[Group, Consumer] = {}

    def close(self) -> None:
        while self._consumers:
            self._consumers.popitem()[1].close()

    def named(self, name: Topic | Group) -> str:
        return f"{self.settings.kafka_prefix}.{name}"

    @property
    def uses_tls(self) -> bool:
        """A password is never sent in the clear unless the user says so."""
        given = self.settings
        implied = given.kafka_username or given.kafka_ca or given.kafka_certificate
        return bool(implied) if given.kafka_tls is None else given.kafka_tls

    def client_options(self) -> dict[str, Any]:
        given = self.settings
        transport = "SSL" if self.uses_tls else "PLAINTEXT"
        options: dict[str, Any] = {
            "bootstrap.servers": ",".join(self.addresses),
            "client.id": "stylestream",
            "security.protocol": f"SASL_{transport}" if given.kafka_username else transport,
            "ssl.ca.location": given.kafka_ca,
            "ssl.certificate.location": given.kafka_certificate,
            "ssl.key.location": given.kafka_certificate,
        }
        if given.kafka_username:
            options["sasl.mechanism"] = given.kafka_mechanism
            options["sasl.username"] = given.kafka_username
            options["sasl.password"] = given.kafka_password.get_secret_value()
        quiet = {"log_level": 0, "error_cb": self._note, "enable.metrics.push": False}
        return {name: str(value) for name, value in options.items() if value} | quiet

    def _note(self, error: KafkaError) -> None:
        """A request only ever times out. The cause, such as a wrong password, arrives here."""
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._last_error = error.str()

    @cached_property
    def admin(self) -> AdminClient:
        try:
            return AdminClient(self.client_options())
        except KafkaException as error:
            raise UserError(f"Kafka's settings: {error.args[0].str()}") from None

    def consumer(self, group: Group) -> Consumer:
        """For a group's offsets. It never joins the group.

        The admin client could read them too, but crashes the process if the group's coordinator
        is starting or has moved (librdkafka 2.16).
        """
        if group not in self._consumers:
            own = {"group.id": self.named(group), "enable.auto.commit": False}
            options = self.client_options() | own | {"auto.offset.reset": "earliest"}
            self._consumers[group] = Consumer(options)
        return self._consumers[group]

    @contextmanager
    def translating(self) -> Iterator[None]:
        self._last_error = ""
        try:
            yield
        except KafkaException as error:
            self.admin.poll(0)
            cause = self._last_error or error.args[0].str()
            raise OutageError(f"Kafka at {','.join(self.addresses)}: {cause}") from error

    def described(self, topic: Topic) -> TopicDescription | None:
        asked = TopicCollection([self.named(topic)])
        with self.translating():
            (answer,) = self.admin.describe_topics(asked, request_timeout=PATIENCE_SECONDS).values()
            if _failed_with(answer.exception(), KafkaError.UNKNOWN_TOPIC_OR_PART):
                return None
            found: TopicDescription = answer.result()
        return found

    def create_topics(self) -> None:
        """Topics that exist are left as they are, so an operator may make their own."""
        # One partition of sightings means one active store worker, and photos in order.
        layouts: dict[Topic, tuple[int, float]] = {
            "photos": (self.settings.kafka_partitions, self.settings.photo_retention_hours),
            "sightings": (1, 7 * 24),
            "rejects": (1, 3 * self.settings.photo_retention_hours),
            "alerts": (1, 90 * 24),
        }
        for topic, (partitions, hours) in layouts.items():
            while not self.described(topic):  # a new topic takes a moment to show
                self._create(self.named(topic), partitions, round(hours * _HOUR_MS))

    def _create(self, name: str, partitions: int, retention_ms: int) -> None:
        config = {
            "cleanup.policy": "delete",
            "retention.ms": str(retention_ms),
            "retention.bytes": "-1",
            "segment.ms": str(retention_ms // 8),  # Kafka deletes whole segments only
        }
        with self.translating():
            new = NewTopic(name, partitions, replication_factor=-1, config=config)
            (answer,) = self.admin.create_topics([new], request_timeout=PATIENCE_SECONDS).values()
            if not _failed_with(answer.exception(), KafkaError.TOPIC_ALREADY_EXISTS):
                answer.result()
                log.info("Created the topic %s.", name)


def _failed_with(error: BaseException | None, code: int) -> bool:
    return isinstance(error, KafkaException) and error.args[0].code() == code
