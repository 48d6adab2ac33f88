"""All stages in one process. It resumes by skipping the photos that the store has."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from itertools import chain, takewhile
from typing import TYPE_CHECKING

from more_itertools import chunked, peekable

from stylestream.aggregator.rollup import Pace, catch_up, roll_up
from stylestream.aggregator.writer import Writer
from stylestream.events import Facts, Outcome, Photo, Reject
from stylestream.ingest.admit import Identified
from stylestream.ingest.bookmarks import Bookmarks, digest
from stylestream.ingest.feed import Feed
from stylestream.ingest.sources.base import Offered
from stylestream.ingest.spool import Spool
from stylestream.processor.see import see
from stylestream.runtimes.tally import Tally
from stylestream.store.database import Database
from stylestream.store.origin import Origin
from stylestream.threads import cores, gathered, give_way, in_order
from stylestream.vision.models import Models

if TYPE_CHECKING:
    from stylestream.runtimes.review import Review

_LOOKED_UP_AT_ONCE, _LOOK_UP_SECONDS = 96, 0.5  # each may be an open file, and macOS allows 256
_WRITTEN_AT_ONCE, _WRITE_SECONDS = 5000, 2.0  # ClickHouse wants few, large inserts
_REVIEW_EVERY_SECONDS = 5

log = logging.getLogger(__name__)


class Pipeline:
    def __init__(
        self, feed: Feed, models: Models, database: Database, origin: Origin, tally: Tally
    ) -> None:
        self._feed, self._models, self._tally = feed, models, tally
        self._database, self._origin = database, origin
        self._writer = Writer(database, origin)
        self._pace, self._rollup_is_due, self._review_at = Pace(database), False, 0.0

    def run(self, spool: Spool, gives_way: bool = False) -> None:
        """Once the feed is stopped, what has been seen is stored and rolled up."""
        feed, tally, self._gives_way = self._feed, self._tally, gives_way
        roll_up(self._database)  # what a killed run left undone
        copies, this_store = self._copies(), digest(self._origin.salt).hex()
        try:
            with closing(Bookmarks(feed.settings.data, this_store)) as bookmarks:
                for offers in map(peekable, feed.rounds(bookmarks, tally.count_known, spool)):
                    if offers:
                        self._take(offers)
                    self._keep_up()
        finally:
            (roll_up if feed.stop.is_set() else catch_up)(self._database)
        tally.stored -= min(max(self._copies() - copies, 0), tally.stored)

    def _take(self, offers: Iterable[Offered]) -> None:
        """A photo's path."""
        feed, models = self._feed, self._models
        with ExitStack() as stages:
            identified = stages.enter_context(closing(feed.admission.identify_all(offers)))
            admitted = in_order(feed.admission.admit, self._skipping_known(identified), cores())
            batches = chunked(stages.enter_context(closing(admitted)), models.batch_size)
            seen = stages.enter_context(closing(in_order(self._see, batches, models.concurrency)))
            stages.push(lambda failure, *_: feed.stop.set() if failure else None)  # ends any waits
            outcomes = chain.from_iterable(takewhile(lambda _: not feed.stop.is_set(), seen))
            for some in gathered(self._counted(outcomes), _WRITTEN_AT_ONCE, _WRITE_SECONDS):
                written = self._writer.write(some)
                feed.settle(written.ends)
                self._tally.count(written.ends, written.new)
                self._rollup_is_due = not (self._pace.is_time(behind=True) and self._pace.roll_up())

    def _skipping_known(
        self, items: Iterable[Identified | Photo | Reject]
    ) -> Iterator[Identified | Photo | Facts | Reject]:
        """Of a photo that the store has, only the facts go on: they may have changed."""
        for some in gathered(items, _LOOKED_UP_AT_ONCE, _LOOK_UP_SECONDS):
            self._writer.screen.refresh()
            ids = {one.facts.photo_id for one in some if not isinstance(one, Reject)}
            known = self._writer.filings(ids)
            for one in some:
                if isinstance(one, Reject):
                    yield one
                elif one.facts.photo_id in known:
                    yield one.facts
                else:
                    yield self._writer.screen.refusal(one.facts) or one

    def _see(self, items: Sequence[Photo | Facts | Reject]) -> list[Outcome]:
        if self._gives_way:  # to the dashboard
            give_way()
        photos = [item for item in items if isinstance(item, Photo)]
        others = [item for item in items if not isinstance(item, Photo)]
        return [*see(self._models, photos, gate=not self._origin.synthetic), *others]

    def _counted(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        for outcome in outcomes:
            self._tally.advance(1)
            yield outcome

    def _keep_up(self) -> None:
        """Between rounds. A stream has no end at which to roll up and judge."""
        if self._rollup_is_due and self._pace.is_time(behind=False):
            self._rollup_is_due = not self._pace.roll_up()
        if self._feed.is_stream and time.monotonic() >= self._review_at:
            for alert in self._review.keep_up()[0]:
                log.info("Alert: %r", alert.message)
            self._review_at = time.monotonic() + _REVIEW_EVERY_SECONDS

    @cached_property
    def _review(self) -> "Review":
        from stylestream.runtimes.review import Review  # with SciPy, which is slow to load

        return Review(self._database, self._origin, self._feed.settings)

    def _copies(self) -> int:
        return int(self._database.rows("SELECT sum(length(copies)) FROM copy_rows FINAL")[0][0])
