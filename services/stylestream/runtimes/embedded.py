"""All stages in one process. It resumes by skipping the photos that the store has."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from threading import Event

from more_itertools import chunked

from stylestream.aggregator.rollup import Pace, catch_up, roll_up
from stylestream.aggregator.writer import Outcome, Writer
from stylestream.events import Facts, Photo, Reject
from stylestream.ingest.admit import Admission, Identified, admit
from stylestream.ingest.offers import Offer
from stylestream.processor.see import see
from stylestream.runtimes.tally import Tally
from stylestream.store.database import Database
from stylestream.store.origin import Origin
from stylestream.threads import cores, in_order
from stylestream.vision.models import Models

_LOOKED_UP_AT_ONCE = 128  # each download among them is an open file, and macOS allows 256
_WRITE_EVERY_SECONDS = 2.0


@dataclass
class Pipeline:
    admission: Admission
    models: Models
    database: Database
    origin: Origin

    def run(
        self, offers: Iterable[Offer | Reject], advance: Callable[[int], None], stop: Event
    ) -> Tally:
        """Once `stop` is set, what has been seen is stored and rolled up, and the rest is left."""
        writer, tally = Writer(self.database, self.origin), Tally()
        pace = Pace(self.database)
        roll_up(self.database)  # what a killed run left undone
        copies = self._copies()

        identified = self.admission.identify_all(offers)
        admitted = in_order(self._admit, _skipping_known(identified, writer), cores())
        batches = chunked(admitted, self.models.batch_size)
        seen = in_order(self._see, batches, self.models.concurrency)
        try:
            for outcomes in _gathered(takewhile(lambda _: not stop.is_set(), seen), advance):
                tally.stored += writer.write(outcomes)
                tally.offered += len(outcomes)
                tally.rejects.update(one.reason for one in outcomes if isinstance(one, Reject))
                if pace.is_time(behind=True):
                    pace.roll_up()
        finally:
            for stage in (seen, admitted, identified):
                stage.close()
            (roll_up if stop.is_set() else catch_up)(self.database)
        tally.stored -= min(max(self._copies() - copies, 0), tally.stored)
        return tally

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
