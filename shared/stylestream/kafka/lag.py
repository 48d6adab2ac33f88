"""How far a consumer group is behind."""

from typing import NamedTuple

from confluent_kafka import KafkaException, TopicPartition
from confluent_kafka.admin import OffsetSpec

from stylestream.kafka.broker import CONSUMED, PATIENCE_SECONDS, Broker, Group


class Position(NamedTuple):
    topic: str
    partition: int
    committed: int
    first: int
    end: int

    @property
    def lag(self) -> int:
        return max(self.end - max(self.committed, self.first), 0)

    @property
    def expired(self) -> int:
        """Messages that Kafka deleted before the group came to them."""
        return max(self.first - self.committed, 0)


def positions(broker: Broker, group: Group) -> list[Position]:
    topics = filter(None, map(broker.described, CONSUMED[group]))
    partitions = [TopicPartition(one.name, part.id) for one in topics for part in one.partitions]
    if not partitions:
        return []
    with broker.translating():
        committed = broker.consumer(group).committed(partitions, PATIENCE_SECONDS)
        if error := next((one.error for one in committed if one.error), None):
            raise KafkaException(error)
        first, end = (
            broker.admin.list_offsets(
                dict.fromkeys(partitions, edge), request_timeout=PATIENCE_SECONDS
            )
            for edge in (OffsetSpec.earliest(), OffsetSpec.latest())
        )
        return [
            Position(
                one.topic,
                one.partition,
                max(one.offset, 0),
                first[one].result().offset,
                end[one].result().offset,
            )
            for one in committed
        ]


def lag_of(broker: Broker, group: Group) -> int:
    return sum(position.lag for position in positions(broker, group))
