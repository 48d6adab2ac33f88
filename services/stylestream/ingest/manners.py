"""How hard one server may be asked."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from stylestream.errors import Reason, StoppedError, UnusableError


class Manners:
    def __init__(self, at_once: int, seconds_apart: float = 0) -> None:
        self._slots = threading.Semaphore(at_once)
        self._seconds_apart = seconds_apart
        self._not_before = 0.0
        self._lock = threading.Lock()

    def hold_back(self, seconds: float) -> None:
        """Every request to the server waits, not only the one that was told to."""
        with self._lock:
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    @contextmanager
    def turn(self, stop: threading.Event, patience: float) -> Iterator[None]:
        with self._slots:
            while wait := self._claim():
                if wait > patience:
                    cause = f"the server asked to be left alone for {wait:.0f} s more"
                    raise UnusableError(Reason.DOWNLOAD_FAILED, cause)
                if stop.wait(wait):
                    raise StoppedError
            yield

    def _claim(self) -> float:
        """Zero if it is the caller's turn, else the seconds to wait."""
        with self._lock:
            if (now := time.monotonic()) < self._not_before:
                return self._not_before - now
            self._not_before = now + self._seconds_apart
            return 0
