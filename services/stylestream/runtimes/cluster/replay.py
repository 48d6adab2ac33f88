"""Has messages handled again."""

from collections import Counter
from contextlib import closing, suppress
from typing import Any

from confluent_kafka import KafkaError, KafkaException, TopicPartition

from stylestream.errors import OutageError, UnusableError, UserError
from stylestream.kafka.broker import PATIENCE_SECONDS, Broker, Group
from stylestream.kafka.lag import positions
from stylestream.kafka.messages import Incoming, Outgoing, replay_of
from stylestream.kafka.sender import Sender


def rewind(broker: Broker, group: Group) -> int:
    """Sends a group back to the start of its topics. Returns the number of messages there."""
    found = positions(broker, group)
    starts = [TopicPartition(one.topic, one.partition, one.first) for one in found]
    with broker.translating():
        try:
            if starts:
                broker.consumer(group).commit(offsets=starts, asynchronous=False)
        except KafkaException as error:
            if error.args[0].code() != KafkaError.UNKNOWN_MEMBER_ID:
                raise
            raise UserError(f"stop the {group} workers first: they would undo this") from None
    return sum(one.end - one.first for one in found)


def replay_rejects(broker: Broker) -> Counter[bool]:
    """Each reject since the last replay sends its message back, if it has one. Counts both."""
    replayed: Counter[bool] = Counter()
    waiting = [one for one in positions(broker, "replay") if one.lag]
    with broker.translating(), closing(broker.consumer("replay")) as reader, Sender(broker) as to:
        for topic, partition, committed, first, end in waiting:
            offset = max(committed, first)
            reader.assign([TopicPartition(topic, partition, offset)])
            while offset < end:  # not beyond: what fails again must not go round for ever
                count = min(end - offset, 64)
                messages = [
                    one for one in reader.consume(count, PATIENCE_SECONDS) if not one.error()
                ]
                if not messages:
                    raise OutageError("Kafka gave no more of the rejects topic")
                originals = list(filter(None, map(_original, messages)))
                to.send_all(originals)
                (done,) = reader.commit(message=messages[-1], asynchronous=False)
                offset = done.offset
                replayed.update({True: len(originals), False: len(messages) - len(originals)})
    return replayed


def _original(message: Any) -> Outgoing | None:
    with suppress(UnusableError):
        headers = dict(message.headers() or ())
        return replay_of(Incoming("rejects", message.value() or b"", headers, 0, 0))
    return None
