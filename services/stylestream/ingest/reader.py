"""Reads one source, pass after pass, and decides by the bookmarks what is taken from it."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from threading import Event
from typing import NamedTuple, cast

import msgspec

from stylestream.errors import OutageError, Reason, StoppedError, UserError
from stylestream.events import Reject
from stylestream.ingest.bookmarks import Bookmarks, digest
from stylestream.ingest.offers import Offer
from stylestream.ingest.request import Mode, Request
from stylestream.ingest.sources.base import Item, Marks, Offered, Source
from stylestream.settings import Settings

_TURN_SECONDS = 20  # while other sources, or the alerts, may be waiting
_PAUSE_PER_SECOND_OF_LOOKING, _LONGEST_PACED_PAUSE = 10, 300
_PAUSE_AFTER_FAILURE = 15
_HOUR = 3600 * 10**9
# These may pass though their row is the same. A bad row stays listed only while it is offered.
_TRIED_AT_EVERY_RUN = (Reason.DOWNLOAD_FAILED, Reason.FORBIDDEN_URL, Reason.BAD_ROW)

log = logging.getLogger(__name__)


class Reading(NamedTuple):
    """What the readers of one command share."""

    request: Request
    mode: Mode
    settings: Settings
    bookmarks: Bookmarks
    stop: Event
    started_at: int
    on_known: Callable[[Reason | None], None]  # for a photo that its bookmark spares


class Reader(Marks):
    def __init__(self, source: Source, reading: Reading) -> None:
        self.source, self._reading, self._bookmarks = source, reading, reading.bookmarks
        self.following, self._mode = reading.mode.follow, reading.mode
        self.due_at, self.finished = 0.0, False
        self.repeated_a_reject = False  # with its last item, which no limit then counts
        self._pass: Iterator[Offered] | None = None
        self._passes, self._looked_seconds, self.met_any = 0, 0.0, False
        self._pass_started_at, self._overruled = 0, set[tuple[str, bytes]]()
        named = reading.request.city
        self._city = named[0] if len(named) == 1 and not source.names_places else ""
        cities = reading.settings.cities
        self._rules = digest(
            self._city, cities and cities.read_bytes(), reading.settings.date_order
        )
        self._city = (reading.mode.retry and reading.mode.retry.city) or self._city

    def turn(self) -> Iterator[Offered]:
        if not self._pass:
            self._pass, self._pass_started_at = self.source.offers(self), time.time_ns()
        until = time.monotonic() + _TURN_SECONDS
        try:
            while not self.following or time.monotonic() < until:
                self.wait()
                started, item = time.monotonic(), next(self._pass, None)
                self._looked_seconds += time.monotonic() - started
                if item is None:
                    return self._end_pass()
                self.met_any = True
                yield item
        except (UserError, OSError) as error:
            may_pass = isinstance(error, OutageError) or self._passes
            if not (may_pass and self.following and self.source.goes_on(True)):
                raise
            log.warning("Will try %s again: %s", self.source.name, error)
            self._pass, self.due_at = None, time.monotonic() + _PAUSE_AFTER_FAILURE

    def _end_pass(self) -> None:
        source, paced = self.source, self._looked_seconds * _PAUSE_PER_SECOND_OF_LOOKING
        usual = max(source.pause_seconds, min(paced, _LONGEST_PACED_PAUSE))
        self.due_at = time.monotonic() + (self._reading.settings.poll_seconds or usual)
        self._pass, self._passes, self._looked_seconds = None, self._passes + 1, 0
        self.finished = not source.goes_on(self.following)

    def is_due(self, source: str, version: object, local: bool = False) -> bool:
        self.wait()
        self.met_any = True
        retry, mark = self._mode.retry, self._bookmarks.get(source)
        if retry and source not in retry.sources:
            return retry.mended_too and not mark
        value = digest(version, self._rules)
        if mark and mark.value != value and self.following:
            # Two rows that disagree on one photo would take turns at every pass.
            if self._passes and (source, value) in self._overruled:
                return False
            if mark.noted_at >= self._pass_started_at:
                self._overruled.add((source, mark.value))
        if not mark or mark.value != value:
            return True
        if mark.reason == Reason.DOWNLOAD_FAILED and time.time_ns() - mark.noted_at > _HOUR:
            return True
        if mark.noted_at >= self._reading.started_at:
            if not self._passes and not self.source.names_places:
                self._reading.on_known(Reason(mark.reason) if mark.reason else None)
            return False
        is_cheap = local and not (self.following or self._mode.limit)
        if retry or self._mode.again or is_cheap or mark.reason in _TRIED_AT_EVERY_RUN:
            return True
        if not self._passes:
            self._reading.on_known(Reason(mark.reason) if mark.reason else None)
        return False

    def taken(self, item: Item, version: object) -> Item:
        value = digest(version, self._rules)
        if self._mode.limit and not self._mode.again:
            mark = self._bookmarks.get(item.source)
            self.repeated_a_reject = bool(mark and mark.reason and mark.value == value)
        self._bookmarks.put(item.source, value, item.offered_at)
        named: Offer | Reject
        if isinstance(item, Offer):
            named = replace(item, feed=self.source.name, city_if_none=self._city)
        else:
            named = msgspec.structs.replace(item, feed=self.source.name)
        return cast(Item, named)

    def cursor(self, name: str) -> bytes | None:
        mark = self._bookmarks.get(f"cursor:{self.source.name}:{name}")
        if not mark or self._mode.retry:
            return None
        self.met_any = True
        return None if self._mode.again and mark.noted_at < self._reading.started_at else mark.value

    def move_cursor(self, name: str, value: bytes) -> None:
        if not self._mode.retry:
            self._bookmarks.put(f"cursor:{self.source.name}:{name}", value)

    def wait(self, seconds: float = 0) -> None:
        if self._reading.stop.wait(seconds) if seconds else self._reading.stop.is_set():
            raise StoppedError
