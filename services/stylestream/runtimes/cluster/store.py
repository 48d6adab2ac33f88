"""The store role: from the sightings and rejects topics to ClickHouse, and its rollups."""

import time
from collections.abc import Collection, Sequence
from functools import partial
from threading import Event

from stylestream.aggregator.rejecting import unlist
from stylestream.aggregator.rollup import Pace
from stylestream.aggregator.writer import Writer
from stylestream.errors import Reason, UnusableError, UserError
from stylestream.events import Outcome, Reject, SeenPhoto
from stylestream.kafka import messages as wire
from stylestream.kafka.broker import Group, Topic
from stylestream.kafka.messages import Incoming, Outgoing
from stylestream.kafka.sender import Sender
from stylestream.retries import patiently
from stylestream.runtimes.cluster import metrics
from stylestream.runtimes.cluster.bad_messages import Triage
from stylestream.runtimes.cluster.roles import Batching
from stylestream.store.database import Database
from stylestream.store.origin import Origin
from stylestream.vision.heads import STYLES

_BEHIND_SECONDS = 2  # after a full batch


class Store:
    group: Group = "store"
    batching = Batching(messages=512, within_seconds=0.5, at_once=2)  # one is prepared meanwhile

    def __init__(
        self,
        database: Database,
        origin: Origin,
        sender: Sender,
        triage: Triage,
        stop: Event,
        reject_other_heads: bool,
    ) -> None:
        self._writer = Writer(database, origin)
        self._database, self._pace = database, Pace(database)
        self._heads = origin.heads
        self._sender, self._triage, self._stop = sender, triage, stop
        self._reject_other_heads = reject_other_heads
        self._due, self._behind_until = True, 0.0

    def handle(self, messages: Sequence[Incoming]) -> None:
        self._triage.count(len(messages))
        if len(messages) == self.batching.messages:
            self._behind_until = time.monotonic() + _BEHIND_SECONDS
        outcomes: list[Outcome] = []
        dead_letters: list[Outgoing] = []
        mended: list[tuple[str, int]] = []
        for message in messages:
            read = self._triage.one(self._read, message)
            if not isinstance(read, UnusableError):
                outcomes += read
                if message.mends:
                    mended.append((message.mends, message.offered_at))
            elif message.topic == "rejects":  # sending it there again would never end
                outcomes.append(Reject.of(message.source, message.offered_at, read))
            else:
                reject = Reject.of(message.source, message.offered_at, read)
                dead_letters.append(wire.reject_message(reject, message))
        with metrics.stage("store"):
            written = patiently(partial(self._writer.write, outcomes), self._stop)
            patiently(partial(unlist, self._database, mended), self._stop)
        self._due = True
        patiently(partial(self._sender.send_all, dead_letters), self._stop)
        metrics.count_photos([one for one in outcomes if isinstance(one, SeenPhoto)])
        for reject in (one for one in written.ends if isinstance(one, Reject)):
            metrics.REJECTS.labels(reject.reason).inc()

    def between_batches(self, assigned: Collection[Topic]) -> None:
        """Whoever has the sightings rolls up, and begins with what the one before left undone."""
        if "sightings" not in assigned:
            self._due = True
        elif self._due and self._pace.is_time(time.monotonic() < self._behind_until):
            self._due = False  # first, since a batch may be stored meanwhile
            with metrics.stage("roll_up"):
                if not patiently(self._pace.roll_up, self._stop):
                    self._due = True

    def _read(self, message: Incoming) -> Sequence[Outcome]:
        if message.topic == "rejects":
            return [wire.read_reject(message)]
        return [self._checked(photo) for photo in wire.read_sightings(message)]

    def _checked(self, photo: SeenPhoto) -> SeenPhoto | Reject:
        if photo.heads == self._heads.fingerprint:
            styles = len(STYLES) + len(self._heads.own_labels)
            if any(len(sighting.styles) != styles for sighting in photo.sightings):
                raise UnusableError(Reason.BAD_MESSAGE, f"a sighting must have {styles} styles")
            return photo
        if not self._reject_other_heads:
            raise UserError(
                "Triton serves other heads than the store was filled with. Serve the store's, "
                "from `stylestream repository`; start this worker once with --reject-other-heads; "
                "then `stylestream replay photos`"
            )
        detail = "described by other heads than the store's"
        facts = photo.facts
        return Reject(facts.source, facts.offered_at, Reason.OTHER_HEADS, detail, facts.feed)
