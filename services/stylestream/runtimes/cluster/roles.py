"""What a worker needs to know of its role."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from stylestream.kafka.broker import Group, Topic
from stylestream.kafka.messages import Incoming


class Batching(NamedTuple):
    messages: int
    within_seconds: float
    at_once: int  # batches


class Role(Protocol):
    @property
    def group(self) -> Group: ...

    @property
    def batching(self) -> Batching: ...

    def handle(self, messages: Sequence[Incoming]) -> None:
        """Returns once all that comes of the messages is durable. An exception ends the worker."""

    def between_batches(self, assigned: Collection[Topic]) -> None:
        """Is called a few times a second, also while no message comes."""
