"""The sources of one command, read in rounds. A runtime takes each round to its end."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from threading import Event

from stylestream.errors import Reason, StoppedError, UserError
from stylestream.events import Facts, Reject
from stylestream.ingest.admit import Admission
from stylestream.ingest.bookmarks import Bookmarks
from stylestream.ingest.offers import stamp
from stylestream.ingest.reader import Reader, Reading
from stylestream.ingest.request import Mode, Request
from stylestream.ingest.sources.base import Context, Offered
from stylestream.ingest.sources.named import sources_named
from stylestream.ingest.spool import Spool
from stylestream.settings import Settings

_COUNTING_SECONDS = 0.3
_IDLE_SECONDS = 0.2

log = logging.getLogger(__name__)


class Feed:
    def __init__(self, request: Request, mode: Mode, settings: Settings, stop: Event) -> None:
        """Every source is tried first, so that a slip in the last is not found hours later."""
        self.admission, self.mode, self.stop = Admission(settings, stop), mode, stop
        self.started_at, self.settings, self._request = stamp(), settings, request
        atlas, downloads = self.admission.atlas, self.admission.downloads
        context = Context(settings, atlas, downloads, request.city, request.since)
        named = {one.name: one for one in sources_named(request.sources, context)}
        self._sources = [named[one] for one in named if not mode.retry or one in mode.retry.feeds]
        need_a_city = (one for one in self._sources if not one.names_places and one.name != "-")
        if len(request.city) > 1 and any(need_a_city):
            raise UserError("--city gives photos without a place their city: name only one")
        if (
            request.since
            and not mode.retry
            and not any(one.names_places or one.name == "-" for one in named.values())
        ):
            raise UserError("--since is for flickr:CITY, commons:CITY and YFCC100M dumps")
        self.is_stream = mode.follow or "-" in named
        self.total = self._count()
        self.read_whole: list[str] = []
        self._spool: Spool | None = None
        self._left, self._failures = mode.limit, list[Exception]()

    def _count(self) -> int | None:
        until, total, whole = time.monotonic() + _COUNTING_SECONDS, 0, True
        for source in self._sources:
            outline, before = source.outline(), total
            for _ in outline or ():
                total += 1
                if time.monotonic() > until:
                    whole = False
                    break
            if (
                outline is not None
                and total == before
                and not (self.mode.follow or self.mode.retry)
            ):
                raise source.nothing_found()
            whole &= outline is not None
        return (
            None
            if self.mode.follow or self.mode.retry or not whole
            else min(total, self.mode.limit or total)
        )

    def rounds(
        self,
        bookmarks: Bookmarks,
        on_known: Callable[[Reason | None], None],
        spool: Spool | None = None,
    ) -> Iterator[Iterator[Offered]]:
        """While nothing comes, rounds are empty. A source's failure is raised after its round."""
        self._bookmarks, self._spool = bookmarks, spool
        for source in self._sources:
            bookmarks.remember_feed(source.name, self._request.to_bytes())
        reading = Reading(
            self._request, self.mode, self.settings, bookmarks, self.stop, self.started_at, on_known
        )
        readers = [Reader(one, reading) for one in (spool, *self._sources) if one]
        while (readers or self.mode.follow) and self._left != 0 and not self.stop.is_set():
            ready = [one for one in readers if one.due_at <= time.monotonic()]
            yield islice(self._round(ready), self._left)
            bookmarks.settle({})
            if self._failures:
                raise self._failures[0]
            for reader in (one for one in readers if one.finished and one.source is not spool):
                self.read_whole.append(reader.source.name)
                if not reader.met_any:
                    log.warning("Nothing was read: %s.", reader.source.nothing_found())
            readers = [one for one in readers if not one.finished]
            self.stop.wait(0 if ready else _IDLE_SECONDS)

    def settle(self, outcomes: Sequence[Facts | Reject]) -> None:
        """These are durable now."""
        ends = {one.offered_at: one.reason if isinstance(one, Reject) else None for one in outcomes}
        self._bookmarks.settle(ends)
        if self._spool:
            self._spool.remove(ends)

    def _round(self, readers: Sequence[Reader]) -> Iterator[Offered]:
        try:
            for reader in readers:
                for item in reader.turn():
                    self._left = self._left and self._left - 1
                    yield item
        except StoppedError:
            pass
        except (UserError, OSError) as error:
            self._failures.append(error)
