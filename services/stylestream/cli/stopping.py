"""Ctrl-C and SIGTERM."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

log = logging.getLogger(__name__)


class Stop(Event):
    asked = False  # by a signal; a failure sets the event too


@contextmanager
def stopping_gently() -> Iterator[Stop]:
    """The first Ctrl-C or SIGTERM sets the event. A second ends the process, which is safe too."""
    stop = Stop()

    def ask_to_stop(number: int, _: object) -> None:
        stop.asked = True
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    before = {one: signal.signal(one, ask_to_stop) for one in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def end_if_stopped(stop: Event) -> None:
    if isinstance(stop, Stop) and stop.asked:
        log.info("Stopped early. The same command goes on from here.")
        raise SystemExit(128 + signal.SIGINT)
