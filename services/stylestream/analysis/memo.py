"""Results that several questions share for as long as the store does not change."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

Result = TypeVar("Result")

_MOST = 64


class Memo:
    """Thread-safe. Of two threads that ask the same, the second waits for the first."""

    def __init__(self, stamp: str) -> None:
        self.stamp = stamp
        self._results: dict[Hashable, Future[Any]] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, work: Callable[[], Result]) -> Result:
        own: Future[Result] = Future()
        with self._lock:
            result: Future[Result] = self._results.pop(key, own)
            self._results[key] = result
            if len(self._results) > _MOST:
                del self._results[next(iter(self._results))]
        if result is own:
            try:
                own.set_result(work())
            except BaseException as error:
                own.set_exception(error)
                with self._lock:
                    self._results.pop(key, None)
        return result.result()
