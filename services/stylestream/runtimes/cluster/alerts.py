"""The alerts role. It follows the store, not a topic, so it is a loop and no Faust agent."""

import logging
from threading import Event

from stylestream.retries import patiently
from stylestream.runtimes.cluster import metrics
from stylestream.runtimes.cluster.health import Health
from stylestream.runtimes.review import Review

_LOOK_EVERY_SECONDS = 2

log = logging.getLogger(__name__)


def watch(review: Review, health: Health, stop: Event) -> None:
    log.info("Working on the store's alerts")
    while not stop.is_set():
        with metrics.stage("judge"):
            raised, waiting = patiently(review.keep_up, stop)
        metrics.ALERTS.inc(len(raised))
        metrics.WAITING.set(waiting)
        health.note_progress()
        stop.wait(_LOOK_EVERY_SECONDS)
