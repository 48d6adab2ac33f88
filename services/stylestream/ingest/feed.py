"""The sources of one command, read in rounds. A runtime takes each round to its end."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from threading import Event

from stylestream.errors import Reason, StoppedError, UserError
from stylestream.events import End, Photo, Reject
from stylestream.ingest.admit import Admission
from stylestream.ingest.bookmarks import Bookmarks, digest
from stylestream.ingest.offers import stamp
from stylestream.ingest.reader import Reader, Reading
from stylestream.ingest.request import Mode, Request
from stylestream.ingest.sources.base import Context, Offered, Source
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
        self.selective = {one.name for one in self._sources if one.names_places}
        self.retried: set[str] = set()
        self._spool: Spool | None = None
        self._left, self._failures = mode.limit, list[Exception]()

    def _count(self) -> int | None:
        until, total, whole = time.monotonic() + _COUNTING_SECONDS, 0, True
        empty = []
        for source in self._sources:
            outline, before = source.outline(), total
            for _ in outline or ():
                total += 1
                if time.monotonic() > until:
                    whole = False
                    break
            if outline is not None and total == before:
                empty.append(source)
            whole &= outline is not None
        if self.mode.follow or self.mode.retry:
            return None
        if in_vain := self._named_in_vain(empty):
            raise in_vain[0].nothing_found()
        return min(total, self.mode.limit or total) if whole else None

    def _named_in_vain(self, empty: Sequence[Source]) -> list[Source]:
        a_part_has_photos = any(one.is_part and one not in empty for one in self._sources)
        return [one for one in empty if not (one.is_part and a_part_has_photos)]

    def rounds(
        self,
        bookmarks: Bookmarks,
        on_known: Callable[[Reason | None], None],
        spool: Spool | None = None,
    ) -> Iterator[Iterator[Offered]]:
        """While nothing comes, rounds are empty. A source's failure is raised after its round."""
        self._bookmarks, self._spool = bookmarks, spool
        if not self.mode.retry:
            self._remember_request()
        reading = Reading(
            self._request, self.mode, self.settings, bookmarks, self.stop, self.started_at, on_known
        )
        readers = [Reader(one, reading) for one in (spool, *self._sources) if one]
        while (readers or self.mode.follow) and self._left != 0 and not self.stop.is_set():
            ready = [one for one in readers if one.due_at <= time.monotonic()]
            yield self._round(ready)
            bookmarks.settle({})
            if self._failures:
                raise self._failures[0]
            ended = [one for one in readers if one.finished and one.source is not spool]
            self.read_whole += (one.source.name for one in ended)
            for source in self._named_in_vain([one.source for one in ended if not one.met_any]):
                log.warning("Nothing was read: %s.", source.nothing_found())
            readers = [one for one in readers if not one.finished]
            self.stop.wait(0 if ready else _IDLE_SECONDS)

    def settle(self, outcomes: Sequence[End]) -> None:
        """These are durable now."""
        ends = {one.offered_at: one.reason if isinstance(one, Reject) else None for one in outcomes}
        self._bookmarks.settle(ends)
        if self._spool:
            self._spool.remove(ends)

    def _remember_request(self) -> None:
        """Another --city or --since selects other photos of a dump or a service: all are kept."""
        request = self._request
        for source in self._sources:
            selection = (request.city, request.since, request.cities) if source.names_places else ()
            self._bookmarks.remember_request(source.name, digest(selection), request.to_bytes())

    def _round(self, readers: Sequence[Reader]) -> Iterator[Offered]:
        try:
            for reader in readers:
                for item in reader.turn():
                    if self.mode.retry and not isinstance(item, Photo):
                        self.retried.add(item.source)
                    if self._left and not reader.repeated_a_reject:
                        self._left -= 1
                    yield item
                    if self._left == 0:
                        return
        except StoppedError:
            pass
        except (UserError, OSError) as error:
            self._failures.append(error)
