"""All stages in one process. It resumes by skipping the photos that the store has."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from threading import Event

from more_itertools import chunked

from stylestream.aggregator.rollup import Pace, roll_up
from stylestream.aggregator.writer import Outcome, Writer
from stylestream.errors import Reason
from stylestream.events import Facts, Photo, Reject
from stylestream.ingest.admit import Identified, admit, identify
from stylestream.ingest.offers import Offer
from stylestream.places.atlas import Atlas
from stylestream.processor.see import see
from stylestream.store.database import Database
from stylestream.store.origin import Origin
from stylestream.threads import cores, in_order
from stylestream.vision.models import LocalModels

_LOOKED_UP_AT_ONCE = 256
_WRITE_EVERY_SECONDS = 1.0


@dataclass
class Tally:
    offered: int = 0
    stored: int = 0
    rejects: Counter[Reason] = field(default_factory=Counter)

    @property
    def duplicates(self) -> int:
        return self.offered - self.stored - self.rejects.total()


@dataclass
class Pipeline:
    atlas: Atlas
    models: LocalModels
    database: Database
    origin: Origin

    def run(
        self, offers: Iterable[Offer | Reject], advance: Callable[[int], None], stop: Event
    ) -> Tally:
        """Once `stop` is set, what has been seen is stored and rolled up, and the rest is left."""
        writer, pace, tally = Writer(self.database, self.origin), Pace(self.database), Tally()
        roll_up(self.database)  # what a killed run left undone
        copies = self._copies()

        identified = in_order(self._identify, offers, cores())
        admitted = in_order(self._admit, _skipping_known(identified, writer), cores())
        batches = chunked(admitted, self.models.batch_size)
        seen = in_order(self._see, batches, self.models.concurrency)
        try:
            for outcomes in _gathered(takewhile(lambda _: not stop.is_set(), seen), advance):
                tally.stored += writer.write(outcomes)
                tally.offered += len(outcomes)
                tally.rejects.update(one.reason for one in outcomes if isinstance(one, Reject))
                pace.roll_up_if_time()
        finally:
            for stage in (seen, admitted, identified):
                stage.close()
            roll_up(self.database)
        tally.stored -= min(max(self._copies() - copies, 0), tally.stored)
        return tally

    def _identify(self, item: Offer | Reject) -> Identified | Reject:
        return identify(item, self.atlas) if isinstance(item, Offer) else item

    def _admit(self, item: Identified | Facts | Reject) -> Photo | Facts | Reject:
        return admit(item) if isinstance(item, Identified) else item

    def _see(self, items: Sequence[Photo | Facts | Reject]) -> list[Outcome]:
        photos = [item for item in items if isinstance(item, Photo)]
        others = [item for item in items if not isinstance(item, Photo)]
        return [*see(self.models, photos, gate=not self.origin.synthetic), *others]

    def _copies(self) -> int:
        return int(self.database.rows("SELECT sum(length(copies)) FROM copy_rows FINAL")[0][0])


def _skipping_known(
    items: Iterable[Identified | Reject], writer: Writer
) -> Iterator[Identified | Facts | Reject]:
    """Of a photo that the store has, only the facts go on: they may have changed."""
    for some in chunked(items, _LOOKED_UP_AT_ONCE):
        known = writer.filings({one.facts.photo_id for one in some if isinstance(one, Identified)})
        for one in some:
            yield one.facts if isinstance(one, Identified) and one.facts.photo_id in known else one


def _gathered(
    batches: Iterable[list[Outcome]], advance: Callable[[int], None]
) -> Iterator[list[Outcome]]:
    """ClickHouse wants few, large inserts."""
    gathered: list[Outcome] = []
    since = time.monotonic()
    for batch in batches:
        gathered += batch
        advance(len(batch))
        if time.monotonic() - since >= _WRITE_EVERY_SECONDS:
            yield gathered
            gathered, since = [], time.monotonic()
    yield gathered
