"""Waiting out an outage."""

import logging
from collections.abc import Callable
from threading import Event
from typing import TypeVar

import stamina

from stylestream.errors import OutageError

Result = TypeVar("Result")

log = logging.getLogger(__name__)


def patiently(action: Callable[[], Result], stop: Event, seconds: float | None = None) -> Result:
    """Tries again after every OutageError, until `stop` is set or the seconds are over."""

    def may_pass(error: BaseException) -> bool:
        return isinstance(error, OutageError) and not stop.is_set()

    return stamina.retry(on=may_pass, attempts=None, timeout=seconds, wait_max=5)(action)()


def _log_retry(details: stamina.instrumentation.RetryDetails) -> None:
    log.warning("Trying again in %.1f s. %s", details.wait_for, details.caused_by)


stamina.instrumentation.set_on_retry_hooks([_log_retry])
