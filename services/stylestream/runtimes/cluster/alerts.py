"""The alerts role. It follows the store, not a topic, so it is a loop and no Faust agent."""

import logging
import time
from datetime import UTC, datetime
from threading import Event

from stylestream.retries import patiently
from stylestream.runtimes.cluster import metrics
from stylestream.runtimes.cluster.health import Health
from stylestream.runtimes.review import Review

_LOOK_EVERY_SECONDS = 2
_PAUSE_PER_SECOND_OF_JUDGING = 4

log = logging.getLogger(__name__)


def watch(review: Review, health: Health, stop: Event) -> None:
    log.info("Working on the store's alerts")
    judge_at = 0.0
    while not stop.is_set():
        if (started := time.monotonic()) >= judge_at:
            with metrics.stage("judge"):
                raised = patiently(lambda: review.judge(datetime.now(UTC)), stop)
            judge_at = started + (time.monotonic() - started) * (1 + _PAUSE_PER_SECOND_OF_JUDGING)
            metrics.ALERTS.inc(len(raised))
        metrics.WAITING.set(patiently(lambda: review.deliver(datetime.now(UTC), False), stop))
        health.note_progress()
        stop.wait(_LOOK_EVERY_SECONDS)
