"""Runs a role as a Faust agent. An offset moves only after the role has made its output durable.

Faust acknowledges whatever an agent holds when an exception leaves it. So the agent takes batches
without acknowledging, lets no exception out, and on any failure ends the process.
"""

import asyncio
import logging
import os
import ssl
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import faust

from stylestream.errors import OutageError
from stylestream.kafka.broker import CONSUMED, Broker, Topic
from stylestream.kafka.messages import Incoming
from stylestream.runtimes.cluster.health import Health
from stylestream.runtimes.cluster.roles import Role

_GRACE_SECONDS = 45
_TICK_SECONDS = 0.2

log = logging.getLogger(__name__)


def work(broker: Broker, role: Role, health: Health, stop: threading.Event) -> None:
    """Until `stop` is set. The batches under way are finished and committed first."""
    with (
        _ending_in_time(stop),
        tempfile.TemporaryDirectory() as unused_by_us,
        ThreadPoolExecutor(role.batching.at_once) as threads,
    ):
        asyncio.run(_Worker(broker, role, health, stop, threads).run(unused_by_us))


@contextmanager
def _ending_in_time(stop: threading.Event) -> Iterator[None]:
    """Leaving the group needs Kafka, and a batch its server. Ending without them loses nothing."""
    ended = threading.Event()

    def watch() -> None:
        if stop.wait() and not ended.wait(_GRACE_SECONDS):
            log.error("Not stopped after %d s: ending now", _GRACE_SECONDS)
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


class _Worker:
    def __init__(
        self,
        broker: Broker,
        role: Role,
        health: Health,
        stop: threading.Event,
        threads: ThreadPoolExecutor,
    ) -> None:
        self._broker, self._role, self._health = broker, role, health
        self._stop, self._threads = stop, threads
        self._topics: dict[str, Topic] = {broker.named(one): one for one in CONSUMED[role.group]}
        self._slots = asyncio.Semaphore(role.batching.at_once)
        self._under_way: asyncio.Queue[tuple[Any, Sequence[Any], asyncio.Future[None]]]
        self._under_way = asyncio.Queue()

    async def run(self, folder: str) -> None:
        app = _app(self._broker, self._role, folder)
        topic = app.topic(*self._topics, key_serializer="raw", value_serializer="raw")
        app.agent(topic, name=self._role.group)(self._take)
        app.on_partitions_assigned.connect(self._assigned)
        tasks = [
            asyncio.create_task(job)
            for job in (self._serve(app), self._acknowledge(), self._tick(), self._until_stopped())
        ]
        (ended, *_), _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        self._stop.set()
        if not ended.exception():
            await _first_of(asyncio.create_task(self._under_way.join()), tasks[1])
        app.conf.stream_wait_empty = False  # what is unacknowledged now is left to the next worker
        await app.stop()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        ended.result()

    async def _serve(self, app: Any) -> None:
        await app.start()
        while not app.crashed and not app.should_stop:
            await asyncio.sleep(_TICK_SECONDS)
        raise OutageError(f"the Kafka consumer ended: {app.crash_reason!r}")

    async def _take(self, stream: Any) -> None:
        # A full buffer then just blocks. Faust would pause the partitions, and sleep for a second.
        stream.channel.queue.pressure_high_ratio = 0.5
        size, within, _ = self._role.batching
        async for events in stream.noack_take(size, within):
            await self._slots.acquire()
            if self._stop.is_set():
                await stream.wait_until_stopped()
                return
            handled = asyncio.wrap_future(self._threads.submit(self._handle, events))
            self._under_way.put_nowait((stream, events, handled))

    def _handle(self, events: Sequence[Any]) -> None:
        self._role.handle([self._incoming(event.message) for event in events])

    def _incoming(self, message: Any) -> Incoming:
        topic, headers = self._topics[message.topic], dict(message.headers or ())
        milliseconds = round((message.timestamp or 0) * 1000)
        return Incoming(topic, message.value or b"", headers, milliseconds, message.offset)

    async def _acknowledge(self) -> None:
        """In order: Faust commits past a message that is unacknowledged among later ones."""
        while True:
            stream, events, handled = await self._under_way.get()
            await handled
            for event in events:
                await stream.ack(event)
            self._slots.release()
            self._under_way.task_done()

    async def _assigned(self, app: Any, partitions: Any, **_: Any) -> None:
        self._health.assigned = {(one.topic, one.partition) for one in partitions}
        log.info("Working on %d partitions", len(partitions))

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            topics = {self._topics[topic] for topic, _ in self._health.assigned}
            await asyncio.wrap_future(self._threads.submit(self._role.between_batches, topics))

    async def _until_stopped(self) -> None:
        while not self._stop.is_set():
            await asyncio.sleep(_TICK_SECONDS)


async def _first_of(*tasks: asyncio.Task[None]) -> None:
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)


def _app(broker: Broker, role: Role, folder: str) -> Any:
    return faust.App(
        broker.named(role.group),
        broker=[f"kafka://{address}" for address in broker.addresses],
        broker_credentials=_credentials(broker),
        broker_client_id="stylestream",
        broker_commit_interval=1.0,
        broker_heartbeat_interval=1.0,
        broker_session_timeout=broker.settings.kafka_session_seconds,
        broker_rebalance_timeout=60,
        broker_max_poll_records=role.batching.messages * 4,
        consumer_max_fetch_size=2**23 if role.group == "store" else 2**20,  # for each partition
        stream_buffer_maxsize=role.batching.messages * 2,
        stream_recovery_delay=0.0,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        datadir=folder,
        loop=asyncio.get_running_loop(),
    )


def _credentials(broker: Broker) -> Any:
    settings, context = broker.settings, None
    if broker.uses_tls:
        context = ssl.create_default_context(cafile=settings.kafka_ca)
        if settings.kafka_certificate:
            context.load_cert_chain(settings.kafka_certificate)
    if not settings.kafka_username:
        return context
    return faust.SASLCredentials(
        username=settings.kafka_username,
        password=settings.kafka_password.get_secret_value(),
        mechanism=settings.kafka_mechanism,
        ssl_context=context,
    )
