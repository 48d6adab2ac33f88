"""Answers the dashboard's questions, several at once."""

import queue
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any, NamedTuple

from pandas import DataFrame

from stylestream.analysis.catalogue import ANALYSES
from stylestream.analysis.memo import Memo
from stylestream.analysis.store import Store
from stylestream.settings import Settings
from stylestream.store.database import statement
from stylestream.store.schema import open_store

_CONNECTIONS, _DEADLINE_SECONDS = 4, 120
# These take long, and name no outfit that could be forgotten meanwhile.
_KEPT = ("perception", "tsne", "forecast", "leads")
_MOST_KEPT = 256
_REST_PER_SECOND_OF_WORK = 20


class _Kept(NamedTuple):
    frame: DataFrame
    stamp: str
    rests_until: float


class Desk:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._resources, self._lock = ExitStack(), threading.Lock()
        self._free: queue.LifoQueue[Store | None] = queue.LifoQueue()
        for _ in range(_CONNECTIONS):
            self._free.put(None)
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._memo = Memo("")
        self._renewing, self._renewals = ThreadPoolExecutor(1), 0

    def close(self) -> None:
        self._renewing.shutdown(cancel_futures=True)
        self._resources.close()

    @contextmanager
    def store(self) -> Iterator[Store]:
        store = self._free.get()
        try:
            if not store:
                with self._lock:
                    opening = open_store(self.settings, deadline=_DEADLINE_SECONDS)
                    store = Store(self._resources.enter_context(opening), self.settings)
            stamp = str(store.database.rows(statement("analysis/stamp"))[0][0])
            with self._lock:
                store.memo = self._memo = self._memo if self._memo.stamp == stamp else Memo(stamp)
            yield store
        finally:
            self._free.put(store)

    def version(self) -> str:
        """Changes whenever a page may look different."""
        with self.store() as store:
            stamp = _stamp(store)
        now = time.monotonic()
        due = sum(
            one.stamp != stamp and now >= one.rests_until for one in list(self._kept.values())
        )
        return f"{stamp}-{due}-{self._renewals}"

    def ask(self, store: Store, name: str, options: dict[str, Any]) -> DataFrame:
        """A slow answer is kept. Once the store changes, it is still given while it is renewed."""
        if name not in _KEPT:
            return ANALYSES[name](store, **options)
        key, stamp = repr((name, sorted(options.items()))), _stamp(store)
        if not (kept := self._kept.get(key)):
            return self._work_out(store, key, name, options)
        if kept.stamp != stamp and time.monotonic() >= kept.rests_until:
            self._kept[key] = kept._replace(rests_until=float("inf"))
            self._renewing.submit(self._renew, key, name, options)
        return kept.frame

    def prepare(self, first: Callable[[], object]) -> None:
        """So that the first visitor does not wait for libraries to load, or for the slow charts."""
        self._renewing.submit(first)
        for module in {one.module for one in ANALYSES.values()}:
            self._renewing.submit(import_module, f"stylestream.analysis.{module}")
        for name in ("perception", "tsne"):
            self._renewing.submit(self._renew, repr((name, [])), name, {})

    def _renew(self, key: str, name: str, options: dict[str, Any]) -> None:
        try:
            with self.store() as store:
                self._work_out(store, key, name, options)
            self._renewals += 1
        except Exception:  # the next visitor works it out, and sees the error
            with self._lock, suppress(KeyError):
                del self._kept[key]

    def _work_out(self, store: Store, key: str, name: str, options: dict[str, Any]) -> DataFrame:
        started, stamp = time.monotonic(), _stamp(store)
        frame = ANALYSES[name](store, **options)
        rest = (time.monotonic() - started) * _REST_PER_SECOND_OF_WORK
        with self._lock:
            self._kept[key] = _Kept(frame, stamp, time.monotonic() + rest)
            while len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return frame


def _stamp(store: Store) -> str:
    return store.memo.stamp if store.memo else ""
